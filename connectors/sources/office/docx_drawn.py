"""Turns into text what Word draws from other markup: symbols, boxes, lists of choices and equations."""

from itertools import islice, takewhile

from lxml import etree

from paravent.connectors.sources.equations import equation_text
from paravent.connectors.sources.markup import Element, tag, whole_number
from paravent.connectors.sources.notation import UNKNOWN_SYMBOL, Run, box, in_font, is_symbol_font
from paravent.connectors.sources.office.docx_styles import attribute, is_on, setting
from paravent.connectors.sources.office.fields import drawn_by

SPELT = "spelt"  # An attribute of the texts made here, to which their run's font no longer applies.
APART = "apart"  # Its value on one that must not touch a number beside it.
_LONGEST_RESULT = 8  # In runs: a drawn field's result, if it has one, is a sign or a word.


def spell_out(story: Element) -> None:
    """Changes the story in place. Left out, a symbol would turn 50 µg into 50 g."""
    w = str(story.tag).rpartition("}")[0] + "}"
    fields: list[tuple[Element, list[str], list[Element]]] = []
    kinds = ("sym", "oMath", "checkbox", "fldChar", "instrText", "fldSimple", "textpath")
    for element in list(story.iter(*(f"{{*}}{kind}" for kind in kinds))):
        name = tag(element)
        if name == "sym":
            _become_text(element, w, _symbol(element))
        elif name == "oMath":
            for symbol in list(element.iter("{*}sym")):
                _become_text(symbol, w, _symbol(symbol))
            _become_run(element, w, Run(equation_text(element)))
        elif name == "textpath" and element.get("string"):
            _become_text(element, w, f" {element.get('string')} ")
        elif name == "checkbox":
            _tick(element, w)
        elif name == "fldSimple" and (drawn := drawn_by(attribute(element, "instr") or "")):
            _become_run(element, w, drawn)
        elif name == "instrText" and fields:
            fields[-1][1].append(element.text or "")
        elif name == "fldChar":
            step = attribute(element, "fldCharType")
            if step == "begin":
                fields.append((element, [], []))
            elif fields and step == "separate":
                fields[-1][2].append(element)
            elif fields:
                start, code, separators = fields.pop()
                if not separators or not _has_result(separators[0], element):
                    _spell_field(start, "".join(code), w)


def _symbol(symbol: Element) -> str:
    place, font = int(attribute(symbol, "char") or "0", 16), attribute(symbol, "font") or ""
    if place < 0x20 or (0xF000 <= place <= 0xF0FF and not is_symbol_font(font)):
        return UNKNOWN_SYMBOL
    return in_font(chr(place), font)


def _tick(control: Element, w: str) -> None:
    """Writes a content control's box from its state, since its sign may be in any font."""
    holder = next(control.iterancestors("{*}sdt"), None)
    signs = [] if holder is None else list(holder.iter("{*}t", "{*}sym"))
    if signs and len(signs[0].text or "") <= 1:
        _become_text(signs[0], w, box(is_on(control.find("{*}checked"))))


def _has_result(separator: Element, end: Element) -> bool:
    first = next(separator.iterancestors())
    following = () if first is end.getparent() else islice(first.itersiblings(), _LONGEST_RESULT)
    result = takewhile(lambda run: run is not end.getparent(), following)
    return any((text.text or "").strip() for run in result for text in run.iter("{*}t"))


def _spell_field(start: Element, code: str, w: str) -> None:
    if (ticks := start.find("{*}ffData/{*}checkBox")) is not None:
        state = ticks.find("{*}checked")
        _become_text(start, w, box(is_on(ticks.find("{*}default") if state is None else state)))
    elif (choices := start.find("{*}ffData/{*}ddList")) is not None:
        entries = [attribute(entry) or "" for entry in choices.iterfind("{*}listEntry")]
        chosen = whole_number(setting(choices, "result") or setting(choices, "default"))
        _become_text(start, w, "".join(entries[chosen : chosen + 1]), APART)
    elif drawn := drawn_by(code):
        text = f"{'^' if drawn.level == 'raised' else '_'}({drawn.text})" if drawn.level else drawn.text
        _become_text(start, w, text.strip(), APART * ("/" in text))


def _become_text(element: Element, w: str, text: str, kind: str = "") -> None:
    element.clear()
    element.tag, element.text = f"{w}t", text
    element.set(w + SPELT, kind)


def _become_run(element: Element, w: str, run: Run) -> None:
    is_struck = any(map(is_on, element.iterfind(".//{*}rPr/{*}strike")))
    element.clear()
    element.tag = f"{w}r"
    properties = etree.SubElement(element, f"{w}rPr")
    if is_struck:
        etree.SubElement(properties, f"{w}strike")
    if run.level:
        etree.SubElement(properties, f"{w}vertAlign").set(
            f"{w}val", "superscript" if run.level == "raised" else "subscript"
        )
    _become_text(
        etree.SubElement(element, f"{w}t"), w, run.text.strip(), APART * (len(run.text) > 1 and not run.level)
    )
