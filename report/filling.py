"""Filling a template. Every value is escaped as it is written."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from ..core import periods, text
from ..core.errors import InputError
from ..validation import descriptions
from . import (
    beside_verdict,
    guidance,
    implementation,
    markdown,
    monitoring,
    page_one,
    register,
    structure,
    topics,
    wording,
)
from .confusion import confusion

_FUNCTIONS = (
    *(text.count, text.counted, text.duration, text.fixed, text.interval, text.listed, text.percent, text.plural),
    *(text.significant, text.number, text.lower_first, text.upper_first, periods.period, periods.moment),
    *(markdown.row, markdown.strong, markdown.with_code, markdown.with_tag, markdown.prose, markdown.marked),
    *(wording.leading_models, structure.see, structure.linked, topics.part_of, confusion, descriptions.score_range),
)
_MODULES = {
    "say": wording,
    "beside": beside_verdict,
    "plain": page_one,
    "test": implementation,
    "watch": monitoring,
    "register": register,
    "guidance": guidance,
}


def fill(template: str, folders: Sequence[Path], values: Mapping[str, Any]) -> str:
    """A template in an earlier folder replaces one of the same name in a later. The last folder is ours."""
    sources = {each.template: each.source for each in values["own_sections"] if each.source}
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(folders), jinja2.DictLoader(sources)]),
        autoescape=True,
        finalize=markdown.inert,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.globals.update({each.__name__: each for each in _FUNCTIONS}, **_MODULES)
    environment.globals.update(w=values["r"].model.words)
    environment.filters.update(
        cell=markdown.cell, number=text.number, align=lambda value: "l" if isinstance(value, str) else "r"
    )
    try:
        return structure.finish(environment.get_template(template).render(values), values["r"].model.words)
    except jinja2.TemplateError as error:
        place = f"{error.filename}, line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else template
        raise InputError(
            f"The template {place} is at fault: {error}. Compare it with the one in {folders[-1]}."
        ) from error
