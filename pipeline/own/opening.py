"""From what the config names to a model that can be run, with its bytes and their digest."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.config import Config
from ...core.errors import InputError
from ...core.files import listing_digest, read_input, sha256
from ...core.model_config import FROM_PYTHON, GivenModel, ModelFormat, OwnModelConfig
from ...core.model_digest import folder_files
from ...core.text import listed, suggestion
from ...tables.model_inputs import ModelInput, matching_columns, plain_spelling
from ...tables.sheet import name_key
from . import catboost, lightgbm, mlflow, objects, onnx, xgboost
from .runnable import NeedsPermission, Runnable

SUFFIXES: dict[ModelFormat, tuple[str, ...]] = {
    "xgboost": (".ubj", ".json", ".xgb"),
    "lightgbm": (".txt", ".lgb"),
    "catboost": (".cbm", ".cb"),
    "onnx": (".onnx",),
    "skops": (".skops",),
    "pickle": (".pkl", ".pickle", ".joblib"),
}
BY_OPTION = "give --allow-pickle, or `allow_pickle=True` in Python"
EVENTS = ("1", "true", "yes")


@dataclass(frozen=True)
class ModelBytes:
    format: ModelFormat
    content: bytes
    sha256: str
    suffix: str


@dataclass(frozen=True)
class OpenModel:
    source: str
    file: ModelBytes | None
    """None for an object that has no file."""
    runnable: Runnable
    inputs: list[ModelInput]
    event_class: int


def own_copy(digest: str) -> str:
    """How the name of a model's copy in a dossier begins."""
    return f"own-{digest[:12]}"


def load_file(kind: ModelFormat, content: bytes, allow_pickle: bool) -> Runnable:
    if kind == "mlflow":
        return mlflow.load(content, allow_pickle, load_file)
    if kind in ("skops", "pickle"):
        model = (objects.load_skops if kind == "skops" else objects.load_pickle)(content, allow_pickle)
        native = objects.as_native_file(model)
        return load_file(*native, False) if native else objects.runnable(model)
    modules = {"xgboost": xgboost, "lightgbm": lightgbm, "catboost": catboost, "onnx": onnx}
    return modules[kind].load(content)


@contextmanager
def blamed_on(model: str, doing: str, permission: str = "") -> Iterator[None]:
    """Whatever a library raises about the user's model is a fault of that input."""
    try:
        yield
    except NeedsPermission as error:
        raise InputError(f"{model}: {error}. If you trust whoever made it, {permission}.") from error
    except InputError as error:
        raise InputError(f"{model}: {error}") from error
    except MemoryError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300]
        raise InputError(f"{model}: {doing} ({type(error).__name__}: {cause}).") from error


def open_model(name: str, config: Config) -> OpenModel:
    settings, key = config.models[name], f"models.{name}"
    with blamed_on(key, "it cannot be loaded", f"set `{key}.allow_pickle: true`"):
        if isinstance(given := settings.path, GivenModel):
            native = objects.as_native_file(given.model)
            source, file = FROM_PYTHON, native and ModelBytes(*native, sha256(native[1]), SUFFIXES[native[0]][0])
        else:
            source, file = (path := config.locate(given)).name, read_model(path, settings.format)
        if file:
            runnable = load_file(file.format, file.content, settings.allow_pickle)
        else:
            assert isinstance(given, GivenModel)
            runnable = objects.runnable(given.model)
        inputs = _with_categories(_named(runnable.inputs, settings.features), settings, runnable)
        return OpenModel(source, file, runnable, inputs, _event_class(runnable.classes, config.data.positive))


def read_model(path: Path, stated: str | None) -> ModelBytes:
    if path.is_dir():
        files = {name: read_input(path / name, "model") for name in folder_files(path)}
        digest = listing_digest({name: sha256(content) for name, content in files.items()})
        return ModelBytes("mlflow", mlflow.pack(files), digest, ".zip")
    content, suffix = read_input(path, "model"), path.suffix.lower()
    if not content:
        raise InputError(f"{path} is empty. Copy it again.")
    if stated == "mlflow":  # a dossier's copy
        return ModelBytes("mlflow", content, listing_digest(mlflow.digests(content)), ".zip")
    fitting: list[ModelFormat] = [kind for kind in SUFFIXES if (kind == stated if stated else suffix in SUFFIXES[kind])]
    if not fitting:
        raise InputError(
            f"the name {path.name} does not tell its format. Set `format` to one of {', '.join(SUFFIXES)}. For any "
            "other kind, give the model's scores under `scores`, with this file as their `artifact`."
        )
    kind = fitting[0]
    return ModelBytes(kind, content, sha256(content), suffix if suffix in SUFFIXES[kind] else SUFFIXES[kind][0])


def _named(inputs: list[ModelInput], features: Sequence[str]) -> list[ModelInput]:
    if len(set(map(name_key, features))) < len(features):
        raise InputError("`features` lists a column twice.")
    if not inputs:
        return [ModelInput(name) for name in features]
    if all(names := [each.name for each in inputs]):
        if features and not (len(features) == len(inputs) and all(matching_columns(name, features) for name in names)):
            raise InputError(f"its file names other features: {listed(names, 12)}. Remove `features`.")
        return inputs
    if len(features) != len(inputs):
        raise InputError(
            f"it takes {len(inputs)} features and does not name them. List their columns under `features`, in the "
            f"order that it was trained on{f': there are {len(features)} now' if features else ''}."
        )
    return [replace(each, name=name) for each, name in zip(inputs, features, strict=True)]


def _with_categories(inputs: list[ModelInput], settings: OwnModelConfig, runnable: Runnable) -> list[ModelInput]:
    stated, coded = dict(settings.categories), []
    for each in inputs:
        given = next((list(stated.pop(name)) for name in matching_columns(each.name, list(stated))), None)
        if given is None:
            if each.kind == "code" and each.categories is None:
                raise InputError(
                    f"its file does not hold the categories of '{each.name}'. List them under `categories`, in the "
                    "order of their codes."
                )
        elif each.kind == "text" or not _same(each.categories or given, given):
            raise InputError(f"the model has its own codes for '{each.name}'. Take it out of `categories`.")
        elif len(set(given)) < len(given):
            raise InputError(f"`categories` lists a value of '{each.name}' twice.")
        coded.append(each if given is None else replace(each, kind="code", categories=given))
    for name in stated:
        advice = suggestion(name, [each.name for each in inputs]) if inputs else "List its `features` too."
        raise InputError(f"`categories` names '{name}', which is not among its features. {advice}")
    for known in runnable.unplaced:
        if not any(_same(known, each.categories or []) for each in coded):
            raise InputError(
                f"its file does not say which feature has the categories {listed(known, 12)}. List them under "
                "`categories`, in that order."
            )
    return coded


def _same(one: Sequence[str], other: Sequence[str]) -> bool:
    return list(map(plain_spelling, one)) == list(map(plain_spelling, other))


def _event_class(classes: Sequence[str], positive: Sequence[str | None]) -> int:
    """The position of the class whose probability is the score."""
    if len(classes) > 2:
        raise InputError(f"it has {len(classes)} classes, and only two can be judged.")
    keys = [name_key(plain_spelling(each)) for each in classes]
    for wanted in ([name_key(plain_spelling(each or "")) for each in positive], EVENTS):
        if len(found := [at for at, key in enumerate(keys) if key in wanted]) == 1:
            return found[0]
    if classes:
        raise InputError(f"its classes are {listed(classes)}. Add the event's to `data.positive`.")
    return 1
