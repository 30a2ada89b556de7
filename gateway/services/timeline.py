"""A record's timeline: what is sealed with each document at ingest, and how it is read back.

A document never holds its real day. It holds the day as the policy writes it, and the name under which the
alias table has the real one, which therefore expires with the mapping.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from paravent.alias_format import ALIAS
from paravent.dates import parse_date
from paravent.normalise import folded_words
from paravent.policies.schema import Policy
from paravent.store import StoredDocument
from paravent.subject import Subject
from paravent.timeline.dated import written_days
from paravent.timeline.day import FoundDay, find_day
from paravent.timeline.outline import Outline
from paravent.timeline.sections import Section, find_sections
from paravent.timeline.sex import find_sex
from paravent.timeline.types import find_type, named_type
from paravent.transform.aliases import AliasTable
from paravent.transform.cues import Sex
from paravent.transform.rewrite import replacement_for
from paravent.transform.spellings import keep_spelling

# Not "created" or "modified", which say when a file was saved.
_DAY_KEYS = ("documentdate", "datedocument", "datedudocument", "docdate", "date", "day", "jour")
_TYPE_KEYS = (
    "documenttype",
    "typedocument",
    "typededocument",
    "doctype",
    "type",
    "kind",
    "category",
    "categorie",
)
_PAGE_KEYS = ("page", "start_index")
_DECLARED = -1  # The doubt of a day that was not looked for in the text.
_MOSTLY = 0.8


class Traits(NamedTuple):
    """Holds what a clear document says of itself."""

    day: FoundDay | None
    type: str | None
    sex: Sex | None


def read_traits(
    text: str,
    metadata: Mapping[str, Any],
    subject: Subject | None,
    day: date | None = None,
    kind: str | None = None,
) -> Traits:
    """Trusts the metadata first, then the `day` and `kind` of a structured header, then the text."""
    given = {"".join(folded_words(key)): str(value) for key, value in metadata.items() if value}
    day = next(filter(None, (parse_date(given[key]) for key in _DAY_KEYS if key in given)), day)
    labels = [*(given[key] for key in _TYPE_KEYS if key in given), kind or ""]
    outline = Outline(text)
    document_type = next(filter(None, map(named_type, filter(None, labels))), None) or find_type(outline)
    born = subject.birth_date if subject else None
    found = FoundDay(day, _DECLARED) if day else find_day(outline, document_type, born)
    return Traits(found, document_type, find_sex(outline, subject))


def stored_timeline(
    traits: Traits, text: str, policy: Policy, table: AliasTable, subject: Subject | None
) -> dict[str, Any]:
    """Makes what is sealed with the pseudonymised `text`. It may add the day to the table."""
    timeline = {"type": traits.type, "sex": traits.sex, "sections": stored_sections(text)}
    action = policy.entities["DATE"].action
    if traits.day is None or action in ("mask", "block"):
        return timeline
    day, label = traits.day.day, None
    written = f"{day:%d/%m/%Y}"
    if action == "keep":
        return timeline | {"label": written, "kept": True, "doubt": traits.day.doubt}
    # Beside a day that the reader knows, a label would give all the others away.
    if day not in {subject and subject.birth_date, *written_days(text)} and not table.is_public(day):
        label = replacement_for(written, "DATE", action, policy, table)
    alias = ALIAS.fullmatch(label or "")
    name = alias["name"] if alias else keep_spelling(written, "", "DATE", policy, table)
    return timeline | {"label": label, "name": name, "doubt": traits.day.doubt}


def stored_sections(text: str) -> list[list[Any]]:
    return [list(section) for section in find_sections(text)]


def real_day(timeline: Mapping[str, Any], table: AliasTable) -> date | None:
    written = timeline["label"] if timeline.get("kept") else table.spelling(timeline.get("name"))
    return parse_date(written) if written else None


class TimelineEntry(NamedTuple):
    day: date | None  # The real one, which is never for a prompt.
    label: str | None  # The day as the policy writes it.
    rank: int | None  # Of the day, from 0. It needs no mapping.
    type: str | None
    file: int  # The index of the first page of its file.
    sections: tuple[Section, ...]


@dataclass(frozen=True, eq=False)
class Timeline:
    entries: tuple[TimelineEntry, ...] = field(repr=False)  # One for each document.
    order: tuple[int, ...]  # Their indexes, undated first, then from the oldest.
    sex: Sex | None


class _Cached(NamedTuple):
    documents: list[int]
    names: list[str | None]
    days: list[str | None]
    timeline: Timeline


# Under the newest document, so that a timeline leaves memory when the store lets go of its documents.
_CACHE: WeakKeyDictionary[StoredDocument, _Cached] = WeakKeyDictionary()


def read_timeline(documents: Sequence[StoredDocument], table: AliasTable) -> Timeline:
    """Reads the timeline of all a record's documents, in the order in which the record gives them."""
    if not documents:
        return Timeline((), (), None)
    identities, cached = list(map(id, documents)), _CACHE.get(documents[-1])
    if cached and cached.documents == identities and cached.days == list(map(table.spelling, cached.names)):
        return cached.timeline
    names = [document.content.get("timeline", {}).get("name") for document in documents]
    timeline = _assemble(documents, table)
    _CACHE[documents[-1]] = _Cached(identities, names, list(map(table.spelling, names)), timeline)
    return timeline


