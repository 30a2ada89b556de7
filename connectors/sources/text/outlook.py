"""Reads an Outlook message (MSG): its people, its body and its attachments, which may be messages."""

from collections.abc import Iterator
from pathlib import PurePath
from zoneinfo import ZoneInfo

import compressed_rtf
from olefile import DEFECT_INCORRECT, OleFileIO
from oxmsg import Message
from oxmsg.attachment import Attachment
from oxmsg.storage import Storage, Stream

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments, PastLimit
from paravent.connectors.sources.encoded import with_encoded_read
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.limits import MAX_ATTACHMENT_DEPTH, MAX_UNPACKED_BYTES, MAX_XML_BYTES
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.office.rtf_parser import RtfParser
from paravent.connectors.sources.text.html import page_notes, pasted_pictures
from paravent.connectors.sources.text.html_page import HtmlPage
from paravent.connectors.sources.text.mail import ENCRYPTED_MESSAGE, write_body
from paravent.errors import InputError

# The numbers of MAPI properties.
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP, _ON_BEHALF_OF = 0x0C1A, 0x0C1F, 0x5D01, 0x0042
_RECIPIENT_TYPE, _RTF_BODY, _DELIVERED, _SHORT_FILE_NAME = 0x0C15, 0x1009, 0x0E06, 0x3704
_RECIPIENTS = {2: "Cc", 3: "Cci"}
_INNER_MESSAGE, _PROPERTIES = "__substg1.0_3701000D", "__properties_version1.0"


class OutlookLoader(SourceLoader):
    kind = "an Outlook message"

    def _parts(self) -> Iterator[SourceDocument]:
        with self.source.open() as stream, OleFileIO(stream, raise_defects=DEFECT_INCORRECT) as file:
            _require_size(sum(map(file.get_size, file.listdir())), MAX_UNPACKED_BYTES)
            storage = Storage.from_ole(file)
        yield from self._message(storage, Attachments(self), self.source.depth)

    def _message(self, storage: Storage, attachments: Attachments, depth: int) -> Iterator[SourceDocument]:
        if depth > MAX_ATTACHMENT_DEPTH:
            raise PastLimit(
                f"Attachments are nested more than {MAX_ATTACHMENT_DEPTH} deep. Save them apart.",
                code="file_too_large",
            )
        message, form = Message(storage), Form()
        if message.message_class.lower().rstrip("\0").endswith(".smime"):
            raise InputError(ENCRYPTED_MESSAGE, code="file_encrypted")
        _write_headers(form, message)
        markup, rtf = _rich_body(message)
        page = HtmlPage(markup)
        write_body(form, page.text or ("" if rtf else _clean(message.body)))
        self.notes += page_notes(page)
        yield from with_encoded_read(form.document(), attachments)
        if rtf:
            yield from attachments.read("body.rtf", rtf)
        yield from pasted_pictures(page, attachments)
        for holder in storage.iter_attachment_storages():
            inner = next((each for each in holder.storages if each.name == _INNER_MESSAGE), None)
            if inner and any(stream.name == _PROPERTIES for stream in inner.streams):
                yield from attachments.read_parts(self._message(_as_root(inner), attachments, depth + 1))
                continue
            attached = Attachment(holder)
            name = _clean(attached.file_name or attached.properties.str_prop_value(_SHORT_FILE_NAME))
            kind = _clean(attached.mime_type)
            if kind == "multipart/signed":  # The whole message, as MIME.
                name = "signed.mht"
            yield from attachments.read(PurePath(name).name, attached.file_bytes or b"", kind)


def _write_headers(form: Form, message: Message) -> None:
    said = message.properties.str_prop_value
    people = [("De", said(_SENDER_NAME), said(_SENDER_SMTP) or said(_SENDER_ADDRESS))]
    if said(_ON_BEHALF_OF) != said(_SENDER_NAME):
        people.append(("De", said(_ON_BEHALF_OF), None))
    for recipient in message.recipients:
        label = _RECIPIENTS.get(recipient.properties.int_prop_value(_RECIPIENT_TYPE) or 0, "À")
        people.append((label, recipient.name, recipient.email_address))
    for label, name, address in people:
        form.person(label, None if "@" in (name or "") else _clean(name))
        form.line(label, _clean(address or (name if "@" in (name or "") else None)), "EMAIL")
    if sent := message.sent_date or message.properties.date_prop_value(_DELIVERED):
        # The file has universal time only, which after midnight in France is still the day before.
        form.line("Date", f"{sent.astimezone(ZoneInfo('Europe/Paris')):%d/%m/%Y}", "DATE")
    form.line("Objet", _clean(message.subject))


def _rich_body(message: Message) -> tuple[str, bytes]:
    """Returns the body as HTML or else as RTF. The plain one shows struck text as any other."""
    if markup := message.html_body:
        return _clean(markup), b""
    packed = message.properties.binary_prop_value(_RTF_BODY)
    if not packed:
        return "", b""
    _require_size(max(len(packed), int.from_bytes(packed[4:8], "little")), MAX_XML_BYTES)
    rtf = compressed_rtf.decompress(packed)
    if b"\\fromtext" in rtf[:200] and message.body:
        return "", b""
    wrapped = RtfParser(rtf).html if b"\\fromhtml" in rtf[:200] else None
    return ("".join(wrapped), b"") if wrapped else ("", rtf)


def _as_root(inner: Storage) -> Storage:
    """Gives an attached message's properties the longer header that the library expects of a file's."""
    streams = (
        Stream(each.path, each.bytes_[:24] + bytes(8) + each.bytes_[24:])
        if each.name == _PROPERTIES
        else each
        for each in inner.streams
    )
    return Storage(inner.path, tuple(streams), inner.storages)


def _clean(text: str | None) -> str:
    return (text or "").replace("\0", "").replace("\r\n", "\n")


def _require_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"It unpacks to more than the limit of {limit // 2**20} MiB. Split it.", code="file_too_large"
        )
