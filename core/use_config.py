"""The parts of the config that describe a model's use: its costs, and a credit model's grades."""

from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from .settings import Settings, Share

MOST_GRADES = 50
Money = Annotated[float, Field(ge=0, le=1e15)]


class CostsConfig(Settings):
    review: Money
    """Of each alert."""
    missed: Annotated[Money | str, Field(union_mode="left_to_right")]
    """Of each positive that is missed: a number, or `amount`."""
    loss_share: Share = 1.0


class GradeConfig(Settings):
    up_to: Share | None = None
    """The highest probability of default in the grade."""
    pd: Share | None = None
    """The one that is assigned to the whole grade."""


def _safest_first(scale: dict[str, GradeConfig]) -> Any:
    for key in ("up_to", "pd"):
        values = [getattr(grade, key) for grade in scale.values()]
        if key == "up_to" and any(values[:-1]):
            values[-1] = values[-1] or 1.0
        if any(values) and not all(values):
            raise ValueError(f"give `{key}` for every grade, or for none")
        if any(values) and any(one >= other for one, other in pairwise(values)):
            raise ValueError(f"`{key}` must rise from each grade to the next. List the safest grade first.")
    return scale


MasterScale = Annotated[dict[str, GradeConfig], Field(max_length=MOST_GRADES), AfterValidator(_safest_first)]
