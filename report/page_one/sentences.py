"""The plain sentences that more than one part of page one needs."""

from ...core.text import count, counted, plural, significant
from ...evidence.record import Record
from ..wording import bins_off


def innocent(record: Record) -> str:
    """A row that is not positive."""
    return "good loan" if record.model.kind == "credit" else "ordinary case"


def pairs_ranked(record: Record) -> str:
    assert record.subject
    times = 100 * record.subject.holdout.roc_auc.value
    shown = count(times) if times < 99 else f"{min(times, 99.9):.1f}"
    return (
        f"Shown one {record.model.event} and one {innocent(record)}, it picks the {record.model.event} {shown} times "
        "in 100, where a coin toss would get 50"
    )


def chances(record: Record) -> str:
    """The total, and the range of scores that is furthest off."""
    assert record.subject and record.subject.calibration
    found = record.subject.calibration
    said = f"they foresaw {counted(found.expected, record.model.event)}, and there were {count(found.observed)}"
    for worst in bins_off(record, found)[:1]:
        said += f"; in one range of scores they foresaw {count(worst.expected)}, and there were {worst.positives:,}"
    return said


def one_in(share: float) -> str:
    return (
        f"1 in {significant(1 / share, 1 if share > 0.1 else 2)}" if 0 < share < 0.5 else f"{count(10 * share)} in 10"
    )


def events(record: Record) -> str:
    return plural(record.model.event)
