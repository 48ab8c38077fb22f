"""Taking rows and labels into the history, under the gates. No row counts twice, and no label before it is mature."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...core import machine
from ...core.errors import InputError
from ...core.model_config import TOLERANCE
from ...core.progress import Progress
from ...core.text import counted
from ...evidence.record.judgements import Check
from ...evidence.record.monitoring import PeriodUnit, Source
from ...tables.batches import Batches
from ...tables.joined import find_column
from ...tables.later_labels import read_later_labels
from ...tables.maturity import extraction_time
from ...validation.gates.own_models import AGREEMENT
from ...validation.implementation.gaps import differ
from ...validation.monitoring import gates
from .history import History, row_keys
from .new_rows import NewRows, read_new_rows
from .previous_monitoring import Earlier
from .score_source import ScoreSource
from .validated import Validated


@dataclass(frozen=True)
class Labels:
    ids: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Intake:
    history: History
    checks: list[Check]
    data: Source
    labels: Source | None
    labels_as_of: float | None
    scores_from: str
    notes: list[str]


def take_in(
    validated: Validated,
    earlier: Earlier,
    source: ScoreSource,
    batches: Batches,
    label_batches: Batches | None,
    stated_as_of: str | None,
    progress: Progress,
) -> Intake:
    new = read_new_rows(validated, batches, source.column, source.model_for, progress)
    late = label_batches and read_label_file(validated, label_batches)
    checks = check_rows(validated, new, late)
    history, as_of = earlier.history, earlier.labels_as_of
    taken = matched = changed = 0
    if not any(each.blocks for each in checks):
        times = np.r_[history.column("time", np.float64), new.frame["time"].to_numpy()]
        now = extraction_time(stated_as_of, bool(validated.label_delay), times, "dates", "--labels-as-of")
        as_of, until = None if now is None else max(now, as_of or now), validated.mature_until(now)
        history, taken, more = take_rows(validated, history, new, earlier.unit, until)
        if not len(history.frame):
            raise InputError(f"No row of {batches.name} is later than the validated holdout. Give later rows.")
        history, matched, changed = with_labels(history, late, until) if late else (history, 0, 0)
        checks += more
    scores_from = f"those of the column {new.roles['score']}"
    if "computed" in new.frame:
        scores_from = f"{scores_from}, checked against the model" if "given" in new.frame else "the dossier's model's"
        own = validated.record.model_files.get(validated.name)
        libraries = {*machine.NUMERICAL_PACKAGES, *([own.package] if own and own.package else ())}
        checks.append(gates.version_check(validated.record.environment.packages, machine.packages(), libraries))
    elif source.inputs:
        checks.append(AGREEMENT.skip("the table lacks some of the model's features"))
    data, labels, notes = Source(name=batches.name, sha256=batches.digest(), rows=len(new.frame), taken=taken), None, []
    if label_batches and late:
        labels = Source(name=label_batches.name, sha256=label_batches.digest(), rows=len(late.ids), taken=matched)
        notes += [] if matched else ["No label matched a matured row. Check the ids, and when they were extracted."]
    if changed:
        notes.append(f"The labels changed {counted(changed, 'earlier outcome')}, which can change earlier periods.")
    if taken and taken < len(new.frame):
        notes.append(f"{counted(len(new.frame) - taken, 'row')} had been seen before, and did not count again.")
    return Intake(history, checks, data, labels, as_of, scores_from, notes)


def read_label_file(validated: Validated, batches: Batches) -> Labels:
    data, ids, text = validated.config.data, [], []
    assert data.id
    for batch in batches:
        ids.append(batch.cells.identities(find_column([batch.cells], data.id, "--labels")))
        text += batch.cells.text(find_column([batch.cells], data.target, "--labels")).chunks
    labels = Labels(np.concatenate(ids), read_later_labels(pa.chunked_array(text), data, batches.name))
    given = pd.DataFrame({"id": labels.ids, "value": labels.values}).dropna().query("id != 0").drop_duplicates()
    if len(twice := given.index[given["id"].duplicated()]):
        raise InputError(
            f"{batches.name}, data row {twice[0] + 1:,}: an earlier row gives this id another outcome. Keep one."
        )
    return labels


def check_rows(validated: Validated, new: NewRows, labels: Labels | None) -> list[Check]:
    """If one of these blocks, nothing is taken."""
    frame, target = new.frame, validated.config.data.target
    checks = gates.schema_checks(frame["time"].to_numpy(), new.own_scale, frame["weight"].to_numpy(), new.roles)
    given = [*([frame["label"].to_numpy()] if "target" in new.roles else []), *([labels.values] if labels else [])]
    found = [gates.label_check(each, target) for each in given]
    return checks + sorted(found, key=lambda each: not each.blocks)[:1]


def take_rows(
    validated: Validated, history: History, new: NewRows, unit: PeriodUnit, mature_until: float
) -> tuple[History, int, list[Check]]:
    """The longer history, the number of rows added, and the other gates."""
    frame, own_scale, checks = new.frame, new.own_scale, []
    if "given" in frame and "computed" in frame:
        scored, model = ~validated.scale.is_special(own_scale), validated.config.models.get(validated.name)
        computed, tolerance = frame["computed"].to_numpy()[scored], model.tolerance if model else TOLERANCE
        checks.append(gates.agreement_check(computed, own_scale[scored], new.roles["score"], tolerance))
    if validated.scale.probability:
        checks.append(gates.range_check(own_scale, validated.scale, new.roles["score"]))
    frame = frame.drop(columns=["given", "computed"], errors="ignore").assign(score=validated.scale.judged(own_scale))
    time, end = frame["time"].to_numpy(), validated.record.windows["holdout"].end or 0
    frame["key"], frame["label"] = row_keys(frame), frame["label"].where(time <= mature_until)
    keys, earlier = frame["key"].to_numpy(), history.column("key")
    seen = gates.seen_before(np.r_[earlier, keys])[len(earlier) :]
    rows = np.flatnonzero(~seen & (time > end))
    ids = np.r_[history.column("id"), frame["id"].to_numpy()[rows]]
    every_row = len(rows) == len(frame)
    bins = new.bins if every_row else {name: each[rows] for name, each in new.bins.items()}
    with ThreadPoolExecutor(1) as pool:  # it waits for Great Expectations
        in_order = pool.submit(gates.time_order_check, time, end)
        history = history.with_rows(frame if every_row else frame.take(rows), bins, validated.features, unit)
        checks += [gates.id_check(ids, rows, new.roles.get("id")), in_order.result()]
    if seen.any():
        history, check = _with_overlap(history, frame.loc[seen])
        checks.append(check)
    return history, len(rows), checks


def _with_overlap(history: History, again: pd.DataFrame) -> tuple[History, Check]:
    """An extract may be stale, so it can add an outcome or a positive, but undo none. The first score stays."""
    places = pd.Index(history.column("key")).get_indexer(pd.Index(again["key"]))
    again, places = again.loc[places >= 0], places[places >= 0]
    label, given = history.column("label", np.float32).copy(), again["label"].to_numpy()
    adds = ~np.isnan(given) & (np.isnan(label[places]) | (given == 1))
    stale = ~np.isnan(given) & ~adds & (given != label[places])
    label[places[adds]] = given[adds]
    rescored = differ(history.column("score", np.float64)[places], again["score"].to_numpy(), TOLERANCE)
    check = gates.overlap_check(len(places), int(rescored.sum()), int(stale.sum()))
    return History(history.frame.assign(label=label), history.tallies), check


def with_labels(history: History, labels: Labels, mature_until: float) -> tuple[History, int, int]:
    """A later outcome replaces an earlier one, and a blank none. Also gives the rows labelled, and those changed."""
    known = pd.Series(labels.values, labels.ids).loc[labels.ids != 0].dropna()
    found = known.loc[~known.index.duplicated()].reindex(history.column("id")).to_numpy()
    if (twice := pd.Series(history.column("id")[~np.isnan(found)]).duplicated()).any():
        raise InputError(
            f"--labels: {counted(int(twice.sum()), 'id')} of theirs stand at two times, so whose outcomes they are is "
            "unknown. Give each row its own id, or give the outcomes in the data itself."
        )
    usable, before = ~np.isnan(found) & (history.column("time") <= mature_until), history.column("label")
    frame = history.frame.assign(label=np.where(usable, found, before).astype(np.float32))
    changed = usable & ~np.isnan(before) & (found != before)
    return History(frame, history.tallies), int(usable.sum()), int(changed.sum())
