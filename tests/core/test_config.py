import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskdossier import InputError
from riskdossier.core.config import load_config
from riskdossier.evidence.dossier import Dossier
from riskdossier.evidence.record import parse_record
from riskdossier.evidence.record.base import Estimate
from riskdossier.validation.policy_file import load_policy

BASE = "model:\n  id: m\ndata:\n  path: t.csv\n  time: t\n  target: y\n"


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "c.yml").write_bytes(text.encode(encoding))
    return load_config(tmp_path / "c.yml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_keeps_its_meaning(tmp_path, encoding):
    text = (
        BASE.replace("id: m", "id: 007\n  version: 2.10\n  tier: no")
        + "  positive: yes\n  exclude: on\ntrain: Yes\nseed: 010\n"
    )
    config = load(tmp_path, text.replace("\n", "\r\n"), encoding)
    assert (config.model.id, config.model.version, config.model.tier) == ("007", "2.10", "no")
    assert (config.data.positive, config.data.exclude, config.train, config.seed) == (("yes",), ("on",), True, 10)
    assert config.locate(config.data.path) == tmp_path / "t.csv"


def test_embeddings_are_both_unless_emptied(tmp_path):
    assert len(load(tmp_path, BASE).arms) == 5
    assert list(load(tmp_path, BASE + "embeddings: {}").arms) == ["raw", "raw-all-history"]
    assert list(load(tmp_path, BASE + "embeddings:\n  tabicl:\n").arms) == ["raw", "raw-all-history", "raw+tabicl"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (BASE + "  exlude: [a]\n", "data: unknown key 'exlude'. Did you mean 'exclude'"),
        (BASE + "  target: z\n", "line 7: the key 'target' stands twice"),
        (BASE + "\tseed: 1\n", "line 7: not valid YAML"),
        (BASE.replace("time: t", "time:"), "data.time: is required"),
        (BASE + "seed: many\n", "found 'many'"),
        (BASE + "threshold: {recall: 80}\n", "threshold.recall"),
        (BASE + "threshold: {recall: 0.8, alert_rate: 0.1}\n", "not both"),
        (BASE + "windows: {fractions: [0.2, 0.2, 0.2, 0.2, 0.3]}\n", "add up to 1.1"),
        (BASE + "comparison: {candidate: raw+tabic}\n", r"Did you mean 'raw\+tabicl'"),
        (BASE + "scores: {label: s}\n", "uses the name 'label' itself"),
        (BASE + "train: false\n", "name at least one"),
        (BASE + "challengers: [stack]\n", "needs a direct scorer"),
        (BASE + "embeddings: {tabpnf: {}}\n", "'tabicl' or 'tabpfn'"),
        ("", "model: is required"),
        pytest.param("a: " + "[" * 5000 + "]" * 5000, "nests over", id="deep"),
        pytest.param(
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "100,000 values",
            id="aliases",
        ),
    ],
)
def test_a_bad_config_names_the_place(tmp_path, text, told):
    with pytest.raises(InputError, match=told):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("waivers: [{finding: drift.score, owner: o, reason: r}]", "waivers.0.expires: is required"),
        ("criteria: {min_gian: 0.1}", "Did you mean 'min_gain'"),
        ("gates: {leak_auc: null}", "gates.leak_auc"),
        ("waivers: [{finding: f, owner: o, reason: r, expires: 01/02/2030}]", "year-month-day"),
        ("", "is empty"),
    ],
)
def test_a_bad_policy_names_the_place(tmp_path, text, told):
    (tmp_path / "p.yml").write_text(text)
    with pytest.raises(InputError, match=told):
        load_policy(tmp_path / "p.yml")


@given(text=st.text(), number=st.floats(allow_nan=False, allow_infinity=False))
def test_the_record_survives_a_round_trip(_sealed, text, number):
    record = Dossier(_sealed).record
    comparison = record.comparison.model_copy(update={"difference": Estimate(value=number, low=number, high=number)})
    record = record.model_copy(
        update={"model": record.model.model_copy(update={"use": text}), "comparison": comparison}
    )
    assert parse_record(record.to_bytes(), "record") == record


def test_a_record_is_strict_and_meets_the_published_schema(dossier):
    import jsonschema

    from support import ROOT

    text = (dossier / "evidence.json").read_text()
    jsonschema.validate(
        json.loads(text, parse_constant=pytest.fail), json.loads((ROOT / "docs/evidence.schema.json").read_text())
    )
    with pytest.raises(InputError, match="Upgrade riskdossier"):
        parse_record(text.replace('"format": 1', '"format": 2').encode(), "record")
