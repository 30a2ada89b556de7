"""Decodes base64 and quoted-printable that a text carries without saying so. Names would pass in them."""

import base64
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments

_BASE64 = re.compile(
    r"(?:(?:[A-Za-z0-9+/]{60,}+\r?\n[ \t]{0,16}+)++"
    r"(?:[A-Za-z0-9+/]++(?:={1,2}|(?=[ \t]*+(?:[\n\"'<]|\Z))))?|[A-Za-z0-9+/]{16,}+(?:={1,2}(?!\w))?)"
)
_QUOTED = re.compile(r"=(?:C[2-5]|E2=[89AB][0-9A-F])=[89AB][0-9A-F]")
_AS_ONE_SIGN = bytes(65 if re.match(rb"[A-Za-z0-9+/]", bytes([byte])) else 32 for byte in range(256))
_SHORTEST_RUN = b"A" * 16
_TEXT = re.compile(r"[\t\n\r -~\xa0-ÿŒœ‘’“”–—…€•≤≥]+")
_SHORTEST_FILE = 120  # A shorter run of bytes is a key or a digest, which detection sees as it is.
_LONGEST_IN_PLACE = 2000
LEFT_OUT = "(fichier joint)"


def with_encoded_read(document: SourceDocument, attachments: Attachments) -> Iterator[SourceDocument]:
    """Yields the document with its encoded text spelt out, and then the files that it held."""
    text, files = document.page_content, list[bytes]()
    edits = list(_edits(text, files.append))
    if edits:
        document.page_content = _edited(text, edits)
        growth = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]
        starts, ends = [edit[0] for edit in edits], [edit[1] for edit in edits]
        document.fields = tuple(
            (start + growth[bisect_right(ends, start)], end + growth[bisect_left(starts, end)], entity)
            for start, end, entity in document.fields
        )
    yield document
    for content in files:
        yield from attachments.read("", content)


def decoded_in_place(text: str) -> str:
    """Spells out encoded text, and leaves out encoded files."""
    return _edited(text, list(_edits(text, lambda content: None)))


def _edits(text: str, attach: Callable[[bytes], None]) -> Iterator[tuple[int, int, str]]:
    """Yields the edits in order. The pattern is only tried on long runs of its signs, which are rare."""
    signs, copied = text.encode("ascii", "replace").translate(_AS_ONE_SIGN), 0
    while (start := signs.find(_SHORTEST_RUN, copied)) >= 0 and (found := _BASE64.match(text, start)):
        yield from _quoted(text, copied, start)
        copied = found.end()
        if found[0][1:].islower() or found[0].isupper():  # A long word.
            continue
        block = found[0].rstrip()
        head, _, last = block.rpartition("\n")
        if head and not last.endswith("=") and len("".join(block.split())) % 4:
            block = head  # The last line is a word of the text.
        if spelt := _spelt("".join(block.split()).rstrip("="), attach):
            yield found.start(), found.start() + len(block), spelt
    yield from _quoted(text, copied, len(text))


def _quoted(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    for found in _QUOTED.finditer(text, start, end):
        yield *found.span(), bytes.fromhex(found[0].replace("=", "")).decode()


def _spelt(encoded: str, attach: Callable[[bytes], None]) -> str | None:
    # Words, genes and numbers are written with the same signs, but not in both cases.
    if not re.search("[a-z]", encoded) or not re.search(".[A-Z]", encoded):
        return None
    content = base64.b64decode(encoded[: len(encoded) - (len(encoded) % 4 == 1)] + "==")
    text = content.decode(errors="replace")
    if "\ufffd" in text and len(re.findall(rb"[ -~]", content)) > 0.9 * len(content) and b" " in content:
        text = content.decode("cp1252", errors="replace")
    is_marked_up = text.lstrip().startswith(("<", "{\\rtf", "%PDF", "MSH|"))
    if _TEXT.fullmatch(text) and not is_marked_up and len(text) <= _LONGEST_IN_PLACE:
        is_language = len(re.findall(r"[\w\s]", text)) > 0.6 * len(text)
        return text.replace("\r\n", "\n") if is_language else None
    if (is_marked_up and _TEXT.fullmatch(text)) or (len(encoded) >= _SHORTEST_FILE and _is_mixed(encoded)):
        attach(content)
        return LEFT_OUT
    return None


def _is_mixed(encoded: str) -> bool:
    """Tells encoded bytes from a path, a gene or words that have lost their spaces."""
    sample = encoded[:4000]
    return len(re.findall("[A-Z]", sample)) > len(sample) / 4 and len(set(sample)) > 24


def _edited(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces, copied = list[str](), 0
    for start, end, replacement in edits:
        pieces += text[copied:start], replacement
        copied = end
    return "".join([*pieces, text[copied:]])
