"""The studies that the config names, judged on the holdout."""

from ...evidence.record.results import Study
from ..analysis import Analysis, AnalysisInputs


def compute(inputs: AnalysisInputs) -> list[Study]:
    return [study.report(inputs) for study in inputs.run.studies]


ANALYSIS = Analysis(id="studies", version=1, needs="run", compute=compute, read=lambda record: record.studies)
