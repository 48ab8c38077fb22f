"""A dossier's config, made ready to run again on this machine."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ...core.config import Config, load_config
from ...core.data_config import IN_MEMORY
from ...core.errors import InputError
from ...core.model_digest import model_digest
from ...core.network import is_shortened, public_address
from ...core.periods import EPOCH
from ...evidence.dossier import MODELS, Dossier
from ...evidence.record import Record
from ...pipeline.own.opening import BY_OPTION, blamed_on, load_file, own_copy, read_model
from ...tables.times import PLAIN_NUMBERS, parse_delay


def recorded_config(
    record: Record, folder: Path, given: Sequence[Any], connection: str | None, models: dict[str, Any]
) -> Config:
    """`given` has a path, a table or None for the main source, and then for each join."""
    settings: dict[str, Any] = record.model_dump(mode="json")["config"]
    settings |= {"lock": None, "previous": None, "compute": settings["compute"] | {"scheduler": None}}
    settings["models"] = models
    for score in settings["scores"].values():
        if isinstance(score, dict):
            score.pop("artifact", None)
    data, written = settings["data"], record.data.model_fields_set
    if data.get("label_delay") and "immature_rows" not in written:
        data["labels_as_of"] = _when_all_were_known(record, data["label_delay"])
    if record.data.clock == "numbers" and "time_unit" not in written:  # such a record never took digits for dates
        data["read"]["time_format"] = PLAIN_NUMBERS
    # What ran on a CPU runs on one again. For the rest, a validator may have no GPU.
    settings["compute"]["device"] = "auto" if record.environment.used_gpu else "cpu"
    sources = [data, *data.get("join", ())]
    if len(given) > len(sources):
        raise InputError(f"--join is given {len(given) - 1} times, and the dossier has {len(sources) - 1} joins.")
    for source, place in zip_longest(sources, given):
        _locate(source, place, folder, connection, "--data" if source is data else "--join, once for each join")
    try:
        return load_config(settings, folder=folder)
    except InputError as error:
        raise InputError(f"This release cannot run the recorded {error}\nUpgrade riskdossier.") from error


def recorded_models(dossier: Dossier, folder: Path, scratch: Path, allow_pickle: bool) -> dict[str, Any]:
    """The user's own models, from the dossier's copies. Only the caller can allow a pickle, never the record."""
    models: dict[str, Any] = dossier.record.model_dump(mode="json")["config"].get("models", {})
    for at, (name, settings) in enumerate(models.items()):
        file = dossier.record.model_files[name]
        if not file.sha256:
            raise InputError(f"The model '{name}' was an object in Python, so the dossier has no copy of it to run.")
        path = folder / Path(settings["path"]).expanduser()
        if copy := next((each for each in dossier.names if each.startswith(MODELS + own_copy(file.sha256))), None):
            (path := scratch / str(at)).write_bytes(dossier.read(copy))
        elif not path.exists() or model_digest(path) != file.sha256:
            raise InputError(f"This copy lacks the model '{name}', and {path} is not it. Ask for the full dossier.")
        if not allow_pickle:  # so that a refusal names the option, and not the config
            with blamed_on(f"The model '{name}'", "it cannot be loaded", BY_OPTION):
                found = read_model(path, file.format)
                load_file(found.format, found.content, False)
        settings |= {"path": str(path), "format": file.format, "allow_pickle": allow_pickle}
    return models


def _locate(source: dict[str, Any], place: Any, folder: Path, connection: str | None, option: str) -> None:
    if place is not None:
        local = isinstance(place, str | Path) and "://" not in str(place)
        source |= {"path": str(Path(place).resolve()) if local else place, "sql": None}
    elif source.get("sql"):
        if not connection:  # nothing in a dossier is executed unless the person at the keyboard says so
            raise InputError(
                f"The data came from this query: {source['sql']['query']}\nRead it. To run it, give --connection with "
                f"the environment variable that holds the database's URL. Or give its result as a file, with {option}."
            )
        source["sql"]["connection"] = connection
    elif source["path"] == IN_MEMORY:
        raise InputError(f"The data was a table in Python. Give that table, or a file of it, with {option}.")
    elif is_shortened(source["path"]):
        raise InputError(
            f"The data came from {public_address(source['path'])}. The record leaves out the rest of that address, "
            f"which could hold a token. Give the whole address, or the file, with {option}."
        )
    path = source["path"]
    if isinstance(path, str) and "://" not in path and not (found := folder / Path(path).expanduser()).exists():
        raise InputError(f"The data is not at {found.resolve()}. Give it with {option}.")


def _when_all_were_known(record: Record, delay: str) -> str:
    """A record that counts no immature rows judged every row, as a late enough `labels_as_of` does."""
    late = (record.windows["holdout"].end or 0) + parse_delay(delay, record.data.clock) + 1
    return (EPOCH + timedelta(seconds=late)).isoformat() if record.data.clock == "dates" else repr(late)
