"""The README's chart."""

from collections.abc import Mapping
from html import escape

from benchmarks.measuring import Ratio

_WIDTH, _LEFT, _TOP, _STEP = 720, 280, 64, 34
_INK, _BAR = "#1f2328", "#6aa5dc"


def bars(ratios: Mapping[str, Ratio], processor: str) -> str:
    scale = (_WIDTH - _LEFT - 70) / max(ratio.high for ratio in ratios.values())
    bottom, one = _TOP + _STEP * len(ratios), _LEFT + scale
    method = f"Same input and embedder. CPU time, one thread, {processor}. Median and quartiles."
    shapes = [
        _tag("rect", width=_WIDTH, height=bottom + 34, rx=8, fill="#fff"),
        _tag("text", "How many times as fast as Presidio + spaCy + Qdrant", x=20, y=28, font_size=17),
        _tag("text", escape(method), x=20, y=48, font_size=12, fill="#59636e"),
    ]
    for place, (title, ratio) in enumerate(ratios.items()):
        middle = _TOP + _STEP * place + _STEP // 2
        low, high = (round(_LEFT + scale * end) for end in (ratio.low, ratio.high))
        shapes += [
            _tag("text", escape(title), x=_LEFT - 10, y=middle + 5, text_anchor="end"),
            _tag("rect", x=_LEFT, y=middle - 11, width=round(scale * ratio.median), height=22, fill=_BAR),
            _tag("path", d=f"M{low} {middle}H{high}", stroke=_INK, stroke_width=2),
            _tag("text", f"{ratio.median:.1f}×", x=high + 8, y=middle + 5, font_weight=600),
        ]
    shapes += [
        _tag("path", d=f"M{one:.0f} {_TOP}V{bottom + 4}", stroke=_INK, stroke_dasharray="4 3"),
        _tag("text", "the usual stack, 1×", x=round(one), y=bottom + 20, font_size=12, text_anchor="middle"),
    ]
    frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {_WIDTH} {bottom + 34}", "width": _WIDTH}
    return _tag("svg", "".join(["\n", *shapes]), **frame, font_family="sans-serif", font_size=14, fill=_INK)


def _tag(name: str, content: str = "", **attributes: object) -> str:
    written = " ".join(f'{key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{name} {written}>{content}</{name}>\n"
