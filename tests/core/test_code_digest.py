import shutil

import pytest

from riskdossier.core.code_digest import EMBEDDING, RESULTS, TRAINING, code_digest
from support import ROOT

SOURCE = """LIMIT = 0.5


def share(hits, rows):
    if rows:
        hits += 1
    return hits / rows, "a share", None
"""


def digest_of(tmp_path, source):
    root = tmp_path / str(len(list(tmp_path.iterdir())))
    (root / "part").mkdir(parents=True)
    (root / "part/code.py").write_bytes(source.encode())
    return code_digest(("part",), root)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.5", "0.50  # a comment"),
        ("LIMIT = 0.5", '"""A module."""\nLIMIT = 0.5\n"""A constant."""'),
        ("    if", '    """A function."""\n\n    if'),
        ("\n", "\r\n"),
        ("hits, rows)", "\n    hits,\n    rows,\n)"),
        ('"a share"', "'a share'"),
    ],
)
def test_comments_docstrings_and_layout_do_not_count(tmp_path, old, new):
    assert old in SOURCE and digest_of(tmp_path, SOURCE) == digest_of(tmp_path, SOURCE.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.5", "0.6"),
        ("+= 1", "+= 1.0"),
        ("hits / rows", "rows / hits"),
        ("hits / rows", "hits // rows"),
        ("    return", "        return"),
        ("a share", "a rate"),
        ("None", "0"),
    ],
)
def test_any_change_of_code_counts(tmp_path, old, new):
    assert digest_of(tmp_path, SOURCE) != digest_of(tmp_path, SOURCE.replace(old, new))


def test_a_modules_name_counts(tmp_path):
    for name in ("one", "other"):
        (tmp_path / name / "part").mkdir(parents=True)
        (tmp_path / name / f"part/{name}.py").write_text(SOURCE)
    assert code_digest(("part",), tmp_path / "one") != code_digest(("part",), tmp_path / "other")


@pytest.mark.parametrize(
    ("file", "moved"),
    [
        ("api/run.py", [RESULTS]),
        ("core/config.py", [RESULTS]),
        ("validation/findings.py", [RESULTS]),
        ("pipeline/training/tuning.py", [RESULTS, TRAINING]),
        ("pipeline/foundation/tabicl.py", [RESULTS, TRAINING, EMBEDDING]),
    ],
)
def test_a_change_discards_only_what_it_could_have_changed(tmp_path, file, moved):
    for folder in RESULTS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.ckpt", "__pycache__"))
    with (tmp_path / file).open("a") as source:
        source.write("CHANGED = True\n")
    scopes = (RESULTS, TRAINING, EMBEDDING)
    assert [scope for scope in scopes if code_digest(scope, tmp_path) != code_digest(scope)] == moved
