"""Is the net under all readers: tells text that is not language, and a file that holds more than was read.

Detection finds no name in such text, and a search finds nothing in it, so it is held.
"""

import binascii
import re
import string
import zipfile
from collections import Counter
from functools import cache
from html import unescape
from itertools import pairwise

from paravent.cause import Cause
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.source import Source
from paravent.policies.words import word_list

GARBLED = Cause(
    "garbled_text",
    "Its text is not language, as when a font does not say which letters it draws, so names would be missed. "
    "Export it again, or review it.",
)
ENCODED = Cause(
    "encoded_text",
    "It holds encoded text (base64 or quoted-printable), in which names would be missed. Decode it first.",
)
PARTLY_READ = Cause("partly_read", "It holds clearly more text than could be read. Export it as PDF.")

SHORT_DOCUMENT = 2000  # Characters. Only a file that gave fewer is searched for what it did not give.

_WINDOW, _MOST_WINDOWS = 1000, 6
_LITTLE_WORDS = (" de ", " le ", " la ", " et ", " du ", " the ", " of ", " and ")
_LONG_WORD = re.compile("[a-z]{4,30}")
_CODE = re.compile("[a-f]+|[acgtun]+|[ivxlcm]+")  # Hexadecimal, bases, Roman numerals.
_NOT_LATIN = re.compile("[^0-9A-Za-zÀ-ÖØ-öø-ÿ]+")
_SIGNS = re.compile("[\ufffd\ue000-\uf8ff\x80-\x9f]")
_ODD_LETTER = re.compile(
    "[a-z][À-ÖØ-Þ¡-¦¨-ª¬¯¸¼-¿ŁŒƀ-ɏˆ-˝‚„‡‰\ufffd\ue000-\uf8ff][a-z]|[a-z]{3}[ØŁÈËÙÓ\ufffd]|[a-z]Ã[\xa0-\xbf]"
)
_BASE64_ALPHABET = (string.ascii_letters + string.digits + "+/").encode()
_BASE64_AS_X = bytes(ord("x" if code in _BASE64_ALPHABET else " ") for code in range(256))
_BASE64 = re.compile(r"(?<![\w+/])(?:[A-Za-z0-9+/]{60,}+\s{0,4}+)++")
_DOCUMENT = re.compile(rb"%PDF|PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b|II\*\0")
_QUOTED_ACCENT = re.compile(
    "=(?<=[a-z]=)(?:C3=[89AB][0-9A-F]|E[0789A][a-z])"
)  # Opening with its sign is quick.
_TEXT_PARTS = re.compile(r"content\.xml|word/(?:document\d*|diagrams/data\d*)\.xml")
_MARKUP = re.compile(
    r"<((?:\w+:)(?:delText|instrText|delInstrText|binary-data|binData|tracked-changes|desc))\b[^>]*+(?<!/)>"
    r"(?:.*?</\1>|.*)|</?\w+:(?:r|t|span)\b[^>]*+>|(<[^>]*+>?)",
    re.DOTALL,
)


def why_illegible(text: str) -> Cause | None:
    """Says why a text cannot be searched for names. It errs towards letting tables and codes through."""
    if len(text) < 40:
        return None
    if _is_encoded(text):
        return ENCODED
    step = max(_WINDOW, len(text) // _MOST_WINDOWS)
    for start in range(0, len(text), step):
        window = text[start : start + _WINDOW]
        # A sound header must not hide a short body.
        for sample in {window, window if start else max(window.split("\n\n"), key=len)}:
            if not _has_little_words(sample) and _is_gibberish(sample, fewest=8, share=0.75):
                return GARBLED
    return None


def may_be_garbled(text: str) -> bool:
    """Tells a text that is worth comparing with the picture of its page. A doubt holds nothing by itself."""
    if not text.isascii() and len(_ODD_LETTER.findall(text)) > 1:
        return True
    if _has_little_words(text):
        return False
    signs = re.sub(r"\s+|[._…-]{3,}", "", text)  # The dotted lines of a form say nothing.
    if len(signs) > 30 and len(set(signs)) > 12:
        plain = len(_NOT_LATIN.sub("", signs))
        if plain < 0.45 * len(signs):
            return True
    return _is_gibberish(text[: 4 * _WINDOW], fewest=2, share=0.66)


def holds_more_than(source: Source, read: str) -> bool:
    """Tells a Word or OpenDocument file most of whose words are not in what was read from it."""
    with source.open() as stream:
        if stream.read(4) != b"PK\x03\x04":
            return False
        with zipfile.ZipFile(stream) as archive:
            parts = [
                archive.read(member).decode(errors="ignore")
                for member in archive.infolist()
                if _TEXT_PARTS.fullmatch(member.filename) and member.file_size < MAX_XML_BYTES
            ]
    held = _words(unescape(_MARKUP.sub(lambda found: " " if found[2] else "", " ".join(parts))))
    return len(held - _words(read)) > max(len(held) / 2, 10)


def share_in_common(text: str, other: str) -> float:
    """Returns the share of the first text's words that the other has too."""
    words = _words(text)
    return len(words & _words(other)) / len(words) if words else 0


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.lower()))


def _has_little_words(text: str) -> bool:
    wanted = 1 + len(text) // 400
    for word in _LITTLE_WORDS:
        wanted -= text.count(word)
        if wanted <= 0:
            return True
    return False


def _is_gibberish(text: str, fewest: int, share: float) -> bool:
    if not text.isascii() and len(_SIGNS.findall(text)) > max(len(text) / 5, fewest):
        return True
    if text.count(" ") < fewest - 1 and "\n" not in text:
        return False
    words = set(_LONG_WORD.findall(text.lower()))
    if len(words) < fewest:
        return False
    odd, sound = 0, 0
    for word in words:
        if _usual_pairs().issuperset(pairwise(f" {word} ")):
            sound += 1
            if sound > (1 - share) * len(words):
                return False
        elif not _CODE.fullmatch(word):
            odd += len(word) > 4  # A shorter one may be an acronym.
    # Codes stand alone in their cells, while garbled prose still has the spaces of prose.
    in_phrases = len(re.findall(r"[^\W\d]\S* \S*[^\W\d]", text[:_WINDOW])) >= fewest // 2
    return odd >= fewest and odd >= share * (odd + sound) and in_phrases


@cache
def _usual_pairs() -> frozenset[tuple[str, str]]:
    """Returns the pairs of letters that French words and names have, with a space for a word's ends."""
    words = (word for name in ("common", "ordinary", "drugs", "given") for word in word_list(name))
    counts = Counter(pair for word in words if len(word) > 4 for pair in pairwise(f" {word} "))
    return frozenset(pair for pair, count in counts.items() if count > 2)


def _is_encoded(text: str) -> bool:
    if "=" in text and len(_QUOTED_ACCENT.findall(text)) > 2 and "://" not in text:
        return True
    if b"x" * 60 not in text.encode("ascii", "replace").translate(_BASE64_AS_X):
        return False
    for found in _BASE64.finditer(text):
        if re.search(r"://\S*\Z", text[max(found.start() - 300, 0) : found.start()]):
            continue  # The token of a link.
        compact = "".join(found[0].split())
        content = binascii.a2b_base64(compact[: min(len(compact), 2000) // 4 * 4])
        printable = sum(32 <= code < 127 or code in b"\r\n\t" for code in content)
        if _DOCUMENT.match(content) or (printable > 0.8 * len(content) and re.search(rb"[ <|]", content)):
            return True
        if len(compact) > max(len(text) / 2, 2000) and not _CODE.fullmatch(
            re.sub(r"\d", "", compact.lower())
        ):
            return True
    return False
