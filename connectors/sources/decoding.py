"""Bytes into text."""

import io
import re
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

from paravent.errors import InputError

# Among all code pages, a short French file is often taken for Baltic or Turkish. In order of preference.
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_BLOCK = 2**16
_NOT_TEXT = "It is binary, or not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or leave it out."


def decode(content: bytes) -> str:
    """Every line ending becomes "\\n"."""
    text = content.decode(_encoding(content))
    if _BINARY.search(text):
        raise InputError(_NOT_TEXT)
    text = re.sub(r"\x1b\[[\d;]*m", "", text)  # A terminal's colour code would be glued to a name.
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_stream(stream: BinaryIO) -> TextIO:
    """For a file too long to hold. Its first block that is not plain ASCII tells the encoding."""
    sample = opening = stream.read(_BLOCK)
    while sample.isascii() and (block := stream.read(_BLOCK)):
        sample = block
    if not opening.startswith((b"\xff\xfe", b"\xfe\xff")):
        if b"\0" in opening:
            raise InputError(_NOT_TEXT)
        sample += stream.readline(_BLOCK)  # So as not to cut a character.
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding=_encoding(sample))


def _encoding(content: bytes) -> str:
    # No threshold: tables of numbers look like noise to the library.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    possible = {encoding for match in matches for encoding in match.could_be_from_charset}
    for encoding in _ENCODINGS:
        if encoding in possible:
            return "utf_8_sig" if encoding == "utf_8" else encoding
    raise InputError(_NOT_TEXT)
