"""The inventory for the terminal, as JSON, as a workbook and as a page."""

import base64
import hashlib
import io
import json
import os
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from pathlib import Path
from urllib.parse import quote

from ..core.files import PACKAGE
from ..core.text import counted, upper_first, visible
from ..evidence.record.inventory import Attention, ModelRow
from ..validation.inventory.attention import HORIZON_DAYS

HEADINGS = {"state": "Status", "tier": "Risk rating (tier)", "deployed": "Deployment date"}
LONGEST_CELL = 32_767
GOOD, NEUTRAL = ("approved", "green"), ("unsubmitted", "submitted", "recommended", "retired")


def needing_attention(rows: Sequence[ModelRow]) -> list[tuple[ModelRow, Attention]]:
    """What is wrong now, then what has a date, then the rest."""
    pairs = [(row, each) for row in rows for each in row.attention]
    return sorted(
        pairs, key=lambda pair: (not pair[1].urgent, pair[1].due or (date.min if pair[1].urgent else date.max))
    )


def monitored(row: ModelRow) -> str:
    age = "" if row.monitoring_age_days is None else f", {counted(row.monitoring_age_days, 'day')} old"
    return f"{row.monitoring}{age}" if row.monitoring else "–"


def pending(row: ModelRow) -> str:
    return f"{row.pending_version or 'no version'} ({row.pending_state})" if row.pending_state else "–"


def lines(rows: Sequence[ModelRow]) -> Iterator[str]:
    if not rows:
        yield "No dossier was found that had been run by that day."
        return
    table = [["Model", "Version", "Status", "Until", "Pending", "Open", "Overdue", "Monitoring"]]
    for row in rows:
        cells = (row.model, row.version or "–", row.state, row.approved_until or "–", pending(row))
        counts = (row.open_findings, row.overdue_findings) if row.open_findings is not None else ("–", "–")
        table.append([*map(visible, (*cells, *counts, monitored(row)))])
    widths = [min(max(map(len, column)), 40) for column in zip(*table, strict=True)]
    yield from ("  ".join(map(str.ljust, cells, widths, strict=True)).rstrip() for cells in table)
    if items := needing_attention(rows):
        yield from ("", f"Needs attention, now (!) or within {HORIZON_DAYS} days:")
    for row, each in items:
        yield visible(f"{'!' if each.urgent else '-'} {row.model}: {each.text}{f' ({each.due})' if each.due else ''}")


def as_json(rows: Sequence[ModelRow]) -> str:
    return json.dumps([each.model_dump(mode="json") for each in rows], indent=1)


def heading(field: str) -> str:
    return HEADINGS.get(field) or upper_first(field.replace("_", " "))


def workbook(rows: Sequence[ModelRow]) -> bytes:
    """Text is always written as text, so none of it can be a formula or a link."""
    import xlsxwriter

    fields = [name for name in ModelRow.model_fields if name != "attention"]
    items = [
        [row.model, "now" if each.urgent else "coming", each.due, each.text] for row, each in needing_attention(rows)
    ]
    sheets = {
        "Models": [list(map(heading, fields)), *([getattr(row, name) for name in fields] for row in rows)],
        "Needs attention": [["Model", "When", "Date", "What"], *items],
    }
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd"})
        text = book.add_format({"num_format": "@", "quote_prefix": True})  # even once someone edits the cell
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for at, cells in enumerate(table):
                for column, value in enumerate(cells):
                    if isinstance(value, date):
                        sheet.write_datetime(at, column, datetime.combine(value, time()), day)
                    elif isinstance(value, int):
                        sheet.write_number(at, column, value)
                    elif value:
                        shown = visible("; ".join(value) if isinstance(value, list) else value)
                        sheet.write_string(at, column, shown[:LONGEST_CELL], text if at else bold)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(table) - 1, len(table[0]) - 1)
            sheet.autofit(400)
    return content.getvalue()


def page(rows: Sequence[ModelRow], today: date, folder: Path) -> bytes:
    """One file that makes no request. Its links are relative to `folder`."""
    import jinja2

    def link(dossier: str) -> str:
        target = Path(dossier, "report.html") if Path(dossier).is_dir() else Path(dossier)
        if target.resolve().anchor != folder.resolve().anchor:  # on another drive
            return target.resolve().as_uri()
        return quote(os.fsencode(Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()))

    templates = PACKAGE / "templates"
    script = (templates / "inventory.js").read_text("utf-8")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        finalize=lambda value: value if hasattr(value, "__html__") else "" if value is None else visible(value),
        undefined=jinja2.StrictUndefined,
    )
    helpers = {each.__name__: each for each in (counted, heading, link, monitored, pending)}
    values = {"rows": rows, "items": needing_attention(rows), "today": today, "horizon": HORIZON_DAYS, "script": script}
    values |= {
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "good": GOOD,
        "neutral": NEUTRAL,
    }
    return environment.get_template("inventory.html.j2").render(values | helpers).encode()
