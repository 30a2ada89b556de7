"""The lines of a document that say what it is: its head, and enough of the rest."""

import re

from paravent.normalise import Normalised, fold

# A document is dated and titled near its ends, so a long one costs no more than a short one.
_TOP, _BOTTOM = 8000, 4000
_HEAD_LINES = 40
_DECORATION = re.compile(r"[*_#>`]+")
_OPENS_THE_BODY = re.compile(
    r"\W*(?:(?:mon |ma |mes )?cher|bonjour|(?:madame|monsieur|docteur)(?:, (?:madame|monsieur))?,$"
    r"|antecedents?\b|atcd\b|histoire\b|anamnese|conclusions?\b|au total\b"
    r"|(?:je|nous) (?!soussign)|j'ai )"
)
_SENTENCE_END = re.compile(r"\w{4}\.(?: |$)")
_SMALL_WORD = re.compile(
    r"\b(?:il|elle|est|a ete|qui|que|pour|avec|sans|pas|dans|une?|sur|mais|ses|sa|son)\b"
)


class Outline:
    """Holds folded lines, none of them empty. The first `head` of them come before any prose."""

    def __init__(self, text: str) -> None:
        if len(text) > _TOP + _BOTTOM:
            # Whole lines where there are any: half a label would say something else.
            top, bottom = text[:_TOP], text[-_BOTTOM:]
            text = f"{top.rpartition(chr(10))[0] or top}\n{bottom.partition(chr(10))[2]}"
        lines = (line.strip() for line in _DECORATION.sub("", fold(Normalised(text).text)).split("\n"))
        self.lines = [line for line in lines if any(map(str.isalnum, line))]
        self.head = next(
            (at for at, line in enumerate(self.lines[:_HEAD_LINES]) if _is_prose(line)),
            min(len(self.lines), _HEAD_LINES),
        )


def _is_prose(line: str) -> bool:
    has_sentences = len(line) > 120 and len(_SENTENCE_END.findall(line)) > 1
    is_wordy = len(line) > 70 and len(_SMALL_WORD.findall(line)) > 2
    return has_sentences or is_wordy or bool(_OPENS_THE_BODY.match(line))
