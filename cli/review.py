"""Commands that read a dossier. Only `reproduce` imports an ML library."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from . import options
from .terminal import progress, say, say_json

if TYPE_CHECKING:
    from ..evidence.verification import Verification


def verify(
    folder: options.Folder,
    trust: options.Trust = None,
    recompute: Annotated[bool, Option("--recompute", help="Also derive every score-based figure again.")] = False,
    require: Annotated[
        Literal["approved"] | None, Option(help="Fail unless it is approved, and the approval runs.")
    ] = None,
    model: Annotated[str | None, Option(metavar="ID", help="Fail unless it is for this model.")] = None,
    version: Annotated[str | None, Option(metavar="V", help="Fail unless it is for this version.")] = None,
    artifact: Annotated[
        str | None, Option(metavar="FILE", help="Fail unless this is the file of the model under review.")
    ] = None,
    as_of: Annotated[options.Day, options.day("Judge expiries on this day, for an audit of an old dossier.")] = None,
    json: options.Json = False,
) -> None:
    """Check a dossier's bytes, and say who vouched for it."""
    from ..api.verify import verify
    from ..evidence.record.base import IMPLEMENTATION_TEST, VALIDATION
    from ..report.wording import standing

    day = as_of and as_of.date()
    result = verify(
        folder, trust=trust, recompute=recompute, as_of=day, model=model, version=version, artifact=artifact
    )
    if json:
        say_json(result)
    elif not result.ok:
        say(f"{folder} does NOT verify:", *(f"  {problem}" for problem in result.problems))
        if result.extra:
            say("Extra files were never signed. Move them out of the folder.")
    elif result.kind != VALIDATION:
        outcome = "differ from" if result.gate_failed else "agree with"
        found = f"Production's scores {outcome} the model's. " if result.kind == IMPLEMENTATION_TEST else ""
        found += f"The monitoring status is {result.status}. " if result.status else ""
        _describe(result, has_gates=result.kind != IMPLEMENTATION_TEST)
        say(f"{found}It is no validation, and carries no approval.")
    else:
        _describe(result)
        unmet = " An approval is required." if require and result.state != require else ""
        say(standing(result) + unmet)
        if result.approved_until and result.keys_expire and result.keys_expire < result.approved_until:
            say(
                f"A key that signed it expires on {result.keys_expire}, and the approval with it, unless it is retired."
            )
    if not json:
        say(*(f"Note: {each}." for each in result.notes))
    raise Exit(0 if result.ok and require in (None, result.state) else 1)


def _describe(result: Verification, *, has_gates: bool = True) -> None:
    from ..evidence.record.base import VALIDATION
    from ..report import register

    stopped = " A gate failed in this run." if result.gate_failed and has_gates else ""
    say(f"{result.path} is intact, and was sealed by {result.signer}.{stopped}")
    if result.open_high_findings is None:
        say("  this release cannot read its model and findings. Upgrade riskdossier")
    else:
        say(f"  model {result.model}, " + (f"version {result.version}" if result.version else "with no version"))
        say(f"  open high findings: {len(result.open_high_findings) or 'none'}")
        for finding in result.open_high_findings:
            expired = f" (its waiver expired on {finding.waiver_expired})" if finding.waiver_expired else ""
            say(f"    {finding.title} [{finding.id}]{expired}")
        if result.kind == VALIDATION:
            say(f"  findings and conditions: {register.tally(result.findings)}")
            say(*(f"    {register.line(each)}" for each in result.open_findings if each.history))
    if result.artifact:
        say(f"  the model's file has SHA-256 {result.artifact}")
    say(f"  dossier digest {result.dossier_digest}", f"  evidence digest {result.evidence_digest}")
    if result.withheld:
        say(f"  {len(result.withheld)} restricted files are withheld from this copy")
    if result.recomputed is not None:
        say(f"  {result.recomputed:,} figures were derived again from the scores, and agree")
        say(*(f"    not derived again: {each}" for each in result.not_recomputed))
    for each in result.signoffs:
        until = f", until {each.until}" if each.until else ""
        say(f"  {each.role} {each.person}: {each.decision} on {each.time.date()}{until}")
        if each.reason:
            say(f"    reason: {each.reason}")
        if each.opinion:
            say(f"    conclusion: {each.opinion.conclusion}")
        say(*(f"    condition: {text}" for text in each.conditions))


