"""The analyses of a validation. A new one is a module here, and a line below."""

import importlib

from ..analysis import Analysis

# Among findings of one severity, this is the order of the report.
MODULES = (
    "ranking",
    "base_rate",
    "calibration",
    "grades",
    "vintages",
    "comparison",
    "backtest",
    "embeddings",
    "floors",
    "queue",
    "costs",
    "curves",
    "fairness",
    "proxies",
    "provenance",
    "feature_drift",
    "score_drift",
    "development",
    "periods",
    "segments",
    "entities",
    "profiles",
    "drivers",
    "explanations",
    "stress",
    "calibration_ties",
    "studies",
    "incumbent_probes",
    "incumbent",
)
ANALYSES: tuple[Analysis, ...] = tuple(importlib.import_module(f".{name}", __name__).ANALYSIS for name in MODULES)
