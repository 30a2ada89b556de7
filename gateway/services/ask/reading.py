"""Reading a question about one record, with the turns before it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from paravent.alias_format import ALIAS
from paravent.finding import SafeText
from paravent.names import full_name
from paravent.pseudonymiser import Scope
from paravent.retrieval.intent import follows_up, read_intent
from paravent.retrieval.periods import Period, read_periods
from paravent.retrieval.question import Facet, ReadQuestion, read_topic
from paravent.retrieval.vocabulary import clinical_vocabulary
from paravent.services.ask.history import Turn
from paravent.services.context import Context
from paravent.transform.cues import Cues

_MOST_TURNS = 3  # Of the user's, that a follow-up may reach back through.
_LONGEST_TURN = 600  # Of what is read of one, in characters.
_FROM_ANSWER = 0.6  # How much a word of the last answer counts, beside one of the question that it answered.
# How much the earlier turns count: when the question has no topic, leans on them, or stands alone.
_ALL, _HALF, _LITTLE = 0.75, 0.45, 0.15


class QuestionReader:
    """Reads time in the clear text, since only the gateway may know it, and the topic in the guarded one."""

    def __init__(self, context: Context, scope: Scope, days: Sequence[date]) -> None:
        self._context, self._scope, self._days = context, scope, days

    def read(self, clear: str, guarded: SafeText, history: Sequence[Turn]) -> tuple[ReadQuestion, SafeText]:
        """Returns the question, and the text to embed for it."""
        question = self._alone(clear, guarded)
        asked = [turn["content"] for turn in history if turn["role"] == "user"][-_MOST_TURNS:]
        if not asked:
            return question, guarded
        share, topic, said = self._dependence(clear, question), list[Facet](), [guarded]
        for turn in map(_beginning, reversed(asked)):
            said.insert(0, self._guarded(turn))
            earlier = self._alone(turn, said[0])
            topic += earlier.topic
            if share > _LITTLE and question.intent == "fact" and not question.periods:
                # "Et la kaliémie ?" asks for the same time as the question before it.
                periods = earlier.periods if _goes_on(clear) or share == _ALL else ()
                question = replace(
                    question,
                    intent=earlier.intent if earlier.intent != "summary" else "fact",
                    periods=periods,
                )
            elif share > _LITTLE and question.intent == "fact" and earlier.intent == "series":
                question = replace(question, intent="series")
            if self._dependence(turn, earlier) != _ALL:
                break
        if history[-1]["role"] == "assistant":
            answer = self._topic(self._guarded(_beginning(history[-1]["content"])), has_periods=True)
            topic += [
                replace(facet, worth=facet.worth * _FROM_ANSWER) for facet in answer if facet.word.isalpha()
            ]
        known = {facet.word for facet in question.topic}
        distinct = {facet.word or id(facet): facet for facet in reversed(topic) if facet.word not in known}
        question = replace(question, earlier_topic=list(distinct.values()), earlier_share=share)
        return question, SafeText(" ".join(said)) if share > _LITTLE else guarded

    def _alone(self, clear: str, guarded: SafeText) -> ReadQuestion:
        periods = self._periods(clear)
        return ReadQuestion(self._topic(guarded, bool(periods)), read_intent(clear), periods)

    def _periods(self, clear: str) -> list[Period]:
        born = self._scope.subject.birth_date if self._scope.subject else None
        periods = read_periods(clear, date.today(), sorted({day.year for day in self._days}))
        # A birth date says who. Placed among the documents, it would also give their days away.
        return [period for period in periods if period.stretches != ((born, born),)]

    def _topic(self, guarded: SafeText, has_periods: bool) -> list[Facet]:
        context = self._context
        aliases = self._telling_aliases(guarded, with_dates=not (has_periods and self._days))
        vocabulary = clinical_vocabulary(context.settings.vocabulary)
        return read_topic(
            guarded, aliases, vocabulary, context.models.embedder.count_tokens, context.policy.mask
        )

    def _telling_aliases(self, guarded: str, with_dates: bool) -> set[str]:
        """Leaves out the subject's own name and numbers, which say whose record to search, not what for."""
        entities, scope = self._context.policy.entities, self._scope
        untold = ("BIRTH_DATE", "PATIENT_ID", "FR_NIR", *(() if with_dates else ("DATE",)))
        labels = {entities[entity].label for entity in untold}
        aliases = {alias["name"] for alias in ALIAS.finditer(guarded) if alias["label"] not in labels}
        if aliases and scope.subject and (name := full_name(scope.subject)):
            label = entities["PERSON"].label
            aliases -= {*scope.table.aliases_for_people([(name, Cues())], label, scope.subject, None)}
        return aliases

    def _guarded(self, clear: str) -> SafeText:
        return self._context.models.pseudonymiser.pseudonymise(clear, self._scope, has_aliases=True)

    def _dependence(self, clear: str, question: ReadQuestion) -> float:
        own = sum(facet.worth == 1 for facet in question.topic)
        if question.intent == "summary":
            return _LITTLE
        return _ALL if not own else _HALF if follows_up(clear) else _LITTLE


def _goes_on(question: str) -> bool:
    return question.lower().split()[:1] == ["et"]


def _beginning(turn: str) -> str:
    return turn if len(turn) <= _LONGEST_TURN else turn[:_LONGEST_TURN].rpartition(" ")[0]
