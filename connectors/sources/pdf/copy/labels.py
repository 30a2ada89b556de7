"""Writes an alias in the room that its value took."""

import unicodedata
from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from paravent.connectors.sources.pdf.boxes import Area

GROUND = (232, 232, 232)

_NARROWEST, _SMALLEST_POINTS = 0.62, 3.4
_IN_ASCII = str.maketrans({"µ": "u", "≥": ">=", "≤": "<=", "’": "'", "°": "o", "«": '"', "»": '"', "–": "-"})


def write_label(picture: Image.Image, area: Area, text: str, scale: float) -> None:
    """Writes the text on one line or two, narrowed if need be. Where it cannot be read, the box is black."""
    if min(area.width, area.height) <= 0:
        return
    plain = unicodedata.normalize("NFKD", text.translate(_IN_ASCII))
    plain = "".join(sign if sign.isascii() else "?" for sign in plain if not unicodedata.combining(sign))
    cuts = [place + 1 for place, sign in enumerate(plain[:-1]) if sign in " _"]
    cut = min(cuts, key=lambda place: (plain[place - 1] != " ", abs(2 * place - len(plain))), default=0)
    layouts = [[plain]] + [[plain[:cut].strip(), plain[cut:]]] * bool(cut)

    def size_of(rows: Sequence[str]) -> int:
        width = max(_font(100).getlength(row) for row in rows) / 100
        return int(
            min(area.height * (0.76 if len(rows) == 1 else 0.5), (area.width - 2) / _NARROWEST / width)
        )

    rows = max(layouts, key=size_of) if plain else []
    if not rows or (size := size_of(rows)) < _SMALLEST_POINTS * scale:
        picture.paste("black", area)
        return
    width = int(max(map(_font(size).getlength, rows))) + 4
    label = Image.new("RGB", (width, area.height), GROUND)
    for rank, row in enumerate(rows):
        middle = width / 2, area.height * (rank + 0.5) / len(rows)
        ImageDraw.Draw(label).text(middle, row, "black", _font(size), anchor="mm")
    fitted = label.resize((min(width, area.width), area.height), Image.Resampling.LANCZOS)
    picture.paste(fitted, (area.left + (area.width - fitted.width) // 2, area.top))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
