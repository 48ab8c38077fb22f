"""All that is needed to use a model as it was judged."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ...core.errors import InputError
from ...core.model_key import ModelKey
from ...core.settings import faults
from ...core.text import suggestion
from ...tables.schema import FeatureSchema
from ...validation.freezing import OperatingPoint, ScoreMap
from ...validation.statistics.drift import DriftReference
from ...validation.statistics.logistic import Sigmoid
from ..own.running import BoundModel
from . import manifest
from .derived import DerivedColumns, ElapsedTime, Embedding, Interactions
from .files import CALIBRATION, DRIFT_REFERENCE, FEATURES, MANIFEST, ModelReader, ModelWriter
from .learner_scorer import LearnerScorer
from .own_scorer import OwnScorer
from .scorers import FoundationScorer, Scorer, StackScorer, SuppliedScorer


@dataclass(frozen=True)
class ModelArtifact:
    key: ModelKey
    schema: FeatureSchema
    scorer: Scorer
    score_map: ScoreMap
    operating_point: OperatingPoint
    drift_reference: Mapping[str, DriftReference]
    """Each feature's distribution before the calibration window."""

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        """The scores that the report judged. A row alerts if its score is at least `operating_point.threshold`."""
        return self.score_map(self.scorer.score(frame))

    @property
    def runs_foundation_model(self) -> bool:
        if isinstance(self.scorer, LearnerScorer):
            return any(isinstance(each, Embedding) for each in self.scorer.derived)
        return isinstance(self.scorer, FoundationScorer | StackScorer)

    def save(self, writer: ModelWriter) -> None:
        calibration = self.score_map.calibration
        writer.json[MANIFEST][str(self.key)] = manifest.ArtifactEntry(
            scorer=self.scorer.save(writer),
            reading=self.schema.read,
            scale=self.score_map.scale,
            calibrated=calibration is not None,
            operating_point=self.operating_point,
        ).model_dump(mode="json")
        writer.json[FEATURES] = self.schema.columns
        writer.json[DRIFT_REFERENCE] = {name: asdict(each) for name, each in self.drift_reference.items()}
        if calibration:
            writer.json[CALIBRATION][str(self.key)] = asdict(calibration)

    @classmethod
    def load(cls, reader: ModelReader, key: ModelKey) -> ModelArtifact:
        entries = reader.json(MANIFEST)
        if str(key) not in entries:
            raise InputError(f"The dossier has no model '{key}'. {suggestion(str(key), entries)}")
        try:  # strictly: a field that was passed over could change a score
            entry = manifest.ArtifactEntry.model_validate(entries[str(key)])
        except ValidationError as error:
            raise InputError(f"This release cannot run '{key}': {faults(error)}. Upgrade riskdossier.") from error
        schema = FeatureSchema(reader.json(FEATURES), entry.reading)
        calibration = Sigmoid(**reader.json(CALIBRATION)[str(key)]) if entry.calibrated else None
        return cls(
            key,
            schema,
            _scorer(entry.scorer, schema, reader),
            ScoreMap(entry.scale, calibration),
            entry.operating_point,
            {name: DriftReference(**each) for name, each in reader.json(DRIFT_REFERENCE).items()},
        )


def _scorer(entry: manifest.ScorerEntry, schema: FeatureSchema, reader: ModelReader) -> Scorer:
    if (text := entry.model_dump_json()) not in reader.scorers:
        reader.scorers[text] = _load_scorer(entry, schema, reader)
    return reader.scorers[text]


def _load_scorer(entry: manifest.ScorerEntry, schema: FeatureSchema, reader: ModelReader) -> Scorer:
    match entry:
        case manifest.LearnerEntry():
            derived = tuple(_derived(each, schema, reader) for each in entry.derived)
            fills = {schema.names.index(name): value for name, value in entry.fills.items()}
            return LearnerScorer(
                schema, fills, derived, entry.learner, reader.read(entry.file), entry.file, reader.runner
            )
        case manifest.ContextEntry():
            return FoundationScorer(schema, reader.context(entry), reader.runner)
        case manifest.SuppliedEntry():
            return SuppliedScorer(schema, entry.column, entry.scale)
        case manifest.OwnEntry():
            model = BoundModel(entry.name, reader.runnable(entry), entry.inputs, entry.event_class, schema.read)
            return OwnScorer(model, entry.scale)
        case manifest.StackEntry():
            coefficients = reader.json(entry.file)
            members = {name: _scorer(each, schema, reader) for name, each in entry.members.items()}
            return StackScorer(members, np.array([coefficients[name] for name in ("intercept", *members)]))


def _derived(entry: manifest.ColumnsEntry, schema: FeatureSchema, reader: ModelReader) -> DerivedColumns:
    match entry:
        case manifest.ContextEntry():
            return Embedding(reader.context(entry))
        case manifest.InteractionsEntry():
            return Interactions(schema, entry.features)
        case manifest.ElapsedTimeEntry():
            return ElapsedTime(schema, entry.columns, entry.origin)
