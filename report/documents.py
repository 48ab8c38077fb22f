"""Jinja2 writes a Quarto source from a record, and Quarto renders it in a temporary folder."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from ..core import periods, text
from ..core.config import Config
from ..core.errors import InputError, OutsideError
from ..core.files import PACKAGE, write_whole
from ..evidence.record import AnyRecord, Record
from ..evidence.writing import require_outside
from . import beside_verdict, charts, figures, implementation, markdown, monitoring, wording
from .own_sections import own_sections
from .quarto import Quarto, find_quarto

TEMPLATES = PACKAGE / "templates"
FORMATS = {"html": "html", "pdf": "typst", "docx": "docx"}
STYLING = ("page.html", "page.css", "page.typ", "page.lua")

OWN_TEMPLATES = {"implementation-test": "implementation", "monitoring": "monitoring"}
"""For the report of a record that is no validation's."""


@dataclass(frozen=True)
class Theme:
    """A team's own templates, logo and reference DOCX. They come from the caller, never from a dossier."""

    templates: Path | None = None
    logo: Path | None = None
    reference_docx: Path | None = None

    @classmethod
    def of(cls, config: Config) -> Theme:
        return cls(**{key: config.locate(path) for key, path in config.report.model_dump(exclude_none=True).items()})

    def __post_init__(self) -> None:
        if self.templates and not self.templates.is_dir():
            raise InputError(f"The templates folder {self.templates} does not exist.")
        for file, suffixes in ((self.logo, (".png", ".jpg", ".jpeg", ".svg")), (self.reference_docx, (".docx",))):
            if file and not (file.is_file() and file.suffix.lower() in suffixes):
                raise InputError(f"{file} does not exist, or is not a {' or '.join(suffixes)} file.")

    @property
    def folders(self) -> list[Path]:
        return [*([self.templates] if self.templates else []), TEMPLATES]


def make_documents(
    name: str, record: AnyRecord, values: Mapping[str, Any], formats: Sequence[str], theme: Theme, quarto: Quarto
) -> dict[str, bytes]:
    """`<name>.<format>` for each format, from the template `<name>.qmd.j2`."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        source.mkdir()

        def draw(figure: str, *arguments: object) -> str:
            stem, kinds = f"figure-{exhibits.figures}", {"png" if each == "docx" else "svg" for each in formats}
            figures.draw(record, figure, arguments, [source / f"{stem}.{kind}" for kind in kinds])
            return stem

        exhibits = markdown.Exhibits(draw)
        logo = theme.logo and Path(shutil.copyfile(theme.logo, source / f"logo{theme.logo.suffix.lower()}")).name
        given = {
            "r": record,
            "logo": logo,
            "table": exhibits.table,
            "figure": exhibits.figure,
            "leading_models": figures.leading_models,
            "own_sections": own_sections(record) if isinstance(record, Record) else [],
        }
        template = name if isinstance(record, Record) else OWN_TEMPLATES[record.kind]
        (source / f"{name}.qmd").write_text(_fill(f"{template}.qmd.j2", theme, {**given, **values}), "utf-8")
        for file in STYLING:
            shutil.copyfile(next(folder / file for folder in theme.folders if (folder / file).exists()), source / file)
        shutil.copyfile(theme.reference_docx or TEMPLATES / "reference.docx", source / "reference.docx")
        settings = (PACKAGE / "_quarto.yml").read_text() + "reference-doc: reference.docx\n"
        (source / "_quarto.yml").write_text(settings)

        def render_one(kind: str) -> bytes:
            folder = Path(shutil.copytree(source, Path(scratch, kind)))  # two Quartos cannot share a project
            quarto.render(
                folder, f"{name}.qmd", FORMATS[kind], epoch=int(record.run.started.timestamp()), fonts=[charts.FONTS]
            )
            if not (folder / f"{name}.{kind}").exists():
                raise OutsideError(f"Quarto ({quarto.program}) ended without writing {name}.{kind}.")
            return (folder / f"{name}.{kind}").read_bytes()

        with ThreadPoolExecutor(len(formats)) as pool:
            return {
                f"{name}.{kind}": content for kind, content in zip(formats, pool.map(render_one, formats), strict=True)
            }


def _fill(template: str, theme: Theme, values: Mapping[str, Any]) -> str:
    sources = {each.template: each.source for each in values["own_sections"] if each.source}
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(theme.folders), jinja2.DictLoader(sources)]),
        autoescape=True,
        finalize=markdown.inert,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    helpers = {
        name: getattr(text, name)
        for name in ("count", "counted", "duration", "fixed", "interval", "listed", "percent", "plural", "significant")
    }
    environment.globals.update(
        helpers,
        say=wording,
        beside=beside_verdict,
        test=implementation,
        watch=monitoring,
        period=periods.period,
        moment=periods.moment,
        row=markdown.row,
        strong=markdown.strong,
    )
    environment.globals.update(with_code=markdown.with_code, with_tag=markdown.with_tag)
    environment.filters.update(cell=markdown.cell, align=lambda value: "l" if isinstance(value, str) else "r")
    try:
        return environment.get_template(template).render(values)
    except jinja2.TemplateError as error:
        place = f"{error.filename}, line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else template
        raise InputError(
            f"The template {place} is at fault: {error}. Compare it with the one in {TEMPLATES}."
        ) from error


def report_documents(
    record: AnyRecord, digest: str, formats: Sequence[str], theme: Theme, quarto: Quarto
) -> dict[str, bytes]:
    return make_documents("report", record, {"digest": digest}, formats, theme, quarto)


def write_documents(
    name: str, record: AnyRecord, values: Mapping[str, Any], to: Sequence[str] | str, out: Path, theme: Theme
) -> list[Path]:
    formats = list(dict.fromkeys(each.strip().lower() for each in (to.split(",") if isinstance(to, str) else to)))
    if not formats or set(formats) - set(FORMATS):
        raise InputError(f"--to {','.join(formats)}: choose from {', '.join(FORMATS)}.")
    require_outside(out)
    for path in (out / f"{name}.{kind}" for kind in formats if (out / f"{name}.{kind}").exists()):
        raise InputError(f"{path} already exists, and is never overwritten. Choose another --out.")
    documents = make_documents(name, record, values, formats, theme, find_quarto())
    for file, content in documents.items():
        write_whole(out / file, content)
    return [out / file for file in documents]
