"""`init`: a starter config, proposed from the table itself, with the reason for each line."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ..core.config import FAMILIES, ReadConfig
from ..core.errors import InputError
from ..core.files import as_path, write_whole
from ..core.settings import validated
from ..core.text import visible, without_secrets
from ..tables.cells import Cells
from ..tables.formats import read_sheet
from ..tables.source import fetch
from .steps.column_roles import Entry, propose_roles


def init(
    data: Path | str,
    out: Path | str = "riskdossier.yml",
    *,
    target: str | None = None,
    weights: str = "published",
    read: dict[str, Any] | None = None,
) -> list[str]:
    """Write the config, and return the keys that are left to fill in."""
    out = Path(out)
    location = data if isinstance(data, str) else str(as_path(data, "data"))
    settings = validated(ReadConfig, read or {}, "data.read")
    if weights not in ("published", "compact", "none"):
        raise InputError(
            f"--weights {weights}: choose published, compact or none. A checkpoint's path goes in the config."
        )
    source = fetch(location, Path())
    try:
        cells = Cells(source.name, read_sheet(source, settings, target), settings)
    except InputError as error:  # there is no config yet to set anything in
        raise InputError(re.sub(r"`data\.read\.(\w+)`", r"`--read \1=...`", str(error))) from error
    path = (
        without_secrets(location)
        if "://" in location
        else os.path.relpath(Path(location).resolve(), out.resolve().parent)
    )
    entries: list[Entry] = [
        ("path", path, f"{len(cells.table):,} rows, {len(cells.names)} columns"),
        *propose_roles(cells, target and cells.find(target, "--target")),
    ]
    entries += (
        [("read", settings.model_dump(exclude_defaults=True), "")] if settings.model_dump(exclude_defaults=True) else []
    )
    embeddings = ["embeddings:  # weights: published, compact, or the path of a checkpoint"]
    embeddings += [f"  {family}: {{weights: {weights}, members: 8}}" for family in FAMILIES]
    lines = [
        "# Proposed from the table's names and values. Read each line: only you know what is known when a "
        "row is scored.",
        "model:",
        f"  id: {_yaml(source.name.rpartition('/')[2].partition('.')[0][:100] or 'model')}",
        '  version: "1"',
        "  # owner: the team that answers for the model",
        "  # use: the decision that it supports",
        "data:",
        *(
            f"  {key}:{'' if v is ... else ' ' + _yaml(v)}" + (f"  # {visible(why)}" if why else "")
            for key, v, why in entries
        ),
        "  # segments: [a column to show results by]",
        "  # label_delay: how long an outcome takes to be known, such as 7d",
        "  # labels_as_of: the day on which the outcomes were extracted, if it is after the last row",
        *(["embeddings: {}  # raw features only"] if weights == "none" else embeddings),
        "# scores: {current: a column scored by your own model}",
        "threshold: {recall: 0.8}  # or alert_rate: 0.005",
    ]
    write_whole(out, "\n".join([*lines, ""]).encode())
    return [f"data.{key}" for key, value, _ in entries if value is ...]


def _yaml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=not str(value).isprintable() or "\\" in str(value))
