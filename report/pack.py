"""The one document to file: decision, opinion, conditions and register, in front of the sealed report."""

from datetime import date

from ..evidence.dossier import Dossier
from ..evidence.verification import Verification
from .documents import Theme, make_documents
from .pdf import joined
from .quarto import find_quarto


def pack(dossier: Dossier, verification: Verification, today: date | None) -> bytes:
    """With no date, its bytes change only when something in it does."""
    values = {"v": verification, "today": today}
    front = make_documents("pack", dossier.record, values, ["pdf"], Theme(), find_quarto())["pack.pdf"]
    return joined(front, dossier.read("report.pdf"), "The sealed report")
