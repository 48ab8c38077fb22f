"""Did the embeddings help? The best arm that has them against the best that has not, whoever the incumbent is."""

from collections.abc import Iterator

from ...core.config import RAW_ARMS
from ...core.model_key import ModelKey
from ...core.text import interval
from ...evidence.record.judgements import Check
from ...evidence.record.results import EmbeddingGain
from ..analysis import Analysis, AnalysisInputs
from ..roles import best_on_folds, embedding_arms
from ..rule import Rule
from .comparison import pair

EMBEDDINGS = Rule(
    "performance.embeddings",
    "The candidate's embeddings help",
    "The candidate's embeddings are not shown to help",
    "Put the raw arm under review: it needs no foundation model.",
    "medium",
    "warning",
)


def compute(inputs: AnalysisInputs) -> EmbeddingGain | None:
    config, tuning = inputs.plan.config, inputs.plan.tuning
    if not (arms := embedding_arms(config)):
        return None
    arm = inputs.candidate if inputs.candidate.name in arms else ModelKey(best_on_folds(arms, tuning))
    best = best_on_folds(RAW_ARMS, tuning)
    (other,) = set(RAW_ARMS) - {best}
    return EmbeddingGain(
        over_best_raw=pair(arm, ModelKey(best), inputs), over_other_raw=pair(arm, ModelKey(other), inputs)
    )


def judge(result: EmbeddingGain | None, inputs: AnalysisInputs) -> Iterator[Check]:
    """Only where the planned comparison asks something else."""
    roles, found = inputs.plan.roles, result and result.over_best_raw
    if found and found.candidate == str(roles.candidate) and found.incumbent != str(roles.incumbent):
        observed = f"{found.candidate} against {found.incumbent}: {interval(found.difference, signed=True)}"
        limit = f"above {inputs.limits.min_gain:g}, with an interval above zero"
        yield EMBEDDINGS.judge(found.verdict == "better", f"{observed} in {inputs.words('average precision')}", limit)


ANALYSIS = Analysis(
    id="embeddings",
    version=1,
    needs="scores",
    compute=compute,
    rules=(EMBEDDINGS,),
    judge=judge,
    result_type=EmbeddingGain,
    counts_training_luck=True,
)
