"""An endless supply of training documents, made of templates and real sentences."""

import re
from collections.abc import Iterator
from random import Random

from paravent.detect.training.grammar import Grammar, Template
from paravent.detect.training.noise import Noise
from paravent.detect.training.pieces import PLAIN, LabelledText, classes

_SEPARATORS = (" ",) * 6 + ("\n",) * 6 + ("\n\n", "\n\n", " - ", "\t", "  ", " | ", "\n- ")
_PERSON = classes("PERSON")
_THE_PATIENT = re.compile(
    r"\b(?:[Ll]a|[Ll]e|[Nn]otre|[Cc]ette|[Cc]e) (?:patiente?|malade)\b|\b(?:Elle|L'enfant)\b"
)
_LONG_WORD = re.compile(r"\b[a-zà-ÿ]{5,}\b")
_SPACE = re.compile(r" (?=\w{4})|(?=[,.](?: |$))")


class Documents:
    def __init__(
        self,
        grammar: Grammar,
        templates: list[Template],
        case_reports: list[list[LabelledText]],
        incident_reports: list[list[LabelledText]],
        random: Random,
    ) -> None:
        self._grammar = grammar
        # A template with many alternatives stands for many sentences.
        self._templates = [t for t in templates for _ in range(min(5, 1 + t.source.count("|") // 3))]
        self._case_reports = case_reports
        self._incident_reports = incident_reports
        self._random = random
        self._noise = Noise(random)

    def __iter__(self) -> Iterator[list[LabelledText]]:
        makers = self._template, self._layout, self._case_report, self._incident_report
        while True:
            pieces: list[LabelledText] = []
            count = self._random.choice((1, 1, 1, 2, 2, 3, 3, 4, 6))
            for make in self._random.choices(makers, weights=(46, 31, 17, 6), k=count):
                pieces += *make(), LabelledText(self._random.choice(_SEPARATORS))
            yield self._noise.apply(pieces[:-1])

    def _template(self) -> list[LabelledText]:
        pieces = self._grammar.fill(*self._random.choice(self._templates))
        chance = self._random.random()
        if chance < 0.15:
            return [self._reworded(piece) for piece in pieces]
        if chance < 0.25 and len(pieces) > 3:
            start = self._random.randrange(len(pieces) - 2)
            return pieces[start : start + self._random.randint(3, 9)]
        if chance < 0.4 and not pieces[-1].marked:
            pieces[-1] = LabelledText(pieces[-1].text.removesuffix("."))
        return pieces

    def _reworded(self, piece: LabelledText) -> LabelledText:
        """Replaces a few words, so that no template is known by heart."""
        if piece.marked:
            return piece
        chance = self._random.random
        return LabelledText(
            _LONG_WORD.sub(lambda w: self._grammar.text("{word}") if chance() < 0.2 else w[0], piece.text)
        )

    def _layout(self) -> list[LabelledText]:
        english = self._random.random() < 0.1
        return self._grammar.fill("{english_layout}" if english else "{layout}", english)

    def _case_report(self) -> list[LabelledText]:
        (sentence,) = self._random.choice(self._case_reports)
        text, allowed = sentence
        if allowed != PLAIN:
            return [sentence]
        if (patient := _THE_PATIENT.search(text)) and self._random.random() < 0.7:
            name = self._grammar.fill("{named_patient}")
            return [LabelledText(text[: patient.start()]), *name, LabelledText(text[patient.end() :])]
        if (spaces := list(_SPACE.finditer(text))) and self._random.random() < 0.45:
            place = self._random.choice(spaces).start()
            return [
                LabelledText(text[:place] + " "),
                *self._grammar.fill("{aside}"),
                LabelledText(text[place:]),
            ]
        return [sentence]

    def _incident_report(self) -> list[LabelledText]:
        return [
            LabelledText(self._grammar.text("{PERSON}"), _PERSON)
            if piece.allowed == _PERSON and self._random.random() < 0.7
            else piece
            for piece in self._random.choice(self._incident_reports)
        ]
