"""Formatting times and periods for display."""

from calendar import monthrange
from datetime import date, datetime, timedelta
from typing import Literal

from .text import UNDEFINED

Clock = Literal["dates", "numbers", "file order"]
EPOCH = datetime(1970, 1, 1)
DAY = 86_400


def months_after(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def moment(time: float | None, clock: Clock) -> str:
    if time is None:
        return UNDEFINED
    if clock == "dates":
        return (EPOCH + timedelta(seconds=time)).isoformat(" ", "minutes").removesuffix(" 00:00")
    return f"{time + 1:,.0f}" if clock == "file order" else f"{time:.15g}"


def period(start: float | None, end: float | None, clock: Clock) -> str:
    span = " to ".join(dict.fromkeys((moment(start, clock), moment(end, clock))))
    return f"rows {span}" if clock == "file order" else span
