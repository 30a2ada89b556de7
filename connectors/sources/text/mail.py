"""Reads e-mail: one message, or a mailbox of them."""

import re
from collections.abc import Iterator
from email import errors, message_from_bytes, policy
from email.message import Message
from email.utils import getaddresses, parsedate
from typing import cast

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments, PastLimit
from paravent.connectors.sources.decoding import declared_in, decode
from paravent.connectors.sources.encoded import with_encoded_read
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.loader import SourceLoader, unread
from paravent.connectors.sources.people import person_name
from paravent.connectors.sources.source import damage_reported
from paravent.connectors.sources.text.html import page_notes, pasted_pictures
from paravent.connectors.sources.text.html_page import HtmlPage
from paravent.errors import InputError
from paravent.limits import MAX_NESTING

_PEOPLE = {
    "From": "De",
    "Sender": "Envoyé par",
    "Reply-To": "Répondre à",
    "To": "À",
    "Cc": "Cc",
    "Bcc": "Cci",
}
_TRUNCATED = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)
ENCRYPTED_MESSAGE = "The message is encrypted. Save a decrypted copy."
_TOO_DEEP = f"Its parts are nested more than {MAX_NESTING} levels deep. Save them apart."
_QUOTED_SENDER = re.compile(
    r"(?:^(?:De|From|À|To|Cc) ?:|\d\d?[:h]\d\d,?|;) \"?([^\W\d][^<>\n:;\"@\d]{2,60}?)"
    r"\"? ?(?:<[^<>\s]{1,80}@|a écrit)",
    re.MULTILINE,
)


class MailLoader(SourceLoader):
    kind = "an e-mail"
    _HEADERS: tuple[str, ...] = ("From", "To", "Subject", "Date")  # It must have one of them.

    def _parts(self) -> Iterator[SourceDocument]:
        yield from self._message(self.source.read(), Attachments(self))

    def _message(self, content: bytes, attachments: Attachments) -> Iterator[SourceDocument]:
        if content.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):  # Saved again by an editor.
            content = decode(content).encode()
        try:
            message, form = message_from_bytes(content, policy=policy.default), Form()
        except RecursionError:
            raise PastLimit(_TOO_DEEP, code="file_too_large") from None
        if not any(name in message for name in self._HEADERS):
            raise InputError(
                "It has no e-mail header. Rename it, or export it again.", code="wrong_extension"
            )
        _write_headers(form, message)
        attached, pages = [], []
        leaves = list(_leaves(message, 0))
        sheets = "".join(_text(leaf) for leaf in leaves if leaf.get_content_type() == "text/css")
        for leaf in leaves:
            is_text = leaf.get_content_type() in ("text/plain", "text/html")
            if is_text and not leaf.get_filename() and leaf.get_content_disposition() != "attachment":
                text = _text(leaf)
                if leaf.get_content_subtype() == "html":
                    pages.append(HtmlPage(text, sheets))
                    text = pages[-1].text
                write_body(form, text)
            elif leaf.get_content_type() != "text/css" or leaf.get_filename():
                attached.append(leaf)
        yield from with_encoded_read(form.document(), attachments)
        for page in pages:
            self.notes += (note for note in page_notes(page) if note not in self.notes)
            yield from pasted_pictures(page, attachments)
        for leaf in attached:
            if leaf.get_content_type() == "message/rfc822":
                yield from attachments.read(
                    "message.eml", cast(list[Message], leaf.get_payload())[0].as_bytes()
                )
            else:
                yield from attachments.read(
                    leaf.get_filename() or "", _content(leaf), leaf.get_content_type()
                )


class WebArchiveLoader(MailLoader):
    """Reads a page saved with its pictures (MHT), which is a message with no sender."""

    kind = "a web archive"
    _HEADERS = ("Content-Type",)


