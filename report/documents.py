"""Jinja2 writes a Quarto source from a record, and Quarto renders it in a temporary folder."""

import itertools
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.config import Config
from ..core.errors import InputError, OutsideError
from ..core.files import PACKAGE, write_whole
from ..evidence.record import AnyRecord, Record
from ..evidence.writing import require_new, require_outside
from . import figures, markdown
from .figures.charts import FONTS
from .filling import fill
from .own_sections import own_sections
from .pdf import packed
from .quarto import Quarto, find_quarto

TEMPLATES = PACKAGE / "templates"
FORMATS = {"html": "html", "pdf": "typst", "docx": "docx"}
PROJECT = "quarto"
PROJECT_FONTS = ("STIXGeneral.ttf", "LICENSE_STIX", "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "LICENSE_DEJAVU")
STYLING = ("page.html", "page.css", "page.typ", "page.lua", "status.css", "status.typ", "status.lua")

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
        return cls(
            **{
                key: config.locate(path)
                for key, path in config.report.model_dump(exclude_none=True, exclude={"guidance"}).items()
            }
        )

    def __post_init__(self) -> None:
        if self.templates and not self.templates.is_dir():
            raise InputError(f"The templates folder {self.templates} does not exist.")
        for file, suffixes in ((self.logo, (".png", ".jpg", ".jpeg", ".svg")), (self.reference_docx, (".docx",))):
            if file and not (file.is_file() and file.suffix.lower() in suffixes):
                raise InputError(f"{file} does not exist, or is not a {' or '.join(suffixes)} file.")

    @property
    def folders(self) -> list[Path]:
        return [*([self.templates] if self.templates else []), TEMPLATES]


def write_project(
    folder: Path, name: str, record: AnyRecord, values: Mapping[str, Any], formats: Sequence[str], theme: Theme
) -> None:
    """All that Quarto needs to render `<name>.qmd`, which comes from the template `<name>.qmd.j2`."""

    def draw(figure: str, *arguments: object) -> str:
        stem, kinds = f"figure-{next(numbers)}", {"png" if each == "docx" else "svg" for each in formats}
        figures.draw(record, figure, arguments, [folder / f"{stem}.{kind}" for kind in kinds])
        return stem

    exhibits, numbers = markdown.Exhibits(draw), itertools.count(1)
    logo = theme.logo and Path(shutil.copyfile(theme.logo, folder / f"logo{theme.logo.suffix.lower()}")).name
    given = {
        "r": record,
        "logo": logo,
        "table": exhibits.table,
        "figure": exhibits.figure,
        "own_sections": own_sections(record) if isinstance(record, Record) else [],
        "working_copy": False,
    }
    template = name if isinstance(record, Record) else OWN_TEMPLATES[record.kind]
    (folder / f"{name}.qmd").write_text(fill(f"{template}.qmd.j2", theme.folders, {**given, **values}), "utf-8")
    for file in STYLING:
        shutil.copyfile(next(each / file for each in theme.folders if (each / file).exists()), folder / file)
    shutil.copyfile(theme.reference_docx or TEMPLATES / "reference.docx", folder / "reference.docx")
    shutil.copyfile(PACKAGE / "_quarto.yml", folder / "_quarto.yml")


def make_documents(
    name: str, record: AnyRecord, values: Mapping[str, Any], formats: Sequence[str], theme: Theme, quarto: Quarto
) -> dict[str, bytes]:
    """`<name>.<format>` for each format."""
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch, "source")).mkdir()
        write_project(source, name, record, values, formats, theme)

        def render_one(kind: str) -> bytes:
            folder = Path(shutil.copytree(source, Path(scratch, kind)))  # two Quartos cannot share a project
            quarto.render(
                folder, f"{name}.qmd", FORMATS[kind], epoch=int(record.run.started.timestamp()), fonts=[FONTS]
            )
            if not (folder / f"{name}.{kind}").exists():
                raise OutsideError(f"Quarto ({quarto.program}) ended without writing {name}.{kind}.")
            content = (folder / f"{name}.{kind}").read_bytes()
            return packed(content) if kind == "pdf" else content

        with ThreadPoolExecutor(len(formats)) as pool:
            return {
                f"{name}.{kind}": content for kind, content in zip(formats, pool.map(render_one, formats), strict=True)
            }


def report_documents(
    record: AnyRecord, digest: str, formats: Sequence[str], theme: Theme, quarto: Quarto
) -> dict[str, bytes]:
    return make_documents("report", record, {"digest": digest}, formats, theme, quarto)


def write_documents(
    name: str, record: AnyRecord, values: Mapping[str, Any], to: Sequence[str] | str, out: Path, theme: Theme
) -> list[Path]:
    asked = list(dict.fromkeys(each.strip().lower() for each in (to.split(",") if isinstance(to, str) else to)))
    if not asked or set(asked) - {*FORMATS, PROJECT}:
        raise InputError(f"--to {','.join(asked)}: choose from {', '.join([*FORMATS, PROJECT])}.")
    require_outside(out)
    if PROJECT in asked:
        if len(asked) > 1:
            raise InputError(f"--to {PROJECT} writes a project that makes the other formats. Ask for it alone.")
        files = _project(name, record, values, theme)
        require_new(out, [*files, *(f"{name}.{kind}" for kind in FORMATS)])
    else:
        require_new(out, [f"{name}.{kind}" for kind in asked])
        files = make_documents(name, record, values, asked, theme, find_quarto())
    for file, content in files.items():
        write_whole(out / file, content)
    return [out / file for file in files if PROJECT not in asked or file in (f"{name}.qmd", "_quarto.yml")]


def _project(name: str, record: AnyRecord, values: Mapping[str, Any], theme: Theme) -> dict[str, bytes]:
    """A working copy that plain `quarto render` builds on any machine, so it takes its fonts along."""
    with tempfile.TemporaryDirectory() as scratch:
        write_project(Path(scratch), name, record, {**values, "working_copy": True}, list(FORMATS), theme)
        files = {path.name: path.read_bytes() for path in sorted(Path(scratch).iterdir())}
    files["_quarto.yml"] += f"font-paths: fonts\nproject: {{render: [{name}.qmd]}}\n".encode()
    return files | {f"fonts/{font}": (FONTS / font).read_bytes() for font in PROJECT_FONTS}
