"""What this run cannot show, derived from its own facts."""

from collections.abc import Iterator

from ..core.config import Config
from ..core.text import counted, fixed, listed
from ..evidence.record import Assessment
from ..evidence.record.judgements import Previous, Shortcoming
from .policy import recorded_policy

FEW_POSITIVES = 200
FEW_CALIBRATION_POSITIVES = 100
YEAR_DAYS = 365


def shortcomings(record: Assessment, config: Config, previous: Previous | None) -> list[Shortcoming]:
    derived = [
        Shortcoming(id=name, text=text)
        for name, text in (*_of_the_data(record, config), *_of_the_method(record, config, previous))
    ]
    own = [
        Shortcoming(id=f"author-{at}", text=text, by_author=True)
        for at, text in enumerate(config.prose.shortcomings, 1)
    ]
    return derived + own


def _of_the_data(record: Assessment, config: Config) -> Iterator[tuple[str, str]]:
    event, holdout, calibration = record.model.event, record.windows["holdout"], record.windows["calibration"]
    if record.subject and holdout.positives < FEW_POSITIVES:
        compared = record.subject.holdout.compared(record.model.kind)
        yield (
            "few-positives",
            f"With {counted(holdout.positives, event)} in the holdout, the interval of "
            f"{record.model.words('average precision')} is {fixed(compared.high - compared.low, 2)} wide.",
        )
    if record.subject and config.has_threshold and calibration.positives < FEW_CALIBRATION_POSITIVES:
        yield (
            "few-calibration-positives",
            record.model.words("The threshold and the calibration rest on ")
            + f"{counted(calibration.positives, event)}.",
        )
    starts = [window.start for window in record.windows.values() if window.start is not None]
    if record.data.clock == "file order":
        yield "no-time", "The table has no time column. That its order is time order is the author's word."
    elif record.data.clock == "numbers":
        yield (
            "no-calendar",
            "Times are plain numbers, so the report cannot say how long the period is, or give figures a day.",
        )
    elif starts and holdout.start and holdout.end and (days := (holdout.end - starts[0]) / 86_400) < YEAR_DAYS:
        opening = (
            f"The data spans {counted(days, 'day')}, and the holdout {fixed((holdout.end - holdout.start) / 86_400, 1)}"
        )
        yield "short-period", f"{opening}. Seasons and slow drift cannot show in it."
    if record.diagnostics and not record.diagnostics.resampled_by:
        yield (
            "no-entities",
            "No entity column groups the holdout. If rows share customers or merchants, the intervals are too narrow.",
        )
    if config.data.label_delay is None:
        yield (
            "no-label-delay",
            "No label delay is given, so every label is taken as known at once. In use, results may be lower.",
        )
    if record.model.kind == "credit":
        yield (
            "accepted-only",
            "Outcomes are known only for those who were lent to. Nothing here speaks for past declines.",
        )
    if record.data.weighted:
        yield (
            "weighted",
            f"The extract is down-sampled: figures are estimates, by its weights, from {holdout.rows:,} holdout rows.",
        )
    if left_out := [feature.name for feature in record.data.features if feature.kind == "left out"]:
        yield "left-out", f"{listed(left_out)} could not be used as features."


def _of_the_method(record: Assessment, config: Config, previous: Previous | None) -> Iterator[tuple[str, str]]:
    valid = sum(fold.valid for fold in record.folds)
    if record.tuning and valid < config.tuning.folds:
        yield (
            "few-folds",
            f"Only {valid} of {config.tuning.folds} tuning folds had enough positives, so the choice of "
            "settings is noisy.",
        )
    if unknown := [name for name, score in config.supplied.items() if score.trained_until is None]:
        opening = f"{listed(unknown)} came as {'a score' if len(unknown) == 1 else 'scores'} only"
        if set(unknown) & set(config.models):
            opening = f"No last day of training is given for {listed(unknown)}"
        yield (
            "supplied",
            f"{opening}. Nothing here shows that training kept out the calibration window and the holdout.",
        )
    if stated := [name for name in config.supplied if name not in unknown]:
        yield "stated-training", f"When the training of {listed(stated)} ended is the author's word."
    files = record.model_files
    if unopened := [name for name, file in files.items() if not file.was_run]:
        yield (
            "artifact-not-run",
            f"The file of {listed(unopened)} was not run. That it made the scores is the author's word.",
        )
    if fileless := [name for name, file in files.items() if not file.sha256]:
        yield "no-model-file", f"{listed(fileless)} came from Python with no file, so nothing ties a deployment to it."
    if "tabicl" in record.weights:
        version = record.environment.packages.get("tabicl")
        yield (
            "tabicl-internals",
            f"TabICL has no public embedding method. Ours uses private parts of version {version}.",
        )
    if "tabpfn" in record.weights and record.weights["tabpfn"].kind == "published":
        yield (
            "tabpfn-licence",
            "TabPFN's licence asks for attribution, and has a naming rule for distributed models trained on "
            "its outputs.",
        )
    if any(each.kind != "compact" for each in record.weights.values()):
        yield "third-party", "The foundation models' pre-training is a third party's, and was not examined here."
    if previous and previous.changes.comparable and record.models:
        yield (
            "holdout-reused",
            f"{previous.label} was judged on this same holdout. Choices made since may have been fitted to it.",
        )
    raised = {finding.id for finding in record.findings}
    if idle := [each.finding for each in recorded_policy(record.policy).waivers if each.finding not in raised]:
        yield "idle-waivers", f"The policy waives {listed(idle)}, which this run did not raise."
