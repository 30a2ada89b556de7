"""A model's Markdown as a tree of a few harmless elements, which the console builds without parsing HTML.

Formatting never changes what is said. So there are no links, pictures or quotations, whose signs would hide
an address or take the ">" from "> 5 mg", and a text that would lose a word or a number is left as it is.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from pydantic import BaseModel

_RULES = ["heading", "list", "table", "fence", "hr", "emphasis", "backticks", "escape", "newline"]
_TIMES = re.compile(r"(?<=[^\W_])\*+(?=[^\W_])")


class Formatted(BaseModel):
    tag: str
    children: list["Formatted | str"] = []
    marker: str | None = None  # Of a list's item, as it was written.


def formatted(text: str) -> list[Formatted | str]:
    nodes = _children(SyntaxTreeNode(_PARSER.parse(text)))
    if _letters("".join(_said(nodes))) != _letters(text):  # As when a row has more cells than its table.
        return [Formatted(tag="p", children=[text])]
    return nodes


def _times(state: StateInline, silent: bool) -> bool:
    """Keeps the stars of "2*500 mg*3", which CommonMark reads as emphasis."""
    if not (match := _TIMES.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


_PARSER = MarkdownIt("zero").enable(_RULES)
_PARSER.inline.ruler.before("emphasis", "times", _times)


def _children(parent: SyntaxTreeNode) -> list[Formatted | str]:
    nodes: list[Formatted | str] = []
    for node in parent.children:
        if node.type in ("text", "text_special"):
            nodes.append(node.content)
        elif node.type in ("softbreak", "hardbreak"):
            nodes.append("\n")
        elif node.type == "inline" or node.hidden:
            nodes += _children(node)
        elif node.type == "code_inline":
            nodes.append(Formatted(tag="code", children=[node.content]))
        elif node.type == "fence":
            nodes.append(Formatted(tag="pre", children=[f"{node.info}\n{node.content}".strip("\n")]))
        else:
            marker = node.info + node.markup if node.type == "list_item" else None
            tag = "h3" if node.type == "heading" else node.tag
            nodes.append(Formatted(tag=tag, children=_children(node), marker=marker))
    return nodes


def _said(nodes: list[Formatted | str]) -> Iterator[str]:
    for node in nodes:
        yield from [node] if isinstance(node, str) else [node.marker or "", *_said(node.children)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
