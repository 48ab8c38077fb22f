"""`inventory`: one row a model, over many dossiers."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from pydantic import RootModel

from ..core.errors import InputError
from ..core.files import read_input, write_whole
from ..core.settings import parse_yaml, validated
from ..evidence.discovery import find_dossiers
from ..evidence.record.inventory import ModelRow
from ..evidence.signing.memory import Memory
from ..evidence.signing.trust import load_trust
from ..evidence.summary import TierLimits
from ..evidence.writing import require_new, require_outside
from ..validation.inventory.holdings import verify_all
from ..validation.inventory.rows import model_rows
from ..validation.policy import policy_from

FILES = ("inventory.html", "inventory.xlsx", "inventory.json")


def inventory(
    *folders: Path | str | Sequence[Path | str],
    out: Path | str | None = None,
    as_of: date | str | None = None,
    policy: Path | str | None = None,
    trust: Path | str | None = None,
) -> list[ModelRow]:
    """Verify every dossier and zip under these folders. With `out`, also write the page, the workbook and the JSON.

    The limits by tier are those of `policy`, or else of each dossier's own.
    """
    places = [place for each in folders for place in ([each] if isinstance(each, Path | str) else each)]
    if not places:
        raise InputError("Give at least one folder of dossiers.")
    day = validated(RootModel[date | None], as_of, "as_of").root
    tiers = None if policy is None else _tiers(Path(policy))
    if out is not None:
        require_outside(Path(out))
        require_new(Path(out), FILES)
    holdings = verify_all(find_dossiers(places), Memory(trust, load_trust(trust)), day)
    rows = model_rows(holdings, day or date.today(), tiers)
    if out is not None:
        from ..report.inventory import as_json, page, workbook

        contents = page(rows, day or date.today(), Path(out)), workbook(rows), as_json(rows).encode()
        for name, content in zip(FILES, contents, strict=True):
            write_whole(Path(out, name), content)
    return rows


def _tiers(policy: Path) -> dict[str, TierLimits]:
    tiers = policy_from(parse_yaml(read_input(policy, "policy"), policy), policy).tiers
    if not tiers:
        raise InputError(f"{policy} sets no `tiers`, which is all that the inventory reads of it.")
    return {name: TierLimits(**dict(each)) for name, each in tiers.items()}
