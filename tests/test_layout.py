"""The rules of the tree itself."""

import ast
import json
import re
import tomllib
from graphlib import TopologicalSorter

import pytest

import riskdossier
from riskdossier.evidence.record import Record
from riskdossier.validation.gates.environment import CHECKED_RANGES, read_lock
from support import ROOT, SUPPLIED, python, settings

LAYERS = [{"core"}, {"tables", "evidence"}, {"validation"}, {"pipeline", "report", "tickets"}, {"api"}, {"cli"}]
MAY_IMPORT = {layer: set().union(*LAYERS[:at]) for at, level in enumerate(LAYERS) for layer in sorted(level)}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
ML = ("torch", "xgboost", "sklearn", "tabicl", "tabpfn", "lightgbm", "catboost")


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    reached = {each.relative_to(ROOT).parts[0] for path in sources(layer) for each in imports_of(path)}
    assert layer in reached and reached - {layer} <= MAY_IMPORT[layer]
    assert [path for path in sources(layer) if re.search(r"(?m)^ *(from|import) riskdossier", path.read_text())] == []


def imports_of(path):
    """The package's own modules that a file imports, at any depth of its code."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = ROOT.joinpath(*package[: len(package) - node.level + 1], *(node.module or "").split("."))
            for name in node.names:
                choices = (base / f"{name.name}.py", base / name.name / "__init__.py", base.with_suffix(".py"))
                yield next((each for each in choices if each.exists()), base / "__init__.py")


def sources(*layers):
    return [path for layer in layers or MAY_IMPORT for path in (ROOT / layer).rglob("*.py")]


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter({path: set(imports_of(path)) for path in sources()}).static_order())) > 100


def test_the_pipeline_has_no_rule_gate_or_score_table():
    judging = ("rule.py", "gates", "analyses", "score_table.py", "policy.py", "judgements.py")
    assert [
        path for path in sources("pipeline") if any(set(each.parts) & set(judging) for each in imports_of(path))
    ] == []


def test_no_record_is_patched_past_its_checks():
    assert [path for path in sources() if ".model_copy(" in path.read_text()] == []


def test_every_package_is_listed():
    folders = [path.parent.relative_to(ROOT) for layer in MAY_IMPORT for path in (ROOT / layer).rglob("__init__.py")]
    assert {"riskdossier", *(".".join(("riskdossier", *each.parts)) for each in folders)} == set(
        PROJECT["tool"]["setuptools"]["packages"]
    )


def test_the_lock_meets_the_ranges_and_has_no_address():
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    pins = read_lock(ROOT / "requirements.lock")
    for requirement in map(Requirement, PROJECT["project"]["dependencies"]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    assert {name + allowed for name, allowed in CHECKED_RANGES.items()} <= set(PROJECT["project"]["dependencies"])
    assert "://" not in (ROOT / "requirements.lock").read_text()


def test_every_public_name_loads():
    assert all(callable(getattr(riskdossier, name)) for name in riskdossier.__all__)
    assert {name for names in riskdossier._HOMES.values() for name in names} == set(riskdossier.__all__)


def test_the_published_schema_is_the_records():
    assert json.loads((ROOT / "docs/evidence.schema.json").read_text()) == Record.model_json_schema()


def imported_by(*commands):
    code = (
        "import json, sys; from riskdossier.cli.main import status_of\n"
        "assert not any([status_of(each) for each in json.loads(sys.argv[1])]); print(json.dumps(list(sys.modules)))"
    )
    done = python(code, json.dumps(commands, default=str))
    assert done.returncode == 0, done.stderr
    return set(json.loads(done.stdout.splitlines()[-1]))


def test_verify_imports_no_numerical_library(dossier, tmp_path):
    assert not imported_by(
        ["--help"],
        ["verify", dossier],
        ["diff", dossier, dossier],
        ["inventory", dossier, "--out", tmp_path / "i"],
        ["finding", "list", dossier],
    ) & {*ML, "numpy", "pandas"}


def test_judging_supplied_scores_and_reviewing_import_no_ml_library(tmp_path):
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path, **SUPPLIED)))
    out = tmp_path / "out"
    commands = (
        ["run", tmp_path / "c.yml", "--out", out],
        ["verify", out, "--recompute"],
        ["bundle", out, "--out", tmp_path / "z.zip"],
    )
    assert not imported_by(*commands) & set(ML)
