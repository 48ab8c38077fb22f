"""TabPFN v2's last layer, for the label's column alone: nothing reads what that layer makes of the other columns."""

from typing import Any

from tabpfn import TabPFNClassifier
from tabpfn.architectures.tabpfn_v2 import TabPFNBlock
from torch import Tensor


class _LastBlock(TabPFNBlock):
    def forward(self, held: Any, context_rows: int, _: object, **cache: Any) -> tuple[Tensor, Any]:  # pyright: ignore
        cells = held.pop()  # (members, rows, columns, width), in a list so that the caller keeps no reference
        across = self.per_sample_attention_between_features(cells.flatten(0, 1)).view_as(cells)
        label = self.layernorm_mha1(cells[:, :, -1] + across[:, :, -1])
        down, stored = self.per_column_attention_between_cells(label, context_rows, **cache)
        label = self.layernorm_mha2(label + down)
        return self.layernorm_mlp(label + self.mlp(label))[:, :, None], stored


class ShortenedClassifier(TabPFNClassifier):
    """Later architectures are left as they are."""

    def _initialize_model_variables(self) -> Any:
        found = super()._initialize_model_variables()
        for model in self.models_:
            blocks: Any = getattr(model, "blocks", None)
            if blocks and type(blocks[-1]) is TabPFNBlock:
                blocks[-1].__class__ = _LastBlock
        return found
