"""A subject's row, and the forms of a name that go, hashed under a key, into the name index."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from jellyfish import metaphone
from sqlalchemy import Row, exc

from paravent.normalise import folded_words
from paravent.store.cipher import STORE_FORMAT, new_id, new_secret
from paravent.store.formats import StoredIdentity, open_identity, seal_identity
from paravent.store.schema import NAME, NAMES, RECORDS, SUBJECT
from paravent.store.session import Session
from paravent.subject import Identifier, Subject, identifiers_of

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
        "identity": seal_identity(
            session.epoch.row_key(tag, secret), StoredIdentity(subject) if subject else None, kind
        ),
        "version": new_id(),
        "written_at": session.now(),
        "lookups_format": STORE_FORMAT,
    }
    # On PostgreSQL another writer may be doing the same, and then its row stands.
    with suppress(exc.IntegrityError), session.connection.begin_nested():
        session.connection.execute(RECORDS.insert(), row)
        session.add_names(NAME, session.name_lookups(identity_tokens(subject) if subject else ()), tag)
    return session.find(id_hash)


def set_identity(session: Session, row: Row[Any], subject: Subject) -> None:
    """Replaces a subject's identity and its look-ups. An id that it replaces is remembered as its own."""
    row_key = session.row_key(row)
    before = open_identity(row_key, row)
    assert before
    former = [one for one in dict.fromkeys([*before.former_ids, before.subject.id]) if one != subject.id]
    sealed = seal_identity(row_key, StoredIdentity(subject, former), SUBJECT)
    session.update_record(row.tag, identity=sealed, lookup=session.id_lookup(subject.id))
    index_identity(session, row.tag, subject)


def index_identity(session: Session, tag: str, subject: Subject) -> None:
    session.connection.execute(NAMES.delete().filter_by(tag=tag, kind=NAME))
    session.add_names(NAME, session.name_lookups(identity_tokens(subject)), tag)
    session.update_record(tag, lookups_format=STORE_FORMAT)


def identity_tokens(subject: Subject) -> set[str]:
    forms: set[str] = set()
    for name in (subject.given_name, subject.family_name, subject.birth_name):
        words = folded_words(name or "")
        forms |= {"".join(words), *(run for run in _runs(words) if run not in _PARTICLES)}
    tokens = _spelt_or_heard(forms - {""}) | {number_token(one.number) for one in identifiers_of(subject)}
    tokens |= set(map(unit_token, subject.units))
    return tokens | {birth_token(subject.birth_date)} if subject.birth_date else tokens


def number_token(number: str) -> str:
    return f"number {number}"


def unit_token(unit: str) -> str:
    return f"unit {unit}"


def birth_token(day: date) -> str:
    return f"born {day}"


def any_authority(number: str) -> str:
    """Writes the form under which an erasure bars a bare number that some authority had given."""
    return Identifier(number, "*").written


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
    given = folded_words(subject.given_name or "")
    names = [folded_words(name) for name in (subject.family_name, subject.birth_name) if name]
    families = {form for name in names for form in ("".join(name), *set(name) - _PARTICLES)} - {""}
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
