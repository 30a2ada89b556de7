"""Writes an equation on one line, from Word's markup or from MathML."""

import re

from paravent.connectors.sources.markup import Element, tag
from paravent.connectors.sources.notation import Run, fraction, written

_UNSEEN = ("annotation", "annotation-xml", "mphantom", "del", "moveFrom")
_SCRIPTED = ("sSup", "sSub", "sSubSup", "limLow", "limUpp")
_MATHML_SCRIPTS = {
    "msup": ("e", "sup"),
    "mover": ("e", "sup"),
    "msub": ("e", "sub"),
    "munder": ("e", "sub"),
    "msubsup": ("e", "sub", "sup"),
    "munderover": ("e", "sub", "sup"),
    "mfrac": ("num", "den"),
    "mroot": ("e", "deg"),
}
_LISTS = {"m": " ; ", "eqArr": " ; ", "oMathPara": " ; ", "mtable": " ; ", "mr": ", ", "mtr": ", "}
_END = "\0"  # Follows a fraction or a script until it is known what comes next.


def equation_text(equation: Element) -> str:
    return " ".join(re.sub(rf"{_END}+(?=\w)", " ", _linear(equation)).replace(_END, "").split())


def _linear(element: Element) -> str:
    name = tag(element).rpartition(":")[2]
    if name in _UNSEEN or name.endswith("Pr") or not isinstance(element.tag, str):
        return ""
    texts = [_linear(child) for child in element]
    roles = _MATHML_SCRIPTS.get(name) or [tag(child) for child in element]
    part = {role: text.replace(_END, " ").strip() for role, text in zip(roles, texts, strict=False)}
    if name in ("f", "mfrac"):
        return fraction(part.get("num", ""), part.get("den", "")) + _END
    if name in ("rad", "mroot", "msqrt"):
        degree = f"^({part['deg']})" if part.get("deg") else ""
        return f"{degree}√({part.get('e') or ''.join(texts)})"
    if name in _SCRIPTED or name in _MATHML_SCRIPTS:
        return _scripted(part.get("e", ""), part.get("sub") or part.get("lim"), part.get("sup"))
    if name == "sPre":
        return f" {_scripted('', part.get('sub'), part.get('sup'))}{part.get('e', '')}"
    if name == "nary":
        return _scripted(_setting(element, "chr", "∫"), part.get("sub"), part.get("sup")) + part.get("e", "")
    if name in ("d", "mfenced"):
        terms = _setting(element, "sepChr", " ; ").join(filter(None, texts))
        return _setting(element, "begChr", "(") + terms + _setting(element, "endChr", ")")
    if name in ("fName", "mspace"):
        return "".join(texts) + " "
    return ((element.text or "") if not texts else "") + _LISTS.get(name, "").join(filter(None, texts))


def _scripted(base: str, lowered: str | None, raised: str | None) -> str:
    return written([Run(base), Run(lowered or "", "lowered"), Run(raised or "", "raised")]) + _END


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"*/{{*}}{name}")
    return default if found is None else next(iter(found.values()), "".join(found.itertext()))
