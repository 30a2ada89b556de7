"""Chooses a file's loader, by its content where that can tell. Its name must not say otherwise."""

import re
import zipfile
from contextlib import suppress
from importlib import import_module

from paravent.connectors.sources.limits import MAX_STREAMED_BYTES
from paravent.connectors.sources.loader import NothingToRead, SourceLoader
from paravent.connectors.sources.office.archive import OLD_OFFICE, OLE_SIGNATURE, list_archive
from paravent.connectors.sources.source import ENCRYPTED, Source, damage_reported
from paravent.connectors.sources.tables.rows import Columns, RowLoader
from paravent.errors import InputError

# Each format's loader, imported when it is needed, and its suffixes.
_FORMATS = {
    "text": ("text.plain.TextLoader", ".txt .md .markdown .text"),
    "PDF": ("pdf.reader.PdfLoader", ".pdf"),
    "an image": ("pdf.image.ImageLoader", ".png .jpg .jpeg .tif .tiff .bmp .gif .webp"),
    "DOCX": ("office.docx.DocxLoader", ".docx .docm .dotx"),
    "XLSX": ("tables.rows.TableLoader", ".xlsx .xlsm"),
    "ODT": ("office.odt.OdtLoader", ".odt .ott"),
    "ODS": ("tables.rows.TableLoader", ".ods"),
    "XLS": ("tables.rows.TableLoader", ".xls"),
    "an Outlook message": ("text.outlook.OutlookLoader", ".msg"),
    "a web archive": ("text.mail.WebArchiveLoader", ".mht .mhtml"),
    "ZIP": ("attachments.ZipLoader", ".zip"),
    "RTF": ("office.rtf.RtfLoader", ".rtf"),
    "HTML": ("text.html.HtmlLoader", ".html .htm .xhtml"),
    "e-mail": ("text.mail.MailLoader", ".eml"),
    "a mailbox": ("text.mail.MailboxLoader", ".mbox .mbx"),
    "CDA": ("health.cda.CdaLoader", ".cda"),
    "HL7 v2": ("health.hl7.Hl7Loader", ".hl7 .er7"),
    "FHIR": ("health.fhir.FhirLoader", ""),
    "XML": ("text.plain.XmlLoader", ".xml"),
    "JSON": ("text.plain.JsonLoader", ".json"),
    "CSV": ("tables.rows.TableLoader", ".csv .tsv"),
    "JSON Lines": ("tables.rows.JsonLinesLoader", ".jsonl .ndjson"),
    "subtitles": ("text.transcript.SubtitleLoader", ".vtt .srt"),
}
_BY_SUFFIX = {suffix: name for name, (_, suffixes) in _FORMATS.items() for suffix in suffixes.split()}
_BINARY = {
    "PDF": rb"\s*%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|BM....\0\0\0\0|RIFF....WEBP",
    "ZIP": rb"PK\x03\x04",
    "RTF": rb"\s*\{\\rtf",
}
_TEXTUAL = {
    "HL7 v2": r"(?:MSH|FHS|BHS)\W\^",
    "CDA": r"<.*<(?:\w+:)?ClinicalDocument\b|<(?:\w+:)?ClinicalDocument\b",
    "FHIR": r'[{\[].*"resourceType"\s*:|<.*xmlns="http://hl7.org/fhir"',
    "HTML": r"(?i:<!doctype html|<html)",
    "subtitles": r"WEBVTT|1\s+\d\d:\d\d:\d\d,\d+ -->",
    "a mailbox": r"From \S+ [^\n]*\d{4}[^\n]*\n[\w-]+:",
    "e-mail": r"(?=[\w-]+: )(?i:(?:[^\n]{2,}\n)*?MIME-Version:)",
}
_SIGNED = ("PDF", "an image", "DOCX", "XLSX", "ODT", "ODS", "ZIP", "RTF")
_OPEN_DOCUMENT = {b"text": "ODT", b"text-template": "ODT", b"spreadsheet": "ODS"}
_SLIDES = "Slides are not read. Save them as PDF."


