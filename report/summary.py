"""A run in a few lines, for the terminal and for a notebook."""

from html import escape

from ..core.text import visible
from ..evidence.record import Record
from . import beside_verdict, wording
from .register import tally

SHOWN_FINDINGS = 5


def summary_lines(record: Record) -> list[str]:
    """Lines that belong under the one before are indented."""
    lines = [*wording.banners(record), f"Gates: {wording.gates(record)}"]
    for finding in record.findings[:SHOWN_FINDINGS]:
        lines.append(f"  {wording.finding(finding)}")
        if record.blocked:
            lines.append(f"    {finding.evidence}. {finding.remedy}")
    if len(record.findings) > SHOWN_FINDINGS:
        lines.append(f"  and {len(record.findings) - SHOWN_FINDINGS} more")
    if own := [each for each in record.carried.entries if each.origin != "tool"]:
        lines.append(f"Carried from the previous version: {tally(own)}")
    lines += [f"  Note: {each.text}" for each in record.shortcomings if each.id == "idle-waivers"]
    if previous := record.previous:
        lines.append(f"Against {previous.label}: {wording.review_sentence(previous.changes)}")
    return [*lines, *wording.verdict(record)[: 1 if record.blocked else 2], *beside_verdict.lines(record)]


def as_html(title: str, lines: list[str]) -> str:
    """The classes keep a notebook from reading users' text as formulas."""
    body = "".join(
        f'<div style="margin: 0.3em 0 0 {len(line) - len(line.lstrip())}ch">{escape(visible(line))}</div>'
        for line in lines
    )
    return f'<div class="tex2jax_ignore mathjax_ignore"><strong>{escape(visible(title))}</strong>{body}</div>'
