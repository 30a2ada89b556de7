"""Turns bytes into text."""

import io
import re
from typing import BinaryIO, TextIO

from charset_normalizer import CharsetMatch, from_bytes

from paravent.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL = [chr(code) for code in (*range(0x09), *range(0x0E, 0x1A))]
_DECLARED = re.compile(
    rb"(?:encoding|charset) ?= ?[\"']?(iso-8859-(?:1[3-6]|[2-9])|latin9|macintosh|windows-125[013-8])\b", re.I
)
_BLOCK = 2**16


def decode(content: bytes, declared: str | None = None) -> str:
    """Decodes the bytes, and gives every line the same ending, a line feed.

    A declared encoding counts only if they are not UTF-8: editors convert files and keep the declaration."""
    match = _read(content)
    text = content.decode(declared, "replace") if declared and match.encoding == "cp1252" else str(match)
    return uncoloured(text).replace("\r\n", "\n").replace("\r", "\n")


def declared_in(markup: bytes) -> str | None:
    """Returns the encoding that XML or HTML declares, if Windows-1252 would misread it: œ as ½."""
    found = _DECLARED.search(markup[:2048])
    return found[1].decode() if found else None


def uncoloured(text: str) -> str:
    """Removes a terminal's colour codes, which would be glued to a name."""
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def text_stream(stream: BinaryIO) -> TextIO:
    """Decodes a file too long to hold. The library is shown its first block that is not plain ASCII."""
    sample = stream.read(_BLOCK)
    while sample.isascii() and b"\0" not in sample and (block := stream.read(_BLOCK)):
        sample = block
    if b"\0" not in sample:
        sample += stream.readline(_BLOCK)  # So as not to cut a character. UTF-16's are cut right already.
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding=_read(sample).encoding.replace("utf_8", "utf_8_sig"))


def _read(content: bytes) -> CharsetMatch:
    # No chunk is scored for noise: that refuses ordinary French tables, and misreads some sound UTF-8.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or any(map(str(match).__contains__, _CONTROL)):
        raise InputError(
            "It is binary, or not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or leave it out.",
            code="unsupported_format",
        )
    return match
