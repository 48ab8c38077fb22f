"""Running Great Expectations suites with no project folder, no network and no cell values in the results."""

import logging
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...evidence.record.judgements import Status

ENGINE = "Great Expectations"
Expectation = tuple[str, Mapping[str, Any]]
"""An expectation's type, and its arguments."""


@dataclass(frozen=True)
class Outcome:
    status: Status
    unexpected: int | None


def great_expectations() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)  # its log lines quote cells
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import great_expectations

    return great_expectations


def build(expectation: Expectation, position: int = 0) -> Any:
    great_expectations()
    from great_expectations.expectations.registry import get_expectation_impl

    kind, arguments = expectation
    return get_expectation_impl(kind)(**{**arguments, "meta": {"position": position}})


def validate(batches: Sequence[tuple[pd.DataFrame, Sequence[Expectation]]]) -> list[list[Outcome]]:
    """Each batch's outcomes, in the order of its expectations."""
    gx = great_expectations()
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    whole = context.data_sources.add_pandas("table").add_dataframe_asset("rows").add_batch_definition_whole_dataframe("window")
    outcomes = []
    for frame, expectations in batches:
        # One that the suite drops or never reports stays errored.
        found = [Outcome("errored", None)] * len(expectations)
        suite = gx.ExpectationSuite("gate", expectations=[build(each, at) for at, each in enumerate(expectations)])
        form = {"result_format": "BASIC", "partial_unexpected_count": 0}
        for result in whole.get_batch({"dataframe": frame}).validate(suite, result_format=form).results:
            info = result.exception_info or {}
            crashed = info.get("raised_exception", bool(info))
            status = "errored" if crashed else "passed" if result.success else "failed"
            found[result.expectation_config.meta["position"]] = Outcome(status, result.result.get("unexpected_count"))
        outcomes.append(found)
    return outcomes


def worst(outcomes: Sequence[Outcome]) -> Status:
    statuses = {outcome.status for outcome in outcomes}
    return "errored" if "errored" in statuses else "failed" if "failed" in statuses else "passed"
