"""What needs the whole source at once: the annexes' letters, links between parts, and each term's first use.

The report's template marks where each part starts. Users' text is escaped, so it can be no mark.
"""

import re
from collections.abc import Callable
from string import ascii_uppercase

from markupsafe import Markup

from .glossary import TERMS
from .markdown import inert

_MARK = re.compile(r"<!-- (part|annex): ([\w-]+) -->")
_HEADING = re.compile(r"(?m)^# (.*?)(?: \{(.*)\})?$")
_LEAD = re.compile(r"(?s)::: \{\.lead\}\n.*?\n:::\n")
_LINK = re.compile(r"<!-- see: ([\w-]*) (.*?) ?-->")
_NOT_PROSE = re.compile(r"`[^`]*`|\{[^}]*\}|<!--.*?-->|\\")


def see(part: str) -> Markup:
    """A link to a part, if the report has it."""
    return Markup(f"<!-- see: {part} -->")


def linked(text: str, part: str) -> Markup:
    """Text that leads to a part, if the report has it."""
    return Markup(f"<!-- see: {part} {inert(text)} -->")


def finish(source: str, words: Callable[[str], str]) -> str:
    """`words` puts a term's meaning in the words of the model's kind."""
    opening, *pieces = _MARK.split(source)
    titles, unexplained, letters, parts = {}, list(TERMS), iter(ascii_uppercase), [opening]
    for kind, name, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):

        def heading(found: re.Match[str], name: str = name, annex: bool = kind == "annex") -> str:
            title = f"Annex {next(letters, 'Z')}. {found[1]}" if annex else found[1]
            attributes = [*([] if name in titles else [f"#part-{name}"]), *([".unnumbered"] if annex else []), found[2]]
            titles.setdefault(name, title)
            return f"# {title} {{{' '.join(filter(None, attributes))}}}".removesuffix(" {}")

        text = _HEADING.sub(heading, text)
        prose = _NOT_PROSE.sub("", text)
        if (used := [term for term in unexplained if term.is_in(prose)]) and (
            place := _LEAD.search(text) or _HEADING.search(text)
        ):
            unexplained = [term for term in unexplained if term not in used]
            note = " ".join(f"**{inert(term.name)}:** {inert(words(term.meaning))}." for term in used)
            text = f"{text[: place.end()]}\n\n::: {{.note}}\n{note}\n:::\n{text[place.end() :]}"
        parts.append(text)

    def link(found: re.Match[str]) -> str:
        part, text = found.groups()
        if part not in titles:
            return text
        return f"[{text}](#part-{part})" if text else f"See [{titles[part]}](#part-{part})."

    return _LINK.sub(link, "".join(parts))
