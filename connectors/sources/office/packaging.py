"""Packages the DOCX and XLSX files that are written, with no date, author or application."""

import re
import zipfile
from collections.abc import Iterable, Mapping

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"


def content_types(parts: Mapping[str, str]) -> str:
    overrides = "".join(
        f'<Override PartName="/{path}" ContentType="{kind}"/>' for path, kind in parts.items()
    )
    return (
        f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>'
    )


def relationships(links: Iterable[tuple[str, str, str]]) -> str:
    """Writes a part's list of links, each given as (id, kind, target)."""
    listed = "".join(
        f'<Relationship Id="{name}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for name, kind, target in links
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def add_parts(archive: zipfile.ZipFile, parts: Mapping[str, str]) -> None:
    for path, content in parts.items():
        with archive.open(path, "w") as part:
            part.write(f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{content}'.encode())


def xml_safe(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
