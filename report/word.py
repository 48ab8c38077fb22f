"""The DOCX's default look. In pandoc's own 12-point tables, figures break across lines."""

import io
import re
import zipfile

FONT = b'<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" />'
# Sizes are in half points. Table cells have the style Compact.
CHANGES = (
    (rb"<w:rFonts [^>]*Theme[^>]*>", FONT),
    (rb'(?s)(<w:docDefaults>.*?<w:sz w:val=")24', rb"\g<1>20"),
    (rb'(?s)(w:styleId="Compact".*?)(</w:style>)', rb'\1<w:rPr><w:sz w:val="16" /></w:rPr>\2'),
)


def in_house_style(docx: bytes) -> bytes:
    styled = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(docx)) as source, zipfile.ZipFile(styled, "w") as target:
        for member in source.infolist():
            content = source.read(member)
            for pattern, replacement in CHANGES if member.filename == "word/styles.xml" else ():
                content = re.sub(pattern, replacement, content)
            target.writestr(member, content)
    return styled.getvalue()
