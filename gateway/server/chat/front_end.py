"""The model `paravent-record`, for chat pages that send and show text alone.

What a program reads in a reply's fields, its user reads in lines of the answer. They are in French.
"""

import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from typing import Self

from paravent.connectors.llm import ChatClient, Json
from paravent.errors import SubjectError
from paravent.server.chat.exchange import Exchange, FixedReply, chunk_of
from paravent.server.chat.reply import CUT_REASONS
from paravent.server.chat.request import ChatRequest, Message, Part, text_of
from paravent.services import Briefing, Citation, Context, as_identity, no_llm_notice

_NOTICE = "> Paravent : {}\n\n"
_NOTICES = re.compile(r"^> Paravent ?: .*\n*", re.MULTILINE)
_WHICH_PATIENT = {
    "subject_not_found": "De quel patient s'agit-il ? Je n'en reconnais aucun parmi ceux auxquels vous avez "
    "accès, et n'ai lu aucun dossier. Donnez son nom ou son IPP.",
    "subject_unclear": "Plusieurs patients correspondent, et je n'ai lu aucun dossier. Précisez le prénom, "
    "la date de naissance ou l'IPP.",
}
_ONE_AT_A_TIME = (
    "Vous nommez plusieurs patients, et je n'ai lu aucun dossier. Posez une question pour chacun."
)
_WARNINGS = {
    "other_subject_named": "La question nomme un autre patient, dont le dossier n'a pas été lu.",
    "other_person_named": "La question nomme une autre personne : vérifiez que c'est le bon dossier.",
    "undated_documents": "Certains documents ne sont pas datés : l'ordre dans le temps est incertain.",
    "held_documents": "Des documents attendent une relecture, et n'ont pas été lus.",
    "damaged_records": "Des dossiers endommagés n'ont pas été lus.",
    "period_withheld": "Le modèle ignore quels documents datent des derniers jours. Demandez le plus récent.",
    "prompt_truncated": "Le modèle semble n'avoir lu qu'une partie des extraits. Vérifiez sa réponse.",
}
_CUT = "Cette réponse a été interrompue. Ne vous fiez pas à sa fin."
_NO_PASSAGE = "Aucun passage n'est indexé pour cette question : le modèle n'a pas été interrogé."
_NO_MODEL = "Aucun modèle n'est configuré : voici les meilleurs passages, et non une réponse."
_CITED = re.compile(r"\[(\d{1,4}(?:[,;] ?\d{1,4})*)\]")
_MARKUP = re.compile(r"[\\`*<>!|~$&]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]|:(?=//)|(?<=www)\.")


