"""Great Expectations, in a process of its own. It is run as a script, and answers each request on its input.

A request is a list of batches, each a frame and its expectations. The answer has a status, the unexpected rows and
the reason for any error for each expectation, or the text of the error if one cannot be built. No cell value goes back.
"""

import gc
import os
import pickle
import re
from typing import Any

Outcome = tuple[str, int | None, str]
_WORD = re.compile(r"\w+")
_TYPE = re.compile(r"(u?int|float|datetime|timedelta|date|time)\d+")


def _reason(info: dict[str, Any], frame: Any) -> str:
    """The library's message, with each word blanked out that has a digit or stands in any cell."""
    messages = [each.get("exception_message") for each in (info, *info.values()) if hasattr(each, "get")]
    message = next(filter(None, messages), "no reason was given").strip().splitlines()[0][:300]
    words = {word for word in _WORD.findall(message) if not _TYPE.fullmatch(word)}
    hidden = {word for word in words if re.search(r"\d", word) and word not in frame.columns}
    for _, column in frame.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]).items():
        hidden |= words & set(_WORD.findall(" ".join(map(str, column.astype(str).unique()))))
    return _WORD.sub(lambda word: "…" if word[0] in hidden else word[0], message)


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

    def validate(frame: Any, expectations: list[tuple[str, dict[str, Any]]]) -> list[Outcome]:
        built = [
            get_expectation_impl(kind)(**{**given, "meta": {"at": at}}) for at, (kind, given) in enumerate(expectations)
        ]
        # Results come back in another order. One that is dropped or never reported stays errored.
        found: list[Outcome] = [("errored", None, "the library gave no result")] * len(built)
        if frame is None:
            return found
        form = {"result_format": "BASIC", "partial_unexpected_count": 0}
        suite = gx.ExpectationSuite("gate", expectations=built)
        for result in whole.get_batch({"dataframe": frame}).validate(suite, result_format=form).results:
            info = result.exception_info or {}
            status = "errored" if info.get("raised_exception", bool(info)) else "passed" if result.success else "failed"
            reason = _reason(info, frame) if status == "errored" else ""
            found[result.expectation_config.meta["at"]] = status, result.result.get("unexpected_count"), reason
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
