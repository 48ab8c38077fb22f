"""How does the candidate use its features? SHAP importance, the shape of each effect, and the expected directions."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from ...core.config import Config
from ...core.model_config import Direction
from ...core.seeds import random_stream
from ...core.text import listed, percent, significant
from ...evidence.record.explanations import Effect, Explanations, Importance, Reversal
from ...evidence.record.judgements import Check
from ...tables.sheet import name_key
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule
from ..statistics.rounding import round_quantiles
from . import drivers

STAGE = "Explaining"
ROWS, SLOW_ROWS = 256, 64
MAX_IMPORTANCES, TOP_FEATURES, SLOW_TOP_FEATURES = 15, 6, 3
LEVELS = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
FINE_LEVELS = np.r_[0.001, 0.01, np.linspace(0.05, 0.95, 19), 0.99, 0.999]
MAX_CATEGORIES, CATEGORY_ROWS, CATEGORY_ENTITIES = 8, 50, 5
SHARE = 0.1
"""Of a feature's whole effect, and of the rows, that may go the other way."""
NOISE = 1e-6
DIRECTION = Rule(
    "explanation.direction",
    "Features move the score in the expected direction",
    "A feature moves the score against its expected direction",
    "Explain the reversal, or train with a monotone constraint on that feature.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> Explanations | None:
    run, key, config = inputs.run, inputs.candidate, inputs.plan.config
    if not (rescore := run.rescore[key]):
        return None
    holdout, weight, slow = run.holdout_of(key), inputs.scores.bootstrap.weight, key in run.slow
    drawn = random_stream(config.seed, "explanations").choice(
        len(holdout), SLOW_ROWS if slow else ROWS, p=weight / weight.sum()
    )
    sample, score_map = holdout.take(np.sort(drawn)).reset_index(drop=True), run.score_maps[key]
    shap = explain(sample, STAGE) if (explain := run.contributions[key]) else {}
    importance = sorted(
        (Importance(name=name, mean_absolute=float(np.abs(each).mean())) for name, each in shap.items()),
        key=lambda each: -each.mean_absolute,
    )
    features = run.features_of(key).iloc[: run.split.calibration.stop]
    expected = expected_directions(config, list(map(str, features)))
    ranked = [each.name for each in importance or inputs.result(drivers.ANALYSIS)]
    private = set(map(name_key, [*config.data.entities, config.data.id or ""]))
    top = [name for name in ranked if name in features and name_key(name) not in private]

    def score(frame: pd.DataFrame) -> np.ndarray:
        return score_map.linear(rescore(frame, STAGE)).astype(np.float64)

    entities = [each[: len(features)] for each in run.dataset.entities.values()]
    effects = (
        _effect(name, _without_private_values(features.loc[:, name], entities), sample, score, expected.get(name))
        for name in dict.fromkeys([*top[: SLOW_TOP_FEATURES if slow else TOP_FEATURES], *expected])
    )
    return Explanations(
        rows=len(sample),
        in_log_odds=score_map.scale != "other",
        importance=[each for at, each in enumerate(importance) if at < MAX_IMPORTANCES or each.name not in features],
        effects=[each for each in effects if each],
    )


def expected_directions(config: Config, columns: Sequence[str]) -> dict[str, Direction]:
    """Under the table's own spelling."""
    stated: dict[str, Direction] = {name_key(name): each for name, each in config.directions.items()}
    return {column: stated[name_key(column)] for column in columns if name_key(column) in stated}


def _without_private_values(earlier: pd.Series, entities: Sequence[np.ndarray]) -> pd.Series:
    """A category that few entities share could be the name of one."""
    if not isinstance(earlier.dtype, pd.CategoricalDtype):
        return earlier
    for entity in entities:
        sharing = pd.Series(entity).groupby(earlier.cat.codes.to_numpy()).transform("nunique")
        earlier = earlier.where(sharing.to_numpy() >= min(CATEGORY_ENTITIES, len(np.unique(entity))))
    return earlier


def _effect(
    name: str,
    earlier: pd.Series,
    sample: pd.DataFrame,
    score: Callable[[pd.DataFrame], np.ndarray],
    expected: Direction | None,
) -> Effect | None:
    values = _grid(earlier, FINE_LEVELS if expected else LEVELS)
    if len(values) < 2:
        return None
    varied = sample.take(np.tile(np.arange(len(sample)), len(values))).reset_index(drop=True)
    varied[name] = pd.Series(np.repeat(values, len(sample)), dtype=earlier.dtype)
    curves = score(varied).reshape(len(values), len(sample))
    curves = curves[:, np.isfinite(curves).all(0)]
    if curves.shape[1] < 2:
        return None
    means = curves.mean(1)
    reversal = _reversal(values, curves, expected) if expected else None
    return Effect(feature=name, values=values, effects=(means - means.mean()).tolist(), reversal=reversal)


def _grid(earlier: pd.Series, levels: np.ndarray) -> list:
    if isinstance(earlier.dtype, pd.CategoricalDtype):
        rows = earlier.value_counts()
        return [str(name) for name, count in rows.items() if count >= CATEGORY_ROWS][:MAX_CATEGORIES]
    return round_quantiles(earlier.to_numpy(), levels).tolist() if earlier.dtype.kind == "f" else []


def _reversal(values: list[float], curves: np.ndarray, expected: Direction) -> Reversal:
    """`curves` is `(values, rows)`."""
    rising = curves if expected == "increasing" else -curves
    means = rising.mean(1)
    end = int((np.maximum.accumulate(means) - means).argmax())
    start = int(means[: end + 1].argmax())
    falls = rising[start] - rising[end]
    return Reversal(
        expected=expected,
        start=values[start],
        end=values[end],
        size=float(falls.mean()),
        beyond_noise=bool(falls.mean() > NOISE + 3 * falls.std(ddof=1) / np.sqrt(len(falls))),
        rows_against=float((rising[-1] < rising[0] - NOISE).mean()),
    )


def judge(result: Explanations | None, inputs: AnalysisInputs) -> Iterator[Check]:
    if not (stated := inputs.plan.config.directions):
        return
    if result is None:
        yield DIRECTION.skip("a supplied score cannot be run again")
        return
    unit = " in log-odds" if result.in_log_odds else ""
    held, faults = [], {}
    for effect in result.effects:
        if not (found := effect.reversal):
            continue
        whole, opening = max(effect.effects) - min(effect.effects), f"{effect.feature} should be {found.expected}"
        if found.beyond_noise and found.size > SHARE * whole:
            moves = "falls" if found.expected == "increasing" else "rises"
            faults[effect.feature] = (
                f"{opening}, but from {found.start:g} to {found.end:g} the risk {moves} by "
                f"{significant(found.size, 2)}{unit}, of a whole effect of {significant(whole, 2)}"
            )
        elif found.rows_against > SHARE:
            faults[effect.feature] = f"{opening}, but runs the other way in {percent(found.rows_against)} of rows"
        elif whole > NOISE:
            held.append(effect.feature)
    limit = f"no reversal over {percent(SHARE)} of the whole effect, or in over {percent(SHARE)} of rows"
    untested = [name for name in stated if name_key(name) not in map(name_key, held)]
    if untested and not faults:
        yield DIRECTION.skip(f"the model under review shows no effect of {listed(untested)}")
    else:
        yield DIRECTION.judge(
            not faults, "; ".join(faults.values()) or f"as expected for {listed(held)}", limit, faults
        )


ANALYSIS = Analysis(
    id="explanations",
    version=1,
    needs="run",
    compute=compute,
    rules=(DIRECTION,),
    judge=judge,
    result_type=Explanations,
)
