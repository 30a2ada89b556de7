"""Whether two identities are one person."""

import re
from collections.abc import Sequence
from itertools import product, starmap

from paravent.connectors.sources.identity import TRAITS_PREFIX
from paravent.finding import Known
from paravent.names import Name, is_same_name, own_names
from paravent.normalise import fold
from paravent.subject import INS, Subject, every_id, identifiers_of


def completed(subject: Subject, patient: Subject) -> Subject:
    """Fills in what the subject lacks from a header, a folder or a duplicate, and never renames."""
    family = subject.family_name or patient.family_name
    if (
        not subject.birth_name
        and _names_agree(family, patient.birth_name)
        and _names_agree(family, patient.family_name) is False
    ):
        family = patient.family_name  # Only her birth name was known, and it is kept as such.
    return Subject(
        subject.id,
        subject.given_name or patient.given_name,
        family,
        subject.birth_date or patient.birth_date,
        subject.birth_name or patient.birth_name,
        [*subject.identifiers, *(one.written for one in identifiers_of(patient))],
        [*{*subject.units, *patient.units}],
    )


def is_same(one: Subject, other: Subject) -> bool:
    if not is_compatible(one, other):
        return False
    if {*every_id(one)} & {*every_id(other)}:
        return True
    # Two numbers of one kind are two people, whatever their names. Of different kinds, they say nothing.
    given, family, born = fields_agree(one, other)
    return not are_alike(one.id, other.id) and bool(family or (given and born))


def is_another_person(stored: Subject, given: Subject) -> bool:
    """Tells whether any trait differs by more than its spelling: twins differ by a given name alone."""
    return False in fields_agree(stored, given) or has_another_ins(stored, given)


def has_married(stored: Subject, given: Subject) -> bool:
    """Tells whether only the usual name differs, where the given name and the birth date both agree."""
    is_opposed = has_another_ins(stored, given) or bool(stored.birth_name and given.birth_name)
    return not is_opposed and fields_agree(stored, given) == [True, False, True]


def married_names(stored: Sequence[Subject], given: Sequence[Subject]) -> list[Known]:
    """Lists the names to hide that the records do not take: only a correction renames a subject."""
    married = (one for one in given if any(has_married(each, one) for each in stored))
    return [Known("PERSON", name) for one in married for name in own_names(one)]


def is_vouched_for(stored: Subject, given: Subject) -> bool:
    """Tells whether the traits themselves say that this is one person."""
    return fields_agree(stored, given).count(True) > 1 and not is_another_person(stored, given)


def has_another_ins(one: Subject, other: Subject) -> bool:
    ours, theirs = ({i.number[:13] for i in identifiers_of(s) if i.authority == INS} for s in (one, other))
    return bool(ours and theirs and not ours & theirs)


def is_compatible(one: Subject, other: Subject) -> bool:
    given, family, born = fields_agree(one, other)
    if family is False and given and born:
        return True  # A married name.
    return False not in (given, family, born)


def fields_agree(one: Subject, other: Subject) -> list[bool | None]:
    """Compares the given names, the family names and the birth dates. None is where one side does not say."""
    born = one.birth_date == other.birth_date if one.birth_date and other.birth_date else None
    names = [_given_names_agree(one.given_name, other.given_name), _family_names_agree(one, other)]
    swapped = [
        _names_agree(one.given_name, other.family_name),
        _names_agree(one.family_name, other.given_name),
    ]
    return [*(swapped if all(swapped) else names), born]


def _given_names_agree(one: str | None, other: str | None) -> bool | None:
    """Compares the first given names: Anne is not Marie Anne, and Jean is not Jean-Pierre."""
    names = [Name.parse(name or "") for name in (one, other)]
    if not all(name.parts for name in names):
        return None
    return any(
        is_same_name("".join(first.parts[0]), "".join(second.words[:count]))
        for first, second in (names, names[::-1])
        for count in range(len(second.parts[0]), len(second.words) + 1)
    )


def _family_names_agree(one: Subject, other: Subject) -> bool | None:
    """Compares birth names, which never change. Where one is missing, any name in common agrees."""
    if one.birth_name and other.birth_name:
        return _names_agree(one.birth_name, other.birth_name)
    pairs = product((one.family_name, one.birth_name), (other.family_name, other.birth_name))
    return max((found for found in starmap(_names_agree, pairs) if found is not None), default=None)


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
