"""pyproject.toml declares the third-party packages that the source imports, and no others."""

import ast
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
# Distributions that are not named after their module. Listed here, so that an extra need not be installed.
MODULES = {
    "cupy-cuda12x": "cupy",
    "cupy-cuda13x": "cupy",
    "mlflow-skinny": "mlflow",
    "py-rattler": "rattler",
    "pyyaml": "yaml",
    "scikit-learn": "sklearn",
}


def declared():
    project = PYPROJECT["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    names = {canonicalize_name(Requirement(line).name) for line in project["dependencies"] + extras}
    return {MODULES.get(name, name.replace("-", "_")) for name in names}


def modules_named_by(node):
    match node:
        case ast.Import(names=aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(module=module, level=0):
            return [module]
        case ast.Call(
            func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"), args=[ast.Constant(value=module)]
        ):
            return [module]
        case ast.Call(func=ast.Name(id="library"), args=[ast.Constant(value=module), _]):
            return [module]
    return []


def imported():
    modules = set()
    for package in PYPROJECT["tool"]["setuptools"]["packages"]:
        for path in ROOT.joinpath(*package.split(".")[1:]).glob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                modules.update(name.partition(".")[0] for name in modules_named_by(node))
    return modules - sys.stdlib_module_names - {"riskdossier"}


def test_every_import_is_declared():
    assert imported() - declared() == set()


def test_every_declared_package_is_imported():
    assert declared() - imported() == {"psycopg"}  # SQLAlchemy loads it
