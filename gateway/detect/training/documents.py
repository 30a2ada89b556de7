"""An endless supply of training documents, made of templates and real sentences."""

import re
from collections.abc import Iterator
from random import Random

from paravent.detect.training.grammar import Grammar, Template
from paravent.detect.training.noise import Noise
from paravent.detect.training.pieces import LabelledText, classes

_SEPARATORS = (" ",) * 6 + ("\n",) * 6 + ("\n\n", "\n\n", " - ", "\t", "  ", " | ", "\n- ")
_PERSON = classes("PERSON")
_LONG_WORD = re.compile(r"\b[a-zà-ÿ]{5,}\b")


class Documents:
    def __init__(
        self,
        grammar: Grammar,
        templates: list[Template],
        incident_reports: list[list[LabelledText]],
        random: Random,
    ) -> None:
        self._grammar = grammar
        # A template with many alternatives stands for many sentences.
        self._templates = [t for t in templates for _ in range(min(12, 1 + t.source.count("|") // 3))]
        self._incident_reports = incident_reports
        self._random = random
        self._noise = Noise(random)

    def __iter__(self) -> Iterator[list[LabelledText]]:
        makers = self._template, self._layout, self._narrative, self._incident_report
        while True:
            pieces: list[LabelledText] = []
            count = self._random.choice((1, 1, 1, 2, 2, 3, 3, 4, 6))
            for make in self._random.choices(makers, weights=(40, 49, 7, 4), k=count):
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

    def _narrative(self) -> list[LabelledText]:
        return self._grammar.fill("{narrative}")

    def _incident_report(self) -> list[LabelledText]:
        return [
            LabelledText(self._grammar.text("{PERSON}"), _PERSON)
            if piece.allowed == _PERSON and self._random.random() < 0.7
            else piece
            for piece in self._random.choice(self._incident_reports)
        ]