def render(
    folder: options.Folder,
    out: options.OutFolder,
    to: Annotated[
        str,
        Option(metavar="FORMATS", help="Any of html, pdf and docx, with commas between; or quarto alone."),
    ] = "html,pdf",
    templates: Annotated[
        Path | None, Option(metavar="DIR", help="Templates that replace ours of the same name.")
    ] = None,
    logo: Annotated[Path | None, Option(metavar="FILE", help="A PNG, JPEG or SVG for page one.")] = None,
    reference_docx: Annotated[Path | None, Option(metavar="FILE", help="A DOCX whose styles are used.")] = None,
    trust: Annotated[Path | None, Option(metavar="FILE", help="Also verify it, under this trust file.")] = None,
) -> None:
    """The documents again, from the record."""
    from ..api.render import render

    say(*render(folder, out, to=to, templates=templates, logo=logo, reference_docx=reference_docx, trust=trust))


def reproduce(
    folder: options.Folder,
    data: Annotated[str | None, Option(metavar="FILE", help="The table, if it is not where it was.")] = None,
    join: Annotated[list[str] | None, Option(metavar="FILE", help="Each joined source in turn, likewise.")] = None,
    connection: Annotated[
        str | None, Option(metavar="VARIABLE", help="Run the recorded queries on the database whose URL this holds.")
    ] = None,
    allow_pickle: options.AllowPickle = False,
    trust: options.Trust = None,
) -> None:
    """Refit from the recorded config, and say what differs."""
    from ..api.reproduce import reproduce

    with progress() as shown:
        result = reproduce(
            folder,
            data=data,
            joins=join or (),
            connection=connection,
            allow_pickle=allow_pickle,
            trust=trust,
            progress=shown,
        )
    say(*(f"Differs: {each}" for each in result.differences))
    for gap in result.gaps:
        scores = "" if gap.score is None else f"scores differ by at most {gap.score:.1e}, "
        say(f"  {gap.model}: {scores}average precision by {gap.average_precision:+.4f}, ROC AUC by {gap.roc_auc:+.4f}")
    say(f"Reproduced, to within {result.tolerance}." if result.ok else f"NOT reproduced to within {result.tolerance}:")
    say(*(f"  {fault}" for fault in result.faults))
    raise Exit(0 if result.ok else 1)


def diff(
    old: Annotated[Path, Argument(metavar="OLD")],
    new: Annotated[Path, Argument(metavar="NEW")],
    json: options.Json = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write diff.html and diff.pdf here.")] = None,
    trust: options.Trust = None,
) -> None:
    """What changed between two dossiers, and whether it needs review again."""
    from ..api.diff import diff

    result = diff(old, new, out=out, trust=trust)
    if json:
        say_json(result)
    else:
        say(*result.lines())
    raise Exit(int(result.needs_review))


def attach(
    folder: options.Folder,
    ticket: Annotated[str, Argument(metavar="TICKET_URL")],
    dry_run: Annotated[bool, Option("--dry-run", help="Log in and look, but add nothing.")] = False,
    tracker: Annotated[
        str | None, Option(help="jira-cloud, jira-dc, servicenow or gitea, if the address does not say.")
    ] = None,
    trust: options.Trust = None,
) -> None:
    """Put the pack, the shareable zip and a summary on a ticket."""
    from ..api.attach import attach

    result = attach(folder, ticket, dry_run=dry_run, tracker=tracker, trust=trust)
    say(*(f"Already there: {name}" for name in result.present))
    say(*(f"{'Would add' if dry_run else 'Added and read back'}: {name}" for name in result.added))
    say(*(f"  {line}" for line in result.summary if dry_run))


def bundle(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="FILE", help="The zip to write.")],
    trust: options.Trust = None,
) -> None:
    """Write the zip of shareable files, for any other tracker."""
    from ..api.bundle import bundle

    say(bundle(folder, out, trust=trust))


def cover(
    folder: options.Folder, out: options.OutFolder, to: options.Formats = "pdf", trust: options.Trust = None
) -> None:
    """Write the decision on one sheet, and the whole pack as one PDF."""
    from ..api.cover import cover

    say(*cover(folder, out, to=to, trust=trust))


COMMANDS = (verify, render, reproduce, diff, attach, bundle, cover)