class RecordChat:
    """Says whose record an exchange read, what to be wary of, and which documents the answer cites."""

    def __init__(self, exchange: Exchange, briefing: Briefing) -> None:
        self._exchange, self._briefing = exchange, briefing
        self._titles = [self._title(citation) for citation in briefing.citations]

    @classmethod
    def open(
        cls, context: Context, llm: ChatClient | None, request: ChatRequest
    ) -> Self | Exchange | FixedReply:
        """When it cannot tell who is meant, it asks. A request for JSON gets no notice, and the error."""
        request = _with_configured_reason(context, request.model_copy(update={"messages": _spoken(request)}))
        try:
            exchange = Exchange.open(context, llm, request, ask=True)
        except SubjectError as error:
            question = _ONE_AT_A_TIME if error.code == "several_subjects" else _WHICH_PATIENT.get(error.code)
            if not question or request.wants_json or request.subject or request.cohort is not False:
                raise
            return FixedReply(_notices([question]).rstrip())
        return exchange if request.wants_json or not exchange.briefing else cls(exchange, exchange.briefing)

    def fields(self) -> Json:
        return self._exchange.fields() | {"sources": self._sources()}

    async def whole(self) -> Json:
        completion = await self._exchange.whole()
        for choice in completion["choices"]:
            text = self._own_words(choice["message"]["content"] or "")
            choice["message"]["content"] = self._opening() + text + self._ending(text, choice, completion)
        return completion

    async def chunks(self) -> AsyncGenerator[Json, None]:
        texts: dict[int, list[str]] = {}
        async with aclosing(self._exchange.chunks()) as chunks:
            async for chunk in chunks:
                is_first = not texts
                for choice in chunk["choices"]:
                    index, delta = choice["index"], choice["delta"]
                    text = self._own_words(delta.get("content", ""))
                    texts.setdefault(index, []).append(text)
                    if "role" in delta:
                        delta["content"] = self._opening() + text
                    elif choice["finish_reason"]:
                        yield chunk_of(index, {"content": self._ending("".join(texts[index]), choice, chunk)})
                yield chunk
                for source in self._sources() if is_first else ():
                    yield chunk_of(0, {}) | {"event": {"type": "source", "data": source}}

    def _opening(self) -> str:
        briefing, named_as = self._briefing, self._exchange.named_as
        if named_as:
            # The page keeps this line, beyond our erasure, and its user may have no right to the full name.
            read = f"dossier lu : « {_as_text(named_as)} »."
        elif briefing.subject:
            read = "dossier lu : celui que l'application a choisi."
        elif briefing.found.record:
            read = "aucun dossier de patient n'a été lu, seulement les textes de référence."
        else:
            read = "plusieurs dossiers ont été consultés."
        unasked = [] if self._exchange.llm else [_NO_MODEL if briefing.sources else _NO_PASSAGE]
        return _notices([read, *(_WARNINGS.get(each.code, each) for each in briefing.warnings), *unasked])

    def _own_words(self, text: str) -> str:
        if self._exchange.llm:
            return text
        return text.removeprefix(no_llm_notice(self._briefing.sources)).lstrip()

    def _ending(self, text: str, choice: Json, reply: Json) -> str:
        lines = [_CUT] if choice["finish_reason"] in CUT_REASONS else []
        known = {each.code for each in self._briefing.warnings}
        lines += [_WARNINGS[each["code"]] for each in reply.get("warnings", ()) if each["code"] not in known]
        cited = {int(number) for numbers in _CITED.findall(text) for number in re.findall(r"\d+", numbers)}
        numbered = enumerate(self._titles, 1) if self._exchange.llm else ()
        lines += [f"[{number}] {_as_text(title)}" for number, title in numbered if number in cited]
        return f"\n\n{_notices(lines)}".rstrip()

    def _sources(self) -> list[Json]:
        """Writes the passages as Open WebUI reads them. It merges those that share a `source`."""
        return [
            {
                "source": {"name": title},
                "document": [passage.page_content],
                "metadata": [{"source": f"passage-{number}", "name": title}],
                "text": passage.page_content,
            }
            for number, (title, passage) in enumerate(
                zip(self._titles, self._briefing.sources, strict=True), 1
            )
        ]

    def _title(self, citation: Citation) -> str:
        header = self._briefing.guard.restore(citation.header) or f"Passage {citation.number}"
        return " · ".join(filter(None, [header, citation.file]))


def _with_configured_reason(context: Context, request: ChatRequest) -> ChatRequest:
    reason = context.settings.chat_reason
    may_restore = reason and "reidentify" in context.caller.permissions and context.policy.reversible
    if not may_restore or ("reidentify" in request.model_fields_set and not request.reidentify):
        return request
    return request.model_copy(update={"reidentify": True, "reason": request.reason or reason})


def _spoken(request: ChatRequest) -> list[Message]:
    """Takes the notices back out, so that the model does not learn to write its own.

    A question that got only a notice goes too, unless the user then said who was meant: the two become one.
    """
    messages: list[Message] = []
    pending = ""
    for message in request.messages:
        text = text_of(message.content)
        if message.role == "assistant" and _NOTICES.search(text):
            said = _NOTICES.sub("", text).strip()
            if said or message.tool_calls:
                messages.append(_with_text(message, said))
            elif (
                messages
                and messages[-1].role == "user"
                and any(each in text for each in _WHICH_PATIENT.values())
            ):
                pending = text_of(messages.pop().content)
            else:
                messages.append(
                    _with_text(message, "Pas de réponse.")
                )  # Some templates need turns to alternate.
        elif message.role == "user" and pending:
            identity = as_identity(text)
            messages.append(_with_text(message, f"{pending}\n{identity}") if identity else message)
            pending = ""
        else:
            messages.append(message)
    return messages or request.messages


def _with_text(message: Message, text: str) -> Message:
    return message.model_copy(update={"content": [Part(type="text", text=text)]})


def _notices(lines: Iterable[str]) -> str:
    return "".join(map(_NOTICE.format, lines))


def _as_text(written: str) -> str:
    """Keeps a name or a title on one line, and from being read as Markdown or HTML."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(written.split()))
