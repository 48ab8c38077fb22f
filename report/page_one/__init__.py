"""Page one, for a reader who knows no statistics. It restates the record, and gives no opinion."""

from .areas import MARKS, statuses
from .comparison import beside_comparison, comparison
from .findings import title
from .operating import operating_lead, operating_rows
from .unchecked import unchecked

__all__ = [
    "MARKS", "beside_comparison", "comparison", "operating_lead", "operating_rows", "statuses", "title", "unchecked",
]  # fmt: skip
