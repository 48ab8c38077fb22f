"""`init`: a starter config, proposed from the table itself, with the reason for each line."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ..core.config import FAMILIES
from ..core.data_config import ReadConfig, SourceConfig
from ..core.errors import InputError
from ..core.files import as_path, write_whole
from ..core.settings import FILL_IN, validated
from ..core.text import visible, without_secrets
from ..tables.joined import find_column
from ..tables.opening import open_source
from .proposals.columns import Entry
from .proposals.roles import propose_roles

_HOLDOUT = (
    "# windows: {holdout_from: the first day that the model did not train on}  # or else the last fifth is judged"
)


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
    try:
        cells = open_source(SourceConfig(path=location, read=settings), Path(), target).cells
    except InputError as error:  # there is no config yet to set anything in
        raise InputError(re.sub(r"`data\.read\.(\w+)`", r"`--read \1=...`", str(error))) from error
    path = (
        without_secrets(location)
        if "://" in location
        else os.path.relpath(Path(location).resolve(), out.resolve().parent)
    )
    proposal = propose_roles(cells, target and find_column([cells], target, "--target"))
    entries = [Entry("path", path, f"{len(cells.table):,} rows, {len(cells.names)} columns"), *proposal.data]
    if changed := settings.model_dump(exclude_defaults=True):
        entries.append(Entry("read", changed, ""))
    outputs = proposal.outputs
    lines = [
        "# Proposed from the table's names and values. Read each line: only you know what is known when a "
        "row is scored.",
        "model:",
        f"  id: {_yaml(cells.name.rpartition('/')[2].partition('.')[0][:100] or 'model')}",
        '  version: "1"',
        "  # kind: credit  # for a PD model or a scorecard",
        "  # owner: the team that answers for the model",
        "  # use: the decision that it supports",
        "data:",
        *(f"  {_line(each)}" for each in entries),
        "  # segments: [a column to show results by]",
        "  # protected: [a column such as sex or age, for tests of fairness]",
        "  # label_delay: how long an outcome takes to be known, such as 7d",
        "  # labels_as_of: the day on which the outcomes were extracted, if it is after the last row",
        *(
            map(_line, outputs.entries)
            if outputs.entries
            else ["# scores: {current: a column scored by your own model}"]
        ),
        *(_embeddings(weights) if outputs.train else [_HOLDOUT]),
        "# threshold: {recall: 0.8}  # the default; or alert_rate: 0.005, or value: your own cut-off",
    ]
    write_whole(out, "\n".join([*lines, ""]).encode())
    open_keys = [f"data.{each.key}" for each in entries if each.is_open]
    return open_keys + [each.key for each in outputs.entries if each.key == "comparison"]


def _embeddings(weights: str) -> list[str]:
    if weights == "none":
        return ["embeddings: {}  # raw features only"]
    return [
        "embeddings:  # weights: published, compact, or the path of a checkpoint",
        *(f"  {family}: {{weights: {weights}, members: 8}}" for family in FAMILIES),
    ]


def _line(entry: Entry) -> str:
    value = FILL_IN if entry.is_open else _yaml(entry.value)
    return f"{entry.key}: {value}" + (f"  # {visible(entry.why)}" if entry.why else "")


def _yaml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=not str(value).isprintable() or "\\" in str(value))
