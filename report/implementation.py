"""An implementation test in words, for the terminal and its report alike."""

from ..core.text import count, counted, percent, significant
from ..evidence.record.implementation import Agreement, Gathering

NEARLY_ALL = 0.9


def headline(found: Agreement) -> str:
    if not found.differing:
        return f"Production agrees with the model in all {counted(found.rows, 'row')}, to within {found.tolerance:g}."
    share = percent(found.differing / found.rows)
    return f"Production differs from the model in {count(found.differing)} of {counted(found.rows, 'row')} ({share})."


def gaps(found: Agreement) -> str:
    blank = f" {counted(found.unscored, 'row')} had no score in {found.column}." if found.unscored else ""
    return f"The largest gap is {significant(found.largest_gap, 3) if found.largest_gap else 0}.{blank}"


def decisions(found: Agreement) -> str:
    if found.alerts is None:
        return "The model has no cut-off, so no decisions were compared."
    if not (found.missed_alerts or found.extra_alerts):
        return f"No decision changes: both give the same {counted(found.alerts, 'alert')}."
    return (
        f"Of the model's {counted(found.alerts, 'alert')}, production misses {count(found.missed_alerts)}. It raises "
        f"{count(found.extra_alerts)} that the model does not."
    )


def causes(found: Agreement) -> list[str]:
    lines = [
        f"Production's scores are reproduced if {each.text}, in {percent(each.share)} of the differing rows tried."
        for each in found.causes
    ]
    if found.differing > found.unscored and not lines:
        periods = [each for each in found.gatherings[:1] if each.kind == "period" and each.rate > NEARLY_ALL]
        lines.append("None of the common faults that were tried reproduces production's scores.")
        if periods or found.differing > NEARLY_ALL * found.rows:
            lines.append(
                f"Nearly every row {'of one period ' if periods else ''}differs, as it would with a stale or another "
                "model. Test the column against the dossier of an earlier version."
            )
    return lines


def gathering(each: Gathering) -> str:
    place = f"{each.column} is {each.group}" if each.kind != "period" else f"{each.group} ({each.column})"
    return (
        f"{'In' if each.kind == 'period' else 'Where'} {place}, {percent(each.rate)} of rows differ, against "
        f"{percent(each.rate_elsewhere)} elsewhere. That is {percent(each.share_of_differences)} of the differences."
    )


def lines(found: Agreement) -> list[str]:
    details = [gaps(found), decisions(found), *causes(found), *map(gathering, found.gatherings), *found.notes]
    return [headline(found), *(f"  {each}" for each in details)]
