"""`trust retire`: ending a key's use, while what it has signed so far stands."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from ..core.errors import InputError
from ..evidence.dossier import Dossier
from ..evidence.signing.chain import Signed
from ..evidence.signing.memory import Memory
from ..evidence.signing.trust import Retirement, Trust, TrustedKey, edit_trust, keys_of, load_trust
from ..evidence.verification import chain_of, require_intact


def retire(
    who: str, dossiers: Sequence[Path | str] | Path | str = (), *, file: Path | str | None = None
) -> list[Signed]:
    """Retire a person's keys, or one key by the start of its id, and return the statements that this lets stand.

    A signature's date is only a claim, so the trust file lists them by digest: those seen while the key was in use,
    and those in `dossiers`. Doing it again adds only those in `dossiers`.
    """
    trust = load_trust(file)
    named = list(_statements([dossiers] if isinstance(dossiers, Path | str) else dossiers, trust))
    seen = [each.signed for each in Memory(file, trust).recall() if not each.late]
    added: dict[str, Signed] = {}

    def retired(key: TrustedKey) -> TrustedKey:
        before = key.retirement or Retirement(on=date.today(), statements=[])
        for each in named if key.retirement else [*seen, *named]:
            if each.key.keyid == key.keyid and each.statement.digest not in before.statements:
                added[each.statement.digest] = each
        own = {digest for digest, each in added.items() if each.key.keyid == key.keyid}
        return key.replace(retirement=before.replace(statements=sorted({*before.statements, *own})))

    def mark(keys: list[TrustedKey]) -> list[TrustedKey]:
        ruling = {key.keyid: Trust(keys=keys).entry(key.keyid) or key for key in keys_of(who, keys)}
        changed = {keyid: retired(key) for keyid, key in ruling.items() if not key.revoked}
        if not changed:
            raise InputError(f"The key of '{who}' was revoked, so nothing that it signed can stand.")
        return [changed.get(key.keyid, key) for key in keys]

    edit_trust(file, mark)
    return list(added.values())


def _statements(paths: Sequence[Path | str], trust: Trust) -> Iterator[Signed]:
    for dossier in map(Dossier, paths):
        require_intact(dossier)
        yield from chain_of(dossier, trust, date.today()).sound