def loader_for(source: Source, columns: Columns | None = None) -> SourceLoader:
    module, _, name = _FORMATS[_format(source)][0].rpartition(".")
    loader = getattr(import_module(f"{__package__}.{module}"), name)
    opened: SourceLoader = loader(source, columns) if issubclass(loader, RowLoader) else loader(source)
    return opened


def _format(source: Source) -> str:
    with source.open(MAX_STREAMED_BYTES) as stream:
        opening = stream.read(2**16)
    named = _BY_SUFFIX.get(source.suffix)
    found = next((name for name, mark in _BINARY.items() if re.match(mark, opening, re.DOTALL)), None)
    if opening.startswith(OLE_SIGNATURE):
        found = _compound_format(source, named)
    elif found == "ZIP":
        found = _packaged_format(source)
    elif named in ("XLS", "an Outlook message"):
        named = None  # Programs give these names to HTML, to text and to e-mail.
    if named and found != named and (found or named in _SIGNED) and not (found and source.depth):
        content = f"its content is {found}" if found else "its content is not"
        raise InputError(
            f"Its name says {named}, but {content}. Rename it, or export it again.", code="wrong_extension"
        )
    if found or named in ("CSV", "e-mail", "a mailbox", "HTML", "a web archive"):
        return found or named or ""
    # The marks are ASCII, which this finds in every encoding that is read.
    plain = opening.replace(b"\0", b"").decode("ascii", errors="ignore").lstrip()
    found = next((name for name, mark in _TEXTUAL.items() if re.match(mark, plain, re.DOTALL)), None)
    if not (found or named) and b"\0" in opening and not opening.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise NothingToRead(
            "It is binary, and of no format that is read. Export it as PDF or text.",
            code="unsupported_format",
        )
    return found or named or "text"


def _packaged_format(source: Source) -> str:
    with (
        source.open() as stream,
        damage_reported("a whole DOCX, XLSX or ZIP"),
        list_archive(stream) as archive,
    ):
        names = archive.namelist()
        declared, manifest = (_opening(archive, name) for name in ("mimetype", "META-INF/manifest.xml"))
    folders = {name.partition("/")[0] for name in names}
    if "[Content_Types].xml" in folders and folders & {"word", "xl"}:
        return "DOCX" if "word" in folders else "XLSX"
    kind = declared.strip().removeprefix(b"application/vnd.oasis.opendocument.")
    if kind in _OPEN_DOCUMENT:
        if b"encryption-data" in manifest:
            raise InputError(ENCRYPTED, code="file_encrypted")
        return _OPEN_DOCUMENT[kind]
    if {"ppt", "[Content_Types].xml"} <= folders or kind == b"presentation":
        raise InputError(_SLIDES, code="unsupported_format")
    if folders & {"[Content_Types].xml", "mimetype"}:
        raise InputError(
            "This office format is not read. Save it as DOCX, XLSX or PDF.", code="unsupported_format"
        )
    return "ZIP"


def _opening(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        return b""
    with archive.open(name) as member:
        return member.read(2**16)


def _compound_format(source: Source, named: str | None) -> str:
    """Tells apart the files that come in the container of the old Office formats."""
    from olefile import OleFileIO

    streams: set[str] = set()
    with source.open() as stream, suppress(InputError), damage_reported(""), OleFileIO(stream) as container:
        streams = {entry.name.lower() for entry in container.root.kids}
    if "__properties_version1.0" in streams:
        return "an Outlook message"
    if streams & {"workbook", "book"}:
        return "XLS"
    if "encryptedpackage" in streams:
        raise InputError(ENCRYPTED, code="file_encrypted")
    if not streams and named in ("XLS", "an Outlook message"):
        raise InputError(
            f"The file is truncated, damaged or not {named}. Export it again.", code="file_damaged"
        )
    if "powerpoint document" in streams:
        raise InputError(_SLIDES, code="unsupported_format")
    advice = (
        "The old Word format (DOC) is not read. Save it as DOCX or PDF."
        if "worddocument" in streams
        else OLD_OFFICE
    )
    raise InputError(advice, code="file_encrypted" if named in ("DOCX", "XLSX") else "unsupported_format")
