"""Reads RTF. striprtf reads the body alone, so what lies beside it is taken out first and read apart."""

import re
from collections.abc import Iterator

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.limits import MAX_MARKUP_DEPTH, MAX_XML_BYTES
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.properties import write_properties
from paravent.errors import InputError

_ASIDES = {"header": "", "footer": "", "shptxt": "", "footnote": "Note", "annotation": "Commentaire"}
_PROPERTIES = ("title", "subject", "keywords", "author", "operator", "manager")
_BRACE = re.compile(r"\\[\\{}]|[{}]")
_OPENING = re.compile(
    rf"\{{\s?(?:\\\*\s?)?\\({'|'.join([*_ASIDES, *_PROPERTIES])}|atnauthor|revtbl)[lrf]?(?![a-z]) ?"
    r"|\{(?=[^{}]{0,300}?\\(deleted)(?![a-z0]))"
)


class RtfLoader(SourceLoader):
    kind = "RTF"

    def _parts(self) -> Iterator[SourceDocument]:
        content = remove_pict_groups(self.source.read(MAX_XML_BYTES).decode("cp1252", errors="replace"))
        body, asides = _taken_apart(
            content.replace("HYPERLINK", "")
        )  # striprtf's pattern for links is cubic.
        page = re.search(r"\\ansicpg\d+", content)
        texts = [(kind, _text(f"{{\\rtf1{page[0] if page else ''} {group}}}")) for kind, group in asides]
        form = Form()
        for text in dict.fromkeys(text for kind, text in texts if kind == "header"):
            form.line("", text)
        form.line("", _text(body))
        for kind, text in dict.fromkeys(texts):
            if kind in ("atnauthor", "revtbl"):
                for author in text.split(";"):
                    form.person("Relu par", None if author.strip() == "Unknown" else author)
            elif kind != "header" and kind not in _PROPERTIES:
                form.line(_ASIDES.get(kind, "Texte supprimé"), text)
        if form.length:
            write_properties(form, dict(texts))
            yield form.document()


def _text(rtf: str) -> str:
    text: str = rtf_to_text(re.sub(r"\\(?:nest)?cell(?![a-z])", r"\\tab", rtf), errors="replace")
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.replace("\r", "\n").replace("\t\n", "\n")


def _taken_apart(content: str) -> tuple[str, list[tuple[str, str]]]:
    asides: list[tuple[str, str]] = []
    groups: list[tuple[str | None, list[str]]] = [(None, [])]
    copied = 0
    for brace in _BRACE.finditer(content):
        if brace[0] == "{":
            if len(groups) > MAX_MARKUP_DEPTH:
                raise InputError(
                    f"The RTF is nested more than {MAX_MARKUP_DEPTH} levels deep. Save it as DOCX.",
                    code="file_too_large",
                )
            opening = _OPENING.match(content, brace.start())
            groups[-1][1].append(content[copied : brace.start()])
            groups.append((opening[1] or opening[2], []) if opening else (None, groups[-1][1]))
            copied = opening.end() if opening else brace.start()
        elif brace[0] == "}":
            kind, pieces = groups.pop()
            pieces.append(content[copied : brace.start() if kind else brace.end()])
            copied = brace.end()
            if kind:
                asides.append((kind, "".join(pieces)))
                groups[-1][1].append("{}")
            if len(groups) == 1:
                return "".join(groups[0][1]), asides
    raise InputError("The RTF is truncated. Export it again.", code="file_damaged")
