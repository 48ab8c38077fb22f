"""What went into two runs differently. Nothing under `run` counts, nor where a file lay."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...evidence.record import Assessment
from ...evidence.record.judgements import Change

# Topics that can move a result by themselves.
CAUSES = ("data", "features", "windows", "candidate", "parameters", "seed", "weights", "packages", "hardware", "models")
# Topics that follow from those, each with the review rule that it falls under.
CHOSEN = {"chosen windows": "windows", "chosen candidate": "candidate", "chosen parameters": "parameters"}
_PLACES = (
    "data.path",
    "data.join",
    "data.sql.connection",
    "data.exclude",
    "policy",
    "lock",
    "previous",
    "compute",
    "comparison",
    "train",
)
_TOPICS = {
    "data.label_delay": "windows",
    "data.labels_as_of": "windows",
    "data.categorical": "features",
    "higher_is_safer": "models",
    "data.grade": "grades",
    "data.simulated": "description",
    "model": "description",
    "prose": "description",
    "data": "data",
    "windows": "windows",
    "seed": "seed",
    "scores": "models",
    "models": "models",
    "directions": "directions",
    "costs": "costs",
    "master_scale": "grades",
    "challengers": "models",
    "studies": "models",
}


def flatten(value: Any, path: str = "") -> dict[str, Any]:
    if not isinstance(value, Mapping):
        return {} if value is None or value == [] else {path: value}
    return {
        key: leaf for name, each in value.items() for key, leaf in flatten(each, f"{path}.{name}".lstrip(".")).items()
    }


def shown(value: Any) -> str | None:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return None if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def differences(topic: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Change]:
    for item in {**old, **new}:
        if old.get(item) != new.get(item):
            yield Change(topic=topic, item=item, old=shown(old.get(item)), new=shown(new.get(item)))


def model_source(record: Assessment, name: str) -> str:
    """A supplied model is its column or its file, whatever it is called."""
    scores = flatten(record.config.get("scores"))
    column = scores.get(f"{name}.column", scores.get(name))
    file = record.model_files.get(name)
    parts = [f"column {column}"] if column is not None and not (file and file.was_run) else []
    if file:
        parts.append(f"SHA-256 {file.sha256}" if file.sha256 else file.source.strip("()"))
    if record.is_reversed(name):
        parts.append("reversed")
    return f"{name} ({', '.join(parts)})" if parts else name


def _facts(record: Assessment, *, stopped: bool) -> dict[str, dict[str, Any]]:
    """Where either run was `stopped`, what only a finished run knows is left out of both."""
    environment, named = record.environment, flatten(record.config).get("comparison.candidate")
    under_review = None if stopped or not record.diagnostics else record.diagnostics.model
    declared = named or not record.config.get("train")
    subject = named if stopped else record.diagnostics and model_source(record, record.diagnostics.model)
    facts: dict[str, dict[str, Any]] = {
        "data": {"SHA-256": record.data.sha256, "rows": record.data.rows} | _joined(record),
        "features": {each.name: each.kind for each in record.data.features if each.kind != "left out"},
        "chosen windows": {name: f"{w.rows:,} rows, {w.positives:,} positives" for name, w in record.windows.items()},
        "candidate" if declared else "chosen candidate": {"the model under review": subject},
        "chosen parameters": {
            name: ", ".join(f"{key} {value:g}" for key, value in search.parameters.items())
            for name, search in record.tuning.items()
        },
        "models": {
            f"the file of {name}": each.sha256 for name, each in record.model_files.items() if name != under_review
        },
        "weights": {name: each.sha256 for name, each in record.weights.items()},
        "packages": environment.packages
        | {"riskdossier": environment.riskdossier, "Python": environment.python, "Quarto": environment.quarto},
        "hardware": {
            "machine": f"{environment.platform}, {environment.hardware}",
            "devices": None if stopped else sorted(set(environment.devices.values())) or None,
            "precision": None if stopped else environment.precision,
        },
    }
    for key, value in flatten(record.config).items():
        if not _under(key, _PLACES) and not _is_place(key):
            topic = next((topic for prefix, topic in _TOPICS.items() if _under(key, (prefix,))), "parameters")
            facts.setdefault(topic, {})[key] = value
    return facts


def _is_place(key: str) -> bool:
    """Where a file lay, or how it may be opened. Its digest is compared instead."""
    endings = {"embeddings": (".weights", ".sha256"), "scores": (".artifact",)}
    endings["models"] = (".path", ".format", ".allow_pickle")
    return key.endswith(endings.get(key.partition(".")[0], ()))


def _joined(record: Assessment) -> dict[str, str]:
    return {
        f"join {at}": f"SHA-256 {join.sha256}, by {', '.join(join.key)}, other rows {join.absent}"
        for at, join in enumerate(record.data.joins, 1)
    }


def _under(key: str, prefixes: tuple[str, ...]) -> bool:
    return any(key == prefix or key.startswith(prefix + ".") for prefix in prefixes)


def changed_inputs(old: Assessment, new: Assessment) -> list[Change]:
    before, after = (_facts(each, stopped=bool(old.blocked or new.blocked)) for each in (old, new))
    if ("candidate" in before) != ("candidate" in after):  # declared on one side only: compare the names all the same
        for side in (before, after):
            side["candidate"] = side.pop("chosen candidate", None) or side["candidate"]
    return [
        change for topic in before | after for change in differences(topic, before.get(topic, {}), after.get(topic, {}))
    ]
