"""Tells what the Symbol and dingbat fonts draw in the place of each letter: in Symbol, "m" is µ."""

import re
from functools import lru_cache

UNKNOWN_SYMBOL = "\ufffd"
_PRIVATE = 0xF000  # Word stores a symbol at its place in the font, or this much further.
_PRIVATE_SIGN = re.compile("[\uf020-\uf0ff]")


def _places(rows: dict[int, str]) -> dict[int, str]:
    return {first + rank: sign for first, signs in rows.items() for rank, sign in enumerate(signs)}


_FONTS = {
    "symbol": _places(
        {
            0x21: "!∀#∃%&∋()*+,-./0123456789:;<=>?",
            0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
            0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}~",
            0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
            0xBF: "↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√·¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
            0xF1: "〉∫",
        }
    ),
    "wingdings": _places(
        {
            0x21: "✎✂✁",
            0x28: "☎✆✉✉",
            0x45: "☜☞☝☟",
            0x4A: "☺😐☹",
            0x4E: "☠",
            0x6C: "●❍■☐☐☐☐◆◆◆❖◆☒",
            0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
            0x9E: "·•▪○○○◉◎○▪☐",
            0xAA: "✦★",
            0xD5: "⌫⌦◄➢▲▼",
            0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕↖↗↙↘",
            0xFB: "✗✓☒☑",
        }
    ),
    "wingdings2": _places(
        {
            0x27: "☎",
            0x2A: "☐",
            0x4F: "✗✓☒☑☒☒☒⊗",
            0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
            0x95: "••●●○○○○◉◉▪▪■■☐",
        }
    ),
    "wingdings3": _places({0x21: "←→↑↓↖↗↙↘", 0x66: "←→↑↓↖↗↙↘↔↕▲▼△▽◄►◁▷", 0x7C: "◄►▲▼"}),
    "webdings": _places({0x33: "◄►▲▼", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"}),
    "zapfdingbats": _places(
        {
            0x25: "☎✆",
            0x29: "✉☛☞",
            0x33: "✓✔✕✖✗✘",
            0x48: "★",
            0x6C: "●❍■☐☐☐☐▲▼◆❖",
            0xAC: "①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿",
            0xD4: "➔→↔↕➘➙➚➛➜➝➞➟➠➡➢➣➤",
        }
    ),
}
_NAME = re.compile(
    r"(?:[a-z]{6}\+)?(?:itc)?(symbol|wingdings[23]?|webdings|zapfdingbats)(?:ps|mt|std|itc|regular|bold|italic|,)*"
)
_ALIASES = {"standardsymbolsps": "symbol", "dingbats": "zapfdingbats", "monotypesorts": "zapfdingbats"}


@lru_cache(maxsize=256)
def _font(name: str) -> dict[int, str] | None:
    plain = re.sub(r"[\s'\"-]", "", name.lower())
    found = _NAME.fullmatch(_ALIASES.get(plain, plain))
    return _FONTS[found[1]] if found else None


def is_symbol_font(name: str) -> bool:
    return _font(name) is not None


def in_font(text: str, font: str) -> str:
    """Returns what the font draws for the text, with `UNKNOWN_SYMBOL` for a sign that is not known here.

    A character past the font's 256 places is already what it shows, and so is the micro sign."""
    signs = _font(font)
    if signs is None:
        return text if text.isascii() else _PRIVATE_SIGN.sub(_without_font, text)
    return "".join(_sign(character, signs) for character in text)


def _without_font(private: re.Match[str]) -> str:
    """Reads a symbol that has lost its font. These few are, in practice, Symbol's or a list's bullet."""
    place = ord(private[0]) - _PRIVATE
    return {0x20: " ", 0x6D: "µ", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB7: "•"}.get(place, UNKNOWN_SYMBOL)


def _sign(character: str, signs: dict[int, str]) -> str:
    place = ord(character)
    if _PRIVATE <= place <= _PRIVATE + 0xFF:
        place -= _PRIVATE
    elif place > 0xFF or character.isspace() or character == "µ":
        return character
    return " " if place == 0x20 else signs.get(place, UNKNOWN_SYMBOL)
