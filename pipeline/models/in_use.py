"""A saved model as production meets it: the columns that it reads, its score on its own scale, and its alert."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...tables.domain import Domain
from ...tables.frames import FrameReader
from ...tables.model_inputs import ModelInput
from ...tables.schema import NotFinite
from .artifact import ModelArtifact
from .derived import ElapsedTime
from .learner_scorer import LearnerScorer
from .own_scorer import OwnScorer
from .scorers import SuppliedScorer


@dataclass(frozen=True)
class ModelInUse:
    artifact: ModelArtifact
    domain: Domain | None
    """None where the dossier does not hold it."""
    has_threshold: bool = True

    def __post_init__(self) -> None:
        if isinstance(self.artifact.scorer, SuppliedScorer):
            raise InputError(
                f"'{self.artifact.key}' came as a column of scores, so the dossier has no model to run. Name its file "
                "under `models`, and validate it again."
            )

    @cached_property
    def inputs(self) -> list[ModelInput]:
        scorer = self.artifact.scorer
        if isinstance(scorer, OwnScorer):
            return scorer.model.inputs
        features = self.artifact.schema.columns
        derived = scorer.derived if isinstance(scorer, LearnerScorer) else ()
        times = [name for each in derived if isinstance(each, ElapsedTime) for name in each.columns]
        numbers = [name for name, categories in features.items() if categories is None]
        return [ModelInput(name, "number" if name in numbers else "text", None, name) for name in (*features, *times)]

    def scores(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score as the model gives it, and as it was judged: higher where the event is likelier."""
        scorer, score_map = self.artifact.scorer, self.artifact.score_map
        if isinstance(scorer, OwnScorer) and not score_map.calibration:
            output = scorer.model.output(frame)
            return output, scorer.scale.judged(output)
        judged = self.artifact.score(frame)
        return judged, judged

    def finite_scores(self, frame: pd.DataFrame, place: Callable[[int], str]) -> tuple[np.ndarray, np.ndarray]:
        """A row with no score would pass as one with no alert. `place` names a row."""
        try:
            own, judged = self.scores(frame)
        except NotFinite as error:
            raise InputError(
                f"{place(error.row)}: '{error.column}' is infinite, or beyond 3e38. Make it blank."
            ) from None
        if not (finite := np.isfinite(own)).all():
            raise InputError(f"{place(int(finite.argmin()))}: the model gives this row no score. Check its values.")
        return own, judged

    def alerts(self, judged: np.ndarray) -> np.ndarray:
        return (judged >= self.artifact.operating_point.threshold) & self.has_threshold

    def alerts_on_own_scale(self, scores: np.ndarray) -> np.ndarray:
        scorer = self.artifact.scorer
        if isinstance(scorer, OwnScorer) and not self.artifact.score_map.calibration:
            scores = scorer.scale.judged(scores)
        return self.alerts(scores)

    @property
    def explains(self) -> bool:
        return isinstance(self.artifact.scorer, LearnerScorer | OwnScorer) and self.artifact.scorer.explains

    def reasons(self, frame: pd.DataFrame, count: int) -> np.ndarray:
        """`(rows, count)`: the inputs whose SHAP values raise each row's risk most, and None when no more do."""
        assert isinstance(self.artifact.scorer, LearnerScorer | OwnScorer)
        found = self.artifact.scorer.contributions(frame)
        # Nameless zeros come first, so they rank above every input that adds nothing.
        values: np.ndarray = np.column_stack([np.zeros((len(frame), count)), *found.values()])
        names: list[str | None] = [None] * count + list(found)
        return np.array(names, object)[np.argsort(-values, axis=1, kind="stable")[:, :count]]

    def unseen(self, frame: pd.DataFrame) -> dict[str, int]:
        """For each text feature, the rows whose category has no code of its own."""
        schema = self.artifact.schema
        reader = FrameReader(frame, schema.read)
        if isinstance(self.artifact.scorer, OwnScorer):
            found = {}
            for each in (each for each in self.inputs if each.kind in ("text", "code")):
                values = pd.Categorical(reader.model_input(each))
                if each.categories is not None:
                    found[each.column] = int((each.positions(values) == -2).sum())
                elif self.domain:
                    found[each.column] = self.domain.unseen(each.column, values)
            return found
        text = {name: known for name, known in schema.columns.items() if known is not None}
        return {name: int((schema.codes(reader, name) == len(known)).sum()) for name, known in text.items()}
