"""Parses HL7 v2 (ER7). python-hl7 is not used: it logs the field when an escape is wrong."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from paravent.connectors.sources.decoding import decode
from paravent.errors import InputError


class Value(list[str]):
    """Holds the components of one repetition of a field, each with its subcomponents joined by "&"."""

    def part(self, number: int) -> str:
        return self[number - 1] if number <= len(self) else ""

    def first(self, number: int) -> str:
        return self.part(number).partition("&")[0].strip()

    def text(self) -> str:
        """Joins the components of a free text. Senders leave the caret of 10^9 unescaped."""
        return re.sub(r"(?<=\d)\0(?=[-+(]?\d)|(?<=m)\0(?=[23]\b)", "^", "\0".join(self)).replace("\0", " ")

    def unit(self) -> str:
        is_power = re.search(r"(?:10|m)\Z", self.part(1)) and re.fullmatch(r"-?\d+(?:\s?/.*)?", self.part(2))
        return f"{self.part(1)}^{self.part(2)}" if is_power else self.part(1) or self.part(2)


@dataclass(frozen=True, repr=False)
class Segment:
    fields: list[str]  # Numbered as the standard does; 0 is the segment's name.
    marks: str  # The separators of fields, components and repetitions, the escape, that of subcomponents.
    charset: str = ""  # As MSH-18 declares it.

    @property
    def name(self) -> str:
        return self.fields[0]

    def values(self, number: int) -> list[Value]:
        written = self.fields[number] if number < len(self.fields) else ""
        repetitions = written.split(self.marks[2]) if written else []
        return [Value(map(self._unescaped, each.split(self.marks[1]))) for each in repetitions]

    def value(self, number: int) -> Value:
        return next(iter(self.values(number)), Value())

    def _unescaped(self, written: str) -> str:
        escape = re.escape(self.marks[3])
        written = "" if written == '""' else written.replace(self.marks[4], "&")
        return re.sub(
            rf"{escape}([FSRETHN]|X(?:[0-9A-Fa-f]{{2}})+|\.[a-z]{{2}}[ +\d-]*){escape}",
            self._meaning,
            written,
        )

    def _meaning(self, sequence: re.Match[str]) -> str:
        code = sequence[1]
        if code[0] == "X":
            # Some senders write each character on two bytes, as \X000d\.
            content = bytes.fromhex(code[1:])
            is_wide = len(content) % 2 == 0 and content[0] in (0x00, 0x01) and len(content) > 1
            text = content.decode("utf-16-be", "replace") if is_wide else _decoded(content, self.charset)
            return re.sub(r"[\x00-\x08\x0b-\x1f]", " ", re.sub(r"\r\n?", "\n", text))
        return dict(zip("FSRET", self.marks, strict=True)).get(code) or (
            "\n" if code[:3] in (".br", ".sp") else ""
        )


def _decoded(content: bytes, charset: str) -> str:
    """Decodes as MSH-18 declares, unless the bytes are UTF-8: relays often convert and leave the field."""
    with suppress(UnicodeDecodeError):
        return content.decode()
    part = re.search(r"8859\W(15|[2-9])\b", charset)
    text = content.decode(f"iso8859_{part[1]}" if part else "latin-1", "replace")
    # No part of ISO 8859 prints these, so they are Windows' quotes and ligatures.
    return re.sub("[\x80-\x9f]", lambda sign: sign[0].encode("latin-1").decode("cp1252", "replace"), text)


def _charset(header: str) -> str:
    fields = header.split(header[3]) if len(header) > 8 else []
    return fields[17] if len(fields) > 17 else ""


def _text(content: bytes) -> str:
    if not re.search(rb"MSH[^\r\n]{0,2000}8859\W(?:15|[2-9])", content):
        return decode(content)
    pieces = re.split(rb"(?<=[\r\n\x0b])(?=MSH)", content.removeprefix(BOM_UTF8))
    headers = (re.split(rb"[\r\n]", piece, maxsplit=1)[0].decode("latin-1") for piece in pieces)
    return decode("".join(map(_decoded, pieces, map(_charset, headers))).encode())


def messages(content: bytes) -> Iterator[list[Segment]]:
    """Yields each message. A file may hold a batch, in the frames that carried it over the network."""
    message: list[Segment] = []
    for number, line in enumerate(_text(content).replace("\x1c", "").replace("\x0b", "").split("\n"), 1):
        if not line.strip() or line.startswith(("FHS", "BHS", "BTS", "FTS")):
            continue
        if line.startswith("MSH") and len(line) > 8:
            if message:
                yield message
            message = [Segment(["MSH", line[3], *line[4:].split(line[3])], line[3:8], _charset(line))]
        elif message and re.fullmatch("[A-Z][A-Z0-9]{2}", (fields := line.split(message[0].marks[0]))[0]):
            message.append(Segment(fields, message[0].marks, message[0].charset))
        else:
            raise InputError(
                f"Line {number} is not an HL7 v2 segment. Export the message again.", code="file_damaged"
            )
    if len(message) < 2:
        raise InputError(
            "The HL7 message is truncated: it has no segment after its header. Export it again.",
            code="file_damaged",
        )
    yield message
