"""Reads the text of SmartArt diagrams and the values of charts."""

from collections.abc import Iterator

from paravent.connectors.sources.grid import table_text
from paravent.connectors.sources.markup import Element, tag, whole_number
from paravent.connectors.sources.notation import Run, in_font, written


def figure_text(figure: Element) -> str:
    lines = [written(_runs(paragraph)).strip() for paragraph in figure.iter("{*}p")]
    for series in figure.iter("{*}ser"):
        names, values = _points(series, "cat") or _points(series, "xVal"), _points(series, "val")
        lines += _points(series, "tx").values() or series.xpath(
            "*[local-name()='tx']/*[local-name()='v']/text()"
        )
        rows = ([names.get(rank, ""), value] for rank, value in (values or _points(series, "yVal")).items())
        lines.append(table_text(rows))
    return "\n".join(filter(None, lines))


def _points(series: Element, role: str) -> dict[str | None, str]:
    points = series.iterfind(f"{{*}}{role}//{{*}}pt")
    return {point.get("idx"): point.findtext("{*}v") or "" for point in points}


def _runs(paragraph: Element) -> Iterator[Run]:
    for run in paragraph:
        if tag(run) == "br":
            yield Run("\n")
        said, font = run.find("{*}rPr"), run.find("{*}rPr/{*}latin")
        text = in_font(run.findtext("{*}t") or "", "" if font is None else font.get("typeface", ""))
        shift = 0 if said is None else whole_number(said.get("baseline"))
        is_struck = said is not None and said.get("strike", "noStrike") != "noStrike"
        yield Run(text, "raised" if shift > 0 else "lowered" if shift else "", is_struck)