def _assemble(documents: Sequence[StoredDocument], table: AliasTable) -> Timeline:
    stored = [document.content.get("timeline", {}) for document in documents]
    files = _files(documents)
    # Pages are joined here and not at ingest, for they may be reviewed, replaced or erased one by one.
    dating = [min((stored[at] for at in pages), key=lambda one: one.get("doubt", 1000)) for pages in files]
    days = [real_day(one, table) for one in dating]
    keys = [_label_order(one.get("label")) for one in dating]
    if all(day or not key for day, key in zip(days, keys, strict=True)):
        keys = [(0, day.toordinal()) if day else None for day in days]
    ranks = {key: rank for rank, key in enumerate(sorted(set(filter(None, keys))))}

    entries: dict[int, TimelineEntry] = {}
    for pages, dated, day, key in zip(files, dating, days, keys, strict=True):
        document_type = next(filter(None, (stored[at].get("type") for at in pages)), None)
        for at in pages:
            sections = stored[at].get("sections") or [[0, sum(map(len, documents[at].chunks)), "body", ""]]
            rank, own = ranks[key] if key else None, tuple(Section(*each) for each in sections)
            entries[at] = TimelineEntry(day, dated.get("label"), rank, document_type, pages[0], own)
    in_order = sorted(zip(keys, files, strict=True), key=lambda pair: pair[0] or (-1, 0))
    sexes = Counter(one["sex"] for one in stored if one.get("sex"))
    return Timeline(
        tuple(entries[at] for at in range(len(documents))),
        tuple(at for _, pages in in_order for at in pages),
        next((sex for sex, count in sexes.items() if count >= _MOSTLY * sexes.total()), None),
    )


def _files(documents: Sequence[StoredDocument]) -> list[list[int]]:
    """Groups the indexes of each file's pages. Its rows, messages and attachments are documents apart."""
    files: defaultdict[object, list[tuple[list[int], int]]] = defaultdict(list)
    for at, document in enumerate(documents):
        source, metadata = document.content.get("source"), document.content.get("metadata", {})
        place = [metadata[key] for key in _PAGE_KEYS if isinstance(metadata.get(key), int)]
        # One name may be given to a whole system's documents, which their own dates then tell apart.
        part = repr([metadata.get(key) for key in ("sheet", "row", "attachment", *_DAY_KEYS)])
        files[(source, part) if source and place else at].append((place, at))
    grouped = []
    for pages in files.values():
        is_one_file = len({tuple(place) for place, _ in pages}) == len(pages) or not any(
            "start_index" in documents[at].content["metadata"] for _, at in pages
        )
        grouped += [[at for _, at in sorted(pages)]] if is_one_file else [[at] for _, at in pages]
    return grouped


def _label_order(label: str | None) -> tuple[int, int] | None:
    if not label:
        return None
    if (alias := ALIAS.fullmatch(label)) and (interval := alias["interval"]):
        return ord(interval[1]), int(interval[2:])
    day = parse_date(re.sub(r"\[(\d{4})\]", r"01/01/\1", label))
    return (0, day.toordinal()) if day else None
