"""Building a monitoring record."""

from concurrent.futures import ThreadPoolExecutor

from ...core.errors import InputError
from ...core.periods import DAY, moment
from ...evidence.record import FORMAT
from ...evidence.record.base import MONITORING
from ...evidence.record.monitoring import Light, MonitoringRecord, worst
from ...report.monitoring import findings
from ...report.wording import standing
from ...validation.monitoring.assessment import Assessed, assess, overall_signals, segment_figures
from ...validation.monitoring.calendar import A_YEAR
from ...validation.monitoring.rows import figures_of
from ...validation.monitoring.watch import Watch
from .follow_up import this_run, validated_model
from .intake import Intake
from .previous_monitoring import Earlier
from .validated import Validated

MOST_PERIODS = 2000
BY_SEVERITY: dict[str, Light] = {"high": "red", "medium": "amber", "low": "green"}


def monitoring_record(validated: Validated, earlier: Earlier, intake: Intake) -> MonitoringRecord:
    history, reference = intake.history, validated.reference(earlier.unit)
    assessed, segments, notes = Assessed([], []), [], list(intake.notes)
    if len(history.frame):
        matured = history.column("time") <= validated.mature_until(intake.labels_as_of)
        watch = Watch(reference, validated.rows(history.frame, matured), validated.limits)
        if (periods := len(watch.calendar)) > MOST_PERIODS:
            raise InputError(f"The rows span {periods:,} periods. Check their dates, or choose a longer --period.")
        tallies = history.tallies_for(watch.calendar, len(validated.features))
        with ThreadPoolExecutor(1) as pool:
            _ = watch.alerts_known, watch.all_known  # made once, before the threads share them
            by_segment = pool.submit(segment_figures, watch)
            assessed, segments = assess(watch, validated.score_bins, validated.features, tallies), by_segment.result()
        end, start = validated.record.windows["holdout"].end or 0, watch.calendar.first_time
        if start - end > DAY * max(365 / A_YEAR[earlier.unit], 7):
            notes.append(f"The time from {moment(end, 'dates')} to {moment(start, 'dates')} was not monitored.")
    signals = overall_signals(assessed.periods, earlier.reviewed)
    raised = findings(intake.checks, signals, validated.record.model.kind)
    if validated.verification.state != "approved":
        notes.append("The model is not approved.")
    if validated.record.policy.suite_sha256:
        notes.append("The bank's own expectations were not run: the dossier does not hold them.")
    return MonitoringRecord(
        format=FORMAT,
        kind=MONITORING,
        run=this_run(),
        model=validated_model(validated.dossier, validated.name, standing(validated.verification)),
        event=validated.record.model.event,
        previous=earlier.digest,
        status=worst(BY_SEVERITY[each.severity] for each in raised),
        period=earlier.unit,
        limits=validated.limits.model_dump(),
        data=intake.data,
        labels=intake.labels,
        labels_as_of=intake.labels_as_of,
        scores_from=intake.scores_from,
        checks=intake.checks,
        reference=figures_of(reference.rows, True, True),
        periods=assessed.periods,
        reviewed=earlier.reviewed,
        signals=signals,
        features=assessed.features,
        segments=segments,
        findings=raised,
        notes=notes,
        open_findings=validated.verification.open_findings,
    )
