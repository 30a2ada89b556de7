"""The answer to an access request (art. 15), as a document that the subject can read."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, partial
from typing import Any, NamedTuple

from paravent.anonymizer import passing_scope
from paravent.audit import access_wording
from paravent.audit.signing import now
from paravent.errors import InputError
from paravent.services.context import Context
from paravent.services.erase.export import record_to_export
from paravent.services.erase.mentions import find_traces
from paravent.services.erase.recipients import Event, deliveries
from paravent.services.erase.third_parties import Ownership, Written
from paravent.services.reasons import name_words, require_reason, without_identity
from paravent.services.reidentify import metadata_places, text_places
from paravent.services.timeline import read_timeline
from paravent.store import StoredDocument
from paravent.subject import Subject, identifiers_of
from paravent.transform.spellings import Path, map_leaves

_LONG_NUMBER = re.compile(r"\b[^\W\d]{0,4}\d{5,}\w*")

Pieces = list[str | None]  # A text, with None in place of each value that is withheld.


class CopiedDocument(NamedTuple):
    day: date | None
    type: str | None
    metadata: list[tuple[Pieces, Pieces]]
    text: Pieces


class Use(NamedTuple):
    """Describes what one operator did on one day."""

    day: str
    operator: str
    kind: str  # As `access_wording.use_of` gives it.
    reason: str


def export_html(
    context: Context,
    subject: Subject | str,
    reason: str,
    *,
    language: str = "fr",
    show_others: bool = False,
    own: Sequence[str] = (),
) -> str:
    """Writes the answer as one page, in "fr" or "en". Unless `show_others`, it withholds other people's
    identifiers, and the held documents, which nobody has checked yet. `own` has addresses and numbers that
    are the subject's, where the documents do not make it plain."""
    from paravent.audit.page import render

    record, reason = record_to_export(context, subject), require_reason(reason)
    if language not in access_wording.LANGUAGES:
        raise InputError('The language of the answer is "fr" or "en". Choose one.')
    documents, table = record.documents(), context.aliases(record, record.aliases())
    timeline, held = read_timeline(documents, table), record.held_or_damaged()
    copier = _Copier(
        Ownership(record.identity, table, [own] if isinstance(own, str) else own), documents, show_others
    )
    copies = [
        CopiedDocument(timeline.entries[at].day, timeline.entries[at].type, *copier.copy(documents[at]))
        for at in timeline.order
    ]
    mentions = find_traces(context, record, remove=False).counts()["records"]
    context.log("export", record, reason=reason, documents=len(documents), others_withheld=not show_others)
    history = context.store.history(record)
    return render(
        "access.html",
        language=language,
        say=partial(access_wording.say, language),
        today=now(),
        settings=context.settings,
        retention=context.policy.retention,
        subject=record.identity,
        numbers=[one.written.replace("^^^", " ") for one in identifiers_of(record.identity)],
        documents=copies,
        show_others=show_others,
        withheld=copier.count,
        has_lost_values=copier.has_lost_values,
        held=[content["text"] for content in held.values() if content and show_others],
        waiting=sum(not (content and show_others) for content in held.values())
        + context.store.count_as_candidate(record.identity.id),
        mentions=mentions,
        legal_holds=record.legal_holds(),
        restrictions=record.restrictions(),
        recipients=deliveries(history),
        uses=_uses(
            history,
            (lambda reason: reason) if show_others else partial(_screened, context, record.identity, copier),
        ),
    )


class _Copier:
    """Gives a record's documents back as they were written, but for what is withheld."""

    def __init__(self, ownership: Ownership, documents: Sequence[StoredDocument], show_others: bool) -> None:
        self.ownership, self._show_others = ownership, show_others
        self.withheld: set[tuple[str, str]] = set()  # Entities and values.
        self.count = 0
        self.has_lost_values = False
        for document in documents:
            ownership.learn(self._read(document)[1])

    def copy(self, document: StoredDocument) -> tuple[list[tuple[Pieces, Pieces]], Pieces]:
        leaves: dict[Path, Pieces] = {}

        def note(leaf: Any, _key: str, path: Path) -> Any:
            text = "" if leaf is None else str(leaf)
            places = metadata_places(document.content, path, text)
            leaves[path] = self._pieces(text, list(self.ownership.read(text, places)))
            return leaf

        map_leaves(document.content["metadata"], note)
        # Nested values are listed under their top key.
        fields = [(leaves[path[0], None], value) for path, value in leaves.items() if path[-1] is not None]
        return fields, self._pieces(*self._read(document))

    def _read(self, document: StoredDocument) -> tuple[str, list[Written]]:
        text = "".join(document.chunks)
        return text, list(self.ownership.read(text, text_places(document.content, text)))

    def _pieces(self, text: str, values: Sequence[Written]) -> Pieces:
        pieces: Pieces = []
        for one, is_others in self.ownership.judge(values):
            if one.value is None:
                self.has_lost_values = True
                pieces += one.before, text[one.place.start : one.place.end]
            elif is_others and not self._show_others:
                self.withheld.add((one.entity, one.value))
                self.count += 1
                pieces += one.before, None
            else:
                pieces += one.before, one.value
        return [*pieces, text[values[-1].place.end if values else 0 :]]


def _screened(context: Context, subject: Subject, copier: _Copier, reason: str) -> str:
    """Takes other people out of a reason, which may name some who are in none of the subject's documents."""
    findings = context.models.pseudonymiser.find(reason, passing_scope(subject))
    found = {(each.entity, reason[each.start : each.end]) for each in findings if each.kind == "direct"}
    others = copier.withheld | {pair for pair in found if not copier.ownership.is_own(*pair)}
    names = name_words(value for entity, value in others if entity == "PERSON")
    # A record's number comes with no label in a reason.
    numbers = (
        each for each in _LONG_NUMBER.findall(reason) if not copier.ownership.is_own("PATIENT_ID", each)
    )
    return without_identity(reason, None, [*(value for _, value in others), *names, *numbers])


def _uses(history: Sequence[Event], screen: Callable[[str], str]) -> Counter[Use]:
    """Counts the entries of the audit log by day and operator."""
    screened = cache(lambda reason: screen(reason) if reason else "")
    return Counter(
        Use(event["time"][:10], event["actor"], kind, screened(event["details"].get("reason")))
        for event in history
        if (kind := access_wording.use_of(event["action"]))
    )
