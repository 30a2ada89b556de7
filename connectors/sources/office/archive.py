"""Opens the ZIP container of office files, and checks it before anything is unpacked."""

import zipfile
from typing import BinaryIO

from paravent.connectors.sources.limits import MAX_ARCHIVE_MEMBERS, MAX_UNPACKED_BYTES, MAX_XML_BYTES
from paravent.connectors.sources.markup import Element, parse_part
from paravent.connectors.sources.source import ENCRYPTED, ENTITIES
from paravent.errors import InputError

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
OLD_OFFICE = "The file is encrypted, or in an old Office format. Save it as DOCX or XLSX, with no password."
_DOCTYPES = ["<!DOCTYPE".encode(encoding) for encoding in ("utf-8", "utf-16-le")]


def open_archive(stream: BinaryIO) -> zipfile.ZipFile:
    """Opens an archive that is within the limits, and whose XML is safe to give to any parser."""
    archive = list_archive(stream)
    for member in archive.infolist():
        if member.filename.endswith((".xml", ".rels")):
            with archive.open(member) as part:
                opening = part.read(4096)
            if any(doctype in opening for doctype in _DOCTYPES):
                raise InputError(ENTITIES, code="unsupported_format")
    return archive


def list_archive(stream: BinaryIO) -> zipfile.ZipFile:
    """Opens an archive that is within the limits, and looks at no member.

    `zipfile` never gives more of a member than its declared size, so those sizes are a true bound."""
    if stream.read(4) == OLE_SIGNATURE:
        raise InputError(OLD_OFFICE, code="file_encrypted")
    archive = zipfile.ZipFile(stream)
    members = archive.infolist()
    if len(members) > MAX_ARCHIVE_MEMBERS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MiB "
            f"or {MAX_ARCHIVE_MEMBERS:,} parts. Split it.",
            code="file_too_large",
        )
    if any(member.flag_bits & 1 for member in members):
        raise InputError(ENCRYPTED, code="file_encrypted")
    return archive


def read_xml(archive: zipfile.ZipFile, names: list[str]) -> dict[str, Element]:
    if sum(archive.getinfo(name).file_size for name in names) > MAX_XML_BYTES:
        raise InputError(
            f"Its text unpacks to more than the limit of {MAX_XML_BYTES // 2**20} MiB. Split it.",
            code="file_too_large",
        )
    return {name: parse_part(archive.read(name)) for name in names}
