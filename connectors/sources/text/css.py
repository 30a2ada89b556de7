"""Finds the CSS that changes what a page says: position, strokes, symbol fonts, hiding and list markers."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import cssselect2
import tinycss2

from paravent.connectors.sources.markup import Element

Declared = dict[str, str]  # What comes before or after an element is under "before" and "after".

_PROPERTIES = frozenset(
    """vertical-align text-decoration font-family display visibility list-style position top bottom
    white-space content""".split()  # noqa: SIM905
)
_SAME_AS = {"text-decoration-line": "text-decoration", "list-style-type": "list-style", "font": "font-family"}
# Matching selectors is slow, and needless where nothing says one of these.
_TELLING = re.compile(
    r"line-through|symbol|dings|dingbats|list-style|content\s*:|relative|white-space\s*:\s*pre"
    r"|display\s*:|visibility\s*:|vertical-align\s*:\s*(?:su|-|\.?\d)",
    re.IGNORECASE,
)
_INLINE = (2, 0, 0, 0)  # Outranks any selector.


def styles_of(root: Element, linked: str) -> dict[Element, Declared]:
    """Returns what the page's sheets and its elements' own styles declare, by the rules of the cascade."""
    ranked: dict[Element, list[tuple[object, ...]]] = {}
    sheets = linked + "\n".join(
        style.text or "" for style in root.iter("style") if style.get("media") != "print"
    )
    if _TELLING.search(sheets):
        matcher = cssselect2.Matcher()
        _add_rules(matcher, tinycss2.parse_stylesheet(sheets, skip_comments=True, skip_whitespace=True))
        for element in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
            for specificity, order, pseudo, declarations in matcher.match(element):
                ranked.setdefault(element.etree_element, []).extend(
                    (important, (1, *specificity), order, rank, pseudo or name, value)
                    for rank, (important, name, value) in enumerate(declarations)
                    if (name == "content") == bool(pseudo)
                )
    own = cache(_declarations)  # A word processor repeats the same few on every line.
    for element in root.xpath("//*[@style]"):
        for rank, (important, name, value) in enumerate(own(element.get("style"))):
            ranked.setdefault(element, []).append((important, _INLINE, 0, rank, name, value))
    return {
        element: {str(each[-2]): str(each[-1]) for each in sorted(said)} for element, said in ranked.items()
    }


def _add_rules(matcher: Any, rules: Iterable[Any]) -> None:
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            if tinycss2.serialize(rule.prelude).strip().lower() in ("all", "screen", "only screen"):
                _add_rules(matcher, tinycss2.parse_rule_list(rule.content, True, True))
        elif rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue  # As a browser does.
            for selector in selectors:
                matcher.add_selector(selector, declarations)


def _declarations(content: Any) -> list[tuple[bool, str, str]]:
    found = []
    for each in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        name = _SAME_AS.get(each.lower_name, each.lower_name) if each.type == "declaration" else ""
        if name == "content":
            found.append((each.important, name, "".join(t.value for t in each.value if t.type == "string")))
        elif name in _PROPERTIES:
            value = tinycss2.serialize(each.value).strip().lower()
            if each.lower_name == "font":  # The family comes after the size.
                value = re.sub(r"^.*?(?:\d(?:px|pt|r?em|%)|small|medium|large)(?:\s*/\s*\S+)?\s+", "", value)
            found.append((each.important, name, value))
    return found
