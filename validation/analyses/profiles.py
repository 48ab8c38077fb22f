"""What does each feature look like? For a credit model, how much does it tell by itself?"""

from typing import Any

import numpy as np
import pandas as pd

from ...evidence.record.features import FeatureProfile, Profiles
from ..analysis import Analysis, AnalysisInputs
from ..freezing import values_of
from ..statistics.credit import information_value
from ..statistics.drift import Column
from ..statistics.rounding import round_together
from ._columns import category_name

LEVELS = [0.05, 0.5, 0.95]


def compute(inputs: AnalysisInputs) -> Profiles | None:
    features = [_profile(str(name), values_of(each), inputs) for name, each in inputs.run.dataset.features.items()]
    return Profiles(features=features) if features else None


def _profile(name: str, values: Column, inputs: AnalysisInputs) -> FeatureProfile:
    data, before, holdout = inputs.run.dataset, inputs.run.split.drift_reference, inputs.run.split.holdout
    fields: dict[str, Any] = {}
    if isinstance(values, pd.Categorical):
        sizes = np.bincount(values.codes[before].astype(np.int64) + 1, data.weight[before], 2)
        fields["categories"] = int(np.count_nonzero(sizes[1:]))
        if fields["categories"]:
            fields["commonest"] = category_name(values, int(sizes[1:].argmax()), inputs)
            fields["commonest_share"] = sizes[1:].max() / sizes.sum()
    elif len(earlier := _quantiles(values, before, inputs)):
        median = _quantiles(values, holdout, inputs)[1:2]
        shown = round_together(np.r_[earlier, median], 3).tolist()
        fields |= {"quantiles": shown[:3], "holdout_median": shown[3] if len(median) else None}
    if inputs.is_credit:
        for key, rows in (("information_value", before), ("holdout_information_value", holdout)):
            bins = inputs.run.feature_references[name].bins(values[rows])
            fields[key] = information_value(bins, data.positive[rows], data.weight[rows])
    return FeatureProfile(name=name, **fields)


def _quantiles(values: np.ndarray, rows: slice, inputs: AnalysisInputs) -> np.ndarray:
    """Empty where so few rows have a value that a quantile would be one row's own."""
    data, known = inputs.run.dataset, ~np.isnan(values[rows])
    if known.sum() < inputs.plan.policy.min_group_rows:
        return np.empty(0)
    weights = data.weight[rows][known] if "weight" in data.roles else None
    return np.quantile(values[rows][known], LEVELS, method="inverted_cdf", weights=weights).astype(np.float64)


ANALYSIS = Analysis(id="profiles", version=1, needs="run", compute=compute, result_type=Profiles)
