"""The answer to an access request (art. 15), as a document that the subject can read."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import cache, partial
from typing import Any, NamedTuple

from paravent.audit import access_wording
from paravent.audit.signing import now
from paravent.errors import InputError
from paravent.services.context import Context
from paravent.services.erase.mentions import find_traces
from paravent.services.erase.recipients import Event, deliveries
from paravent.services.erase.third_parties import Ownership, Written
from paravent.services.reasons import name_words, require_reason, without_identity
from paravent.services.reidentify import metadata_places, text_places
from paravent.services.timeline import read_timeline
from paravent.store import StoredDocument
from paravent.subject import Subject, identifiers_of
from paravent.transform.spellings import Path, map_leaves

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
    context: Context, subject: Subject | str, reason: str, *, language: str = "fr", show_others: bool = False
) -> str:
    """Writes the answer as one page, in "fr" or "en". Unless `show_others`, it withholds other people's
    identifiers, and the held documents, which nobody has checked yet."""
    from paravent.audit.page import render

    record, reason = context.record(subject, "reidentify"), require_reason(reason)
    if language not in access_wording.LANGUAGES:
        raise InputError('The language of the answer is "fr" or "en". Choose one.')
    documents, table = record.documents(), context.aliases(record, record.aliases())
    timeline, held = read_timeline(documents, table), record.held_or_damaged()
    copier = _Copier(Ownership(record.identity, table), documents, show_others)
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
        uses=_uses(history, copier.withheld),
    )


class _Copier:
    """Gives a record's documents back as they were written, but for what is withheld."""

    def __init__(self, ownership: Ownership, documents: Sequence[StoredDocument], show_others: bool) -> None:
        self._ownership, self._show_others = ownership, show_others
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
            leaves[path] = self._pieces(text, list(self._ownership.read(text, places)))
            return leaf

        map_leaves(document.content["metadata"], note)
        # Nested values are listed under their top key.
        fields = [(leaves[path[0], None], value) for path, value in leaves.items() if path[-1] is not None]
        return fields, self._pieces(*self._read(document))

    def _read(self, document: StoredDocument) -> tuple[str, list[Written]]:
        text = "".join(document.chunks)
        return text, list(self._ownership.read(text, text_places(document.content, text)))

    def _pieces(self, text: str, values: Sequence[Written]) -> Pieces:
        pieces: Pieces = []
        for one, is_others in self._ownership.judge(values):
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


def _uses(history: Sequence[Event], withheld: set[tuple[str, str]]) -> Counter[Use]:
    """Counts the entries of the audit log by day and operator. A reason may name a third party too."""
    names = name_words(value for entity, value in withheld if entity == "PERSON")
    hidden = [*(value for _, value in withheld), *names]
    screened = cache(lambda reason: without_identity(reason, None, hidden) if reason else "")
    return Counter(
        Use(event["time"][:10], event["actor"], kind, screened(event["details"].get("reason")))
        for event in history
        if (kind := access_wording.use_of(event["action"]))
    )
