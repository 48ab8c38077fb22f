"""Great Expectations, in a process of its own. It is run as a script, and answers each request on its input.

A request is a list of batches, each a frame and its expectations. The answer has a (status, unexpected rows) for each
expectation, or the text of the error if one cannot be built. No cell value goes back.
"""

import gc
import os
import pickle
from typing import Any


def serve() -> None:
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the library prints must not mix with the answers
    gc.disable()  # importing makes many objects and no garbage
    import great_expectations
    from great_expectations.expectations.registry import get_expectation_impl

    gx: Any = great_expectations
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    whole = (
        context.data_sources.add_pandas("table").add_dataframe_asset("rows").add_batch_definition_whole_dataframe("all")
    )
    gc.freeze()
    gc.enable()

    def validate(frame: Any, expectations: list[tuple[str, dict[str, Any]]]) -> list[tuple[str, int | None]]:
        built = [
            get_expectation_impl(kind)(**{**given, "meta": {"at": at}}) for at, (kind, given) in enumerate(expectations)
        ]
        # Results come back in another order. One that is dropped or never reported stays errored.
        found: list[tuple[str, int | None]] = [("errored", None)] * len(built)
        if frame is None:
            return found
        form = {"result_format": "BASIC", "partial_unexpected_count": 0}
        suite = gx.ExpectationSuite("gate", expectations=built)
        for result in whole.get_batch({"dataframe": frame}).validate(suite, result_format=form).results:
            info = result.exception_info or {}
            status = "errored" if info.get("raised_exception", bool(info)) else "passed" if result.success else "failed"
            found[result.expectation_config.meta["at"]] = status, result.result.get("unexpected_count")
        return found

    while requests.peek(1):
        batches = pickle.load(requests)
        try:
            answer: Any = [validate(*batch) for batch in batches]
        except Exception as error:
            answer = str(error)
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
