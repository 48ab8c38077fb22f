"""The incumbent's drivers and stress, where the candidate did not win."""

from ...evidence.record.judgements import IncumbentProbes
from ..analysis import Analysis, AnalysisInputs
from . import drivers, stress
from ._as_incumbent import with_incumbent_under_review


def compute(inputs: AnalysisInputs) -> IncumbentProbes | None:
    if not (swapped := with_incumbent_under_review(inputs)):
        return None
    return IncumbentProbes(drivers=swapped.result(drivers.ANALYSIS), stress=swapped.result(stress.ANALYSIS))


ANALYSIS = Analysis(id="incumbent-probes", version=1, needs="run", compute=compute, result_type=IncumbentProbes)
