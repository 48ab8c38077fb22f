"""A profile of each feature."""

from .base import RecordPart


class FeatureProfile(RecordPart):
    """On the rows that drift is measured against, unless a field says otherwise. Numbers are rounded."""

    name: str
    quantiles: list[float] = []
    """The 5th, 50th and 95th percentiles."""
    holdout_median: float | None = None
    categories: int | None = None
    commonest: str | None = None
    """Null if its name could be a customer's."""
    commonest_share: float | None = None
    information_value: float | None = None
    """For a credit model."""
    holdout_information_value: float | None = None


class Profiles(RecordPart):
    features: list[FeatureProfile]
