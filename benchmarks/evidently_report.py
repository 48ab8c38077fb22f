"""Evidently's classification and drift report: the last 20% against the rest, to HTML."""

import sys
from importlib import import_module

import pandas as pd

evidently, presets = import_module("evidently"), import_module("evidently.presets")

table = (
    pd.read_parquet(sys.argv[1]).sort_values("time").drop(columns=["time", "payment_id", "customer_id", "merchant_id"])
)
categories = [*table.select_dtypes(["category", "bool"]).columns]
definition = evidently.DataDefinition(
    numerical_columns=[name for name in table if name not in (*categories, "fraud")],
    categorical_columns=[*categories, "fraud"],
    classification=[evidently.BinaryClassification(target="fraud", prediction_probas="score_v2")],
)
cut = int(0.8 * len(table))
before, after = (evidently.Dataset.from_pandas(part, data_definition=definition) for part in (table[:cut], table[cut:]))
report = evidently.Report([presets.ClassificationPreset(), presets.DataDriftPreset()])
report.run(after, before).save_html(sys.argv[1] + ".html")
