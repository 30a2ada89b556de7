"""Asking a question about a record. The server's chat shares steps 1 to 4.

1. Check that a caller who asks for real values may have them.
2. Search: resolve the subject, pseudonymise the question, select and audit.
3. Open a guard for the model, with the aliases of the passages.
4. Guard the prompt.
5. Call the model.
6. Guard the answer, and restore it if that was asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from langchain_core.documents import Document

from paravent.cause import Cause
from paravent.guard.guard import Guard
from paravent.retrieval.prompt import PromptPassage, system_prompt
from paravent.services.ask.citations import Citation, cite
from paravent.services.ask.conversation import granted_reason, guard_passages
from paravent.services.ask.filters import Filter
from paravent.services.ask.history import History, Turn, read_history
from paravent.services.ask.model import Messages, own_model
from paravent.services.ask.ranking import Cohort, passages_of
from paravent.services.ask.recipients import configured_recipient
from paravent.services.ask.renumbering import SUBJECT_ALIAS
from paravent.services.ask.routing import follow, question_warnings
from paravent.services.ask.search import LARGEST_BUDGET, Found, search
from paravent.services.context import Context
from paravent.subject import Subject


@dataclass(frozen=True)
class Answer:
    text: str = field(repr=False)  # Pseudonymised, unless the caller re-identified.
    sources: list[Document] = field(repr=False)  # Always pseudonymised, best first.
    generated: bool  # Whether an LLM wrote the text.
    prompt: Messages = field(default_factory=list, repr=False)  # Exactly what it received.
    subject: str | None = field(default=None, repr=False)  # The id of the record that was read.
    complete: bool = True  # False if the model's reply was cut short.
    warnings: list[Cause] = field(default_factory=list)  # What the reader should know before trusting it.
    citations: list[Citation] = field(default_factory=list, repr=False)  # One for each source.


@dataclass(frozen=True, repr=False)
class Briefing:
    """Holds what a model will read for one question, and the guard that takes it there."""

    guard: Guard
    sources: list[Document]  # Always pseudonymised. The model cites each by its place, from 1.
    warnings: list[Cause]
    citations: list[Citation]
    found: Found

    @property
    def subject(self) -> str | None:
        record = self.found.record
        return record.subject.id if record and record.subject else None

    def system_prompt(self) -> str:
        """Returns the instructions and the guarded passages, to put before a conversation."""
        return system_prompt(self._guarded(), self.found.outline, self.guard.today())

    def without_llm(self) -> str:
        """Returns what is said when there is no model to ask, or nothing to ask it about."""
        passages = "".join(f"\n\n[{each.number}] {each.text}" for each in self._guarded())
        return no_llm_notice(self.sources) + self.guard.restore(passages)

    def _guarded(self) -> list[PromptPassage]:
        """Guards the passages again, since the record may have learnt a name. Metadata is left out."""
        hits, texts = self.found.hits, []
        for hit, source in zip(hits, self.sources, strict=True):
            whose = source.metadata.get(SUBJECT_ALIAS) if hit.order is None else None
            header = f"Dossier {whose}" if whose else hit.header
            texts.append(f"{header}\n{source.page_content}".strip())
        return passages_of(hits, self.guard.send(texts, indexed=True) if texts else [])


def brief(
    context: Context,
    question: str,
    subject: Subject | str | None = None,
    *,
    k: int | None = None,
    budget: int | None = None,
    history: History = (),
    filter: Filter = None,
    reference: bool = False,
    cohort: Cohort = None,
    reidentify: bool = False,
    reason: str | None = None,
) -> Briefing:
    """Selects what the gateway's own LLM will read: `k` passages, or else what fits in `budget`."""
    # 1. Check the caller, before anything is read.
    reason = granted_reason(context, reidentify, reason)
    # 2. Search.
    if budget is None:
        budget = context.settings.prompt_budget if k is None else LARGEST_BUDGET
    found = search(
        context,
        question,
        subject,
        k=k,
        budget=budget,
        reference=reference,
        cohort=cohort,
        history=history,
        filter=filter,
    )
    # 3. Open a guard.
    guard, sources = guard_passages(context, configured_recipient(context), found, reason)
    warnings = [*question_warnings(context, question, found.record), *found.warnings]
    return Briefing(guard, sources, warnings, cite(context, found.hits, reason), found)


def ask(
    context: Context,
    question: str,
    subject: Subject | str | None = None,
    *,
    history: History = (),
    **options: Any,
) -> Answer:
    """Answers from the record. `options` are those of `brief`."""
    model = own_model(context)
    if subject is None and not options.get("cohort"):
        thread = follow(context, question, history)
        subject, history = thread.subject, thread.history
    briefing = brief(context, question, subject, history=history, **options)
    guard = briefing.guard
    answer = partial(
        Answer,
        sources=briefing.sources,
        subject=briefing.subject,
        warnings=briefing.warnings,
        citations=briefing.citations,
    )
    if model is None or not briefing.sources:
        return answer(briefing.without_llm(), generated=False)
    # 4. Guard the prompt. The passages go first, so that a rare word of theirs is not taken for a name.
    prompt = [{"role": "system", "content": briefing.system_prompt()}]
    turns = [*read_history(history), Turn(role="user", content=question)]
    said = guard.send([turn["content"] for turn in turns])
    prompt += [{"role": turn["role"], "content": text} for turn, text in zip(turns, said, strict=True)]
    # 5. Call the model.
    reply = model(prompt)
    # 6. Guard the answer, and restore it.
    text = guard.restore(guard.receive(reply.text))
    warnings = [*briefing.warnings, *reply.warnings]
    return answer(text, generated=True, prompt=prompt, complete=reply.complete, warnings=warnings)


def no_llm_notice(sources: Sequence[Document]) -> str:
    if sources:
        return "No LLM is configured, so this is not an answer: these are the best passages."
    return "No passage is indexed for this question, so no LLM was asked."