class MailboxLoader(MailLoader):
    """Reads each message as a "row". One that cannot be read does not stop the others."""

    kind = "a mailbox"

    def _parts(self) -> Iterator[SourceDocument]:
        before, *messages = re.split(rb"(?:\A|(?<=\n))From [^\n]*\n(?=[\w-]+:)", self.source.read())
        if before.strip(b"\xef\xbb\xbf \r\n"):
            raise InputError(
                "It does not start as a mailbox does. Rename it, or export it again.", code="wrong_extension"
            )
        for row, content in enumerate(messages, 1):
            for part in self._message_or_gap(content, f"Message {row}"):
                part.metadata["row"] = row
                yield part

    def _message_or_gap(self, content: bytes, place: str) -> list[SourceDocument]:
        try:
            with damage_reported("an e-mail"):
                return list(self._message(content, Attachments(self, f"{place}, attachment")))
        except PastLimit:
            raise
        except InputError as error:
            return [unread(Cause.of(error).at(place))]


def _write_headers(form: Form, message: Message) -> None:
    raw = [(name.lower(), _header_text(value)) for name, value in message.raw_items()]
    for header, label in _PEOPLE.items():
        for name, address in getaddresses([value for name, value in raw if name == header.lower()]):
            form.person(label, _decoded_words(name))
            form.line(label, address, "EMAIL")
    if day := parsedate(dict(raw).get("date")):
        form.line("Date", f"{day[2]:02}/{day[1]:02}/{day[0]}", "DATE")
    form.line("Objet", _decoded_words(dict(raw).get("subject", "")))


def _header_text(raw: str) -> str:
    return " ".join(decode(raw.encode("ascii", "surrogateescape") + b" ").split())


def _decoded_words(text: str) -> str:
    return str(policy.default.header_factory("Subject", text))


def _leaves(part: Message, depth: int) -> Iterator[Message]:
    kind = part.get_content_type()
    if depth > MAX_NESTING:
        raise PastLimit(_TOO_DEEP, code="file_too_large")
    if kind == "multipart/encrypted" or kind.endswith("pkcs7-mime"):
        raise InputError(ENCRYPTED_MESSAGE, code="file_encrypted")
    if any(isinstance(defect, _TRUNCATED) for defect in part.defects):
        raise InputError("The message is truncated. Export it again.", code="file_damaged")
    if not part.is_multipart() or kind == "message/rfc822":
        if not kind.endswith("-signature"):
            yield part
        return
    inner = cast(list[Message], part.get_payload())
    if kind == "multipart/alternative":
        # The richest: the plain one may only say to open the other. An invitation ends with its calendar.
        inner = [each for each in inner if each.get_content_type() != "text/calendar"][-1:] or inner
    for each in inner:
        yield from _leaves(each, depth + 1)


def _content(leaf: Message) -> bytes:
    return cast(bytes, leaf.get_payload(decode=True) or b"")


def _text(leaf: Message) -> str:
    content = _content(leaf)
    charset = leaf.get_content_charset() or declared_in(content) or "utf-8"
    if not content.strip():
        return ""
    # Mailers often declare one of these and send another. Word calls UTF-16 "unicode".
    is_usual = re.fullmatch(r"utf-?8|us-ascii|iso-8859-1|windows-1252|unknown-8bit|unicode", charset)
    return decode(content if is_usual else content.decode(charset, errors="replace").encode())


def write_body(form: Form, text: str) -> None:
    if not text.strip():
        return
    if "-----BEGIN PGP MESSAGE-----" in text:
        raise InputError(ENCRYPTED_MESSAGE, code="file_encrypted")
    # The marks of a quoted reply would cut a name or a number that runs over two lines.
    text = _unquoted(text)
    for sender in _QUOTED_SENDER.findall(text) if "@" in text or "a écrit" in text else ():
        form.declare("PERSON", person_name(sender))
    form.add(f"\n{text.strip()}\n")


def _unquoted(text: str) -> str:
    """Removes the marks of quoted lines. Alone before a number, ">" means "more than"."""
    if ">" not in text:
        return text
    lines = text.split("\n")
    is_quoted = [False, *(line.startswith(">") for line in lines), False]
    return "\n".join(
        line
        if re.match(r"> ?=? ?\d", line) and not (is_quoted[rank] or is_quoted[rank + 2])
        else re.sub(r"^(?:> ?)+?(?=(?<= )>=?\d|[^> ]|$)|^(?:> ?)+", "", line)
        for rank, line in enumerate(lines)
    )
