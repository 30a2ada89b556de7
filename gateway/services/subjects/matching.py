"""Whether two identities are one person."""

import re
from dataclasses import replace

from paravent.connectors.sources.identity import TRAITS_PREFIX
from paravent.names import Name, is_same_name
from paravent.normalise import fold
from paravent.store import updated
from paravent.subject import Subject


def completed(subject: Subject, patient: Subject) -> Subject:
    """Fills in what the subject lacks from a header or a folder, and never renames."""
    return updated(replace(patient, id=subject.id), subject)


def is_same(one: Subject, other: Subject) -> bool:
    if not is_compatible(one, other):
        return False
    if one.id == other.id:
        return True
    # Two numbers of one kind are two people, whatever their names. Of different kinds, they say nothing.
    given, family, born = fields_agree(one, other)
    return not are_alike(one.id, other.id) and bool(family or (given and born))


def is_another_person(stored: Subject, given: Subject) -> bool:
    """Tells a mistyped id from a correction: a field may change if as many others vouch for it."""
    agreement = fields_agree(stored, given)
    return agreement.count(False) > agreement.count(True)


def is_compatible(one: Subject, other: Subject) -> bool:
    given, family, born = fields_agree(one, other)
    if family is False and given and born:
        return True  # A married name.
    return False not in (given, family, born)


def fields_agree(one: Subject, other: Subject) -> list[bool | None]:
    """Compares the given names, the family names and the birth dates. None is where one side does not say."""
    born = one.birth_date == other.birth_date if one.birth_date and other.birth_date else None
    names = [_names_agree(one.given_name, other.given_name), _names_agree(one.family_name, other.family_name)]
    swapped = [
        _names_agree(one.given_name, other.family_name),
        _names_agree(one.family_name, other.given_name),
    ]
    return [*(swapped if all(swapped) else names), born]


def _names_agree(one: str | None, other: str | None) -> bool | None:
    short, long = sorted((Name.parse(name or "").words for name in (one, other)), key=len)
    if not short:
        return None
    return "".join(short) == "".join(long) or all(
        any(is_same_name(word, each) for each in long) for word in short
    )


def has_no_number(subject: Subject) -> bool:
    return subject.id.startswith(TRAITS_PREFIX)


def are_alike(one: str, other: str) -> bool:
    """Tells whether two ids are of one kind, as pat-001 and pat-014, or two numbers of about one length."""
    shapes = {re.sub(r"\d+", "0", fold(each)) for each in (one, other)}
    return len(shapes) == 1 and "0" in shapes.pop() and abs(len(one) - len(other)) <= 2
