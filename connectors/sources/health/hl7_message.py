"""Parses HL7 v2 (ER7). python-hl7 is not used: it logs the field when an escape is wrong."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from paravent.connectors.sources.decoding import decode
from paravent.errors import InputError


class Value(list[str]):
    """Holds the components of one repetition of a field, each with its subcomponents joined by "&"."""

    def part(self, number: int) -> str:
        return self[number - 1] if number <= len(self) else ""

    def first(self, number: int) -> str:
        return self.part(number).partition("&")[0].strip()


@dataclass(frozen=True, repr=False)
class Segment:
    fields: list[str]  # Numbered as the standard does; 0 is the segment's name.
    marks: str  # The separators of fields, components and repetitions, the escape, that of subcomponents.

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
            return decode(bytes.fromhex(code[1:]))
        return dict(zip("FSRET", self.marks, strict=True)).get(code) or (
            "\n" if code[:3] in (".br", ".sp") else ""
        )


def messages(text: str) -> Iterator[list[Segment]]:
    """Yields each message. A file may hold a batch, in the frames that carried it over the network."""
    message: list[Segment] = []
    for number, line in enumerate(text.replace("\x1c", "").replace("\x0b", "").split("\n"), 1):
        if not line.strip() or line.startswith(("FHS", "BHS", "BTS", "FTS")):
            continue
        if line.startswith("MSH") and len(line) > 8:
            if message:
                yield message
            message = [Segment(["MSH", line[3], *line[4:].split(line[3])], line[3:8])]
        elif message and re.fullmatch("[A-Z][A-Z0-9]{2}", (fields := line.split(message[0].marks[0]))[0]):
            message.append(Segment(fields, message[0].marks))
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
