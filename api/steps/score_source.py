"""Where monitored scores come from: the table's column, the dossier's model, or both."""

from dataclasses import dataclass

from ...core.errors import InputError
from ...evidence.dossier import MODELS
from ...pipeline.models.files import MANIFEST
from ...pipeline.models.in_use import ModelInUse
from ...tables.cells import Cells
from ...tables.joined import find_column
from .saved_models import Weights, saved_models
from .validated import Validated


@dataclass(frozen=True)
class ScoreSource:
    validated: Validated
    stated: str | None
    weights: Weights
    allow_pickle: bool

    @property
    def column(self) -> str:
        return self.stated or self.validated.config.score_columns.get(self.validated.name, self.validated.name)

    @property
    def inputs(self) -> list[str]:
        """The model's. Empty where the dossier has none that can be run."""
        validated, record = self.validated, self.validated.record
        if MODELS + MANIFEST not in validated.dossier.names:
            return []
        if validated.name not in validated.config.supplied:
            return [each.name for each in record.data.features if each.kind != "left out"]
        file = record.model_files.get(validated.name)
        return file.features if file and file.sha256 else []

    def model_for(self, cells: Cells) -> ModelInUse | None:
        """The model is run whenever the table lets it be."""
        if self.stated or not self.inputs:
            try:
                find_column([cells], self.column, "--column")
            except InputError as error:
                raise InputError(f"{error} Name the column of this model's scores.") from error
        if cells.find(self.column) and not (self.inputs and all(map(cells.find, self.inputs))):
            return None
        validated = self.validated
        return saved_models(validated.dossier, validated.verification, self.weights, self.allow_pickle).load(
            validated.name
        )
