"""A subject's row, and the forms of a name that go, hashed under a key, into the name index."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from jellyfish import metaphone
from sqlalchemy import Row, exc

from paravent.normalise import folded_words
from paravent.store.cipher import new_id, new_secret
from paravent.store.formats import open_identity, seal_identity
from paravent.store.schema import NAME, NAMES, RECORDS, SUBJECT
from paravent.store.session import Session
from paravent.subject import Subject

_LONGEST_RUN = 4
# Stored lookups depend on these lists, so they do not follow those of detection.
_TITLES = frozenset({"m", "mr", "mme", "mlle", "dr", "pr", "me", "monsieur", "madame", "docteur"})
_PARTICLES = frozenset({"le", "la", "les", "de", "du", "des", "d", "l", "el", "al", "da", "di", "van", "von"})
# Metaphone is English. These bring French spellings of one sound together first.
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        (r"e?aul?[tdx]?$|eau|au", "o"),
        (r"bv", "v"),
        (r"ph", "f"),
        (r"(?<![cs])h", ""),
        (r"y", "i"),
        (r"(?<=..)e?[stdxz]*$", ""),
    ]
]


def updated(stored: Subject, given: Subject) -> Subject:
    return Subject(
        stored.id,
        given.given_name or stored.given_name,
        given.family_name or stored.family_name,
        given.birth_date or stored.birth_date,
    )


def find_or_insert(session: Session, id_hash: bytes, kind: str, subject: Subject | None) -> Any:
    if subject:
        session.refuse_if_erased(subject.id)
    if found := session.find(id_hash):
        return found
    tag, secret = new_id(), new_secret()
    row = {
        "tag": tag,
        "kind": kind,
        "lookup": session.epoch.key.blind(id_hash),
        "wrapped_key": session.epoch.wrap(tag, secret),
        "identity": seal_identity(session.epoch.row_key(tag, secret), subject, kind),
        "version": new_id(),
        "written_at": time.time(),
    }
    # On PostgreSQL another writer may be doing the same, and then its row stands.
    with suppress(exc.IntegrityError), session.connection.begin_nested():
        session.connection.execute(RECORDS.insert(), row)
        session.add_names(NAME, session.name_lookups(identity_tokens(subject) if subject else ()), tag)
    return session.find(id_hash)


def update_identity(session: Session, row: Row[Any], given: Subject) -> None:
    row_key = session.row_key(row)
    identity = updated(open_identity(row_key, row) or given, given)
    session.update_record(row.tag, identity=seal_identity(row_key, identity, SUBJECT))
    session.connection.execute(NAMES.delete().filter_by(tag=row.tag, kind=NAME))
    session.add_names(NAME, session.name_lookups(identity_tokens(identity)), row.tag)


def identity_tokens(subject: Subject) -> set[str]:
    forms: set[str] = set()
    for name in (subject.given_name, subject.family_name):
        words = folded_words(name or "")
        forms |= {"".join(words), *(run for run in _runs(words) if run not in _PARTICLES)}
    return _spelt_or_heard(forms - {""})


def question_tokens(words: Sequence[str]) -> set[str]:
    return _spelt_or_heard(_runs(words))


def mark_token(mark: str) -> str:
    return f"mark {mark}"


def mention_tokens(mentions: Iterable[str]) -> set[str]:
    """Indexes the names in a text. A short one must match whole, or "Léo Vasseur" would be his mother."""
    tokens = set()
    for mention in set(mentions):
        words = folded_words(mention)
        words = words[1:] if len(words) > 1 and words[0] in _TITLES else words
        if words:
            tokens.add(f"whole {''.join(words)}")
        if len(words) > 2:
            parts = {*_runs(words), words[0] + words[-1]} - set(words)
            tokens |= {f"part {part}" for part in parts}
    return tokens


def mentioned_as(subject: Subject) -> set[str]:
    """Returns the mention tokens that may stand for this subject."""
    given, family = folded_words(subject.given_name or ""), folded_words(subject.family_name or "")
    if not family:
        return set()
    families = {"".join(family), *(word for word in family if word not in _PARTICLES)}
    givens = {"".join(given), *given[:1]} - {""}
    initials = {"".join(word[0] for word in given[:count]) for count in (1, len(given))}

    def joined(firsts: set[str]) -> set[str]:
        return {name for first in firsts for last in families for name in (first + last, last + first)}

    whole = families | joined(givens | initials)
    return {f"whole {name}" for name in whole} | {f"part {name}" for name in joined(givens)}


def _runs(words: Sequence[str]) -> Iterator[str]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_RUN, len(words)) + 1):
            yield "".join(words[start:end])


def _spelt_or_heard(forms: Iterable[str]) -> set[str]:
    tokens = set()
    for form in set(forms):
        tokens.add(f"spelt {form}")
        if len(form) >= 4 and form.isalpha() and (sound := _sound(form)):
            tokens.add(f"heard {sound}")
    return tokens


def _sound(word: str) -> str:
    for pattern, sound in _SOUNDS:
        word = pattern.sub(sound, word)
    return metaphone(word)
