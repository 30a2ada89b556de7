import hashlib
import re

import pytest
from hypothesis import given, strategies as st

from paravent import BlockedError, Policy, Subject
from paravent.alias_format import ALIAS
from paravent.dates import parse_date
from paravent.transform.aliases import AliasTable
from paravent.transform.restore import restore
from paravent.transform.rewrite import rewrite
from tests.marked import parse

HDS = Policy.load("hds")


def digest(purpose, value):
    return hashlib.blake2b(f"{purpose} {value}".encode(), key=b"test").hexdigest()


def rewritten(sentence, table=None, subject=None, policy=HDS):
    return rewrite(*parse(sentence, policy), policy, table or AliasTable(digest), subject).text


def numbers(*documents, subject=None, reversible=True):
    """The person's number at each mention, with the table stored and reloaded between documents."""
    found, stored = [], None
    for document in documents:
        table = AliasTable(digest, stored, reversible=reversible)
        found += re.findall(
            r"PERSONNE_(\d+)", rewritten(re.sub(r"\]", "](PERSON)", document), table, subject)
        )
        stored = table.to_bytes()
    return [int(number) for number in found]


@pytest.mark.parametrize("reversible", [True, False])
def test_the_subject_has_one_alias_in_every_spelling(patient, reversible):
    documents = ["Dr [Roy] voit [VASSEUR Odile]", "[O. Vasseur], Mme [Vasseur], mme [vaseur], [Odile]"]
    assert numbers(*documents, subject=patient, reversible=reversible) == [2, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        (["Mme [Vasseur] et sa fille [Claire Vasseur]", "[Claire] et Mme [Vasseur]"], [1, 2, 2, 1]),
        (["[Odile Vasseur], née le. M. [Vasseur] et [Paul Vasseur]"], [1, 2, 2]),
        (["Mme [Vasseur] et [P. Vasseur]"], [1, 2]),
        (["Son mari, M. [Vasseur], accompagne Mme [Vasseur]"], [2, 1]),
        (["Mme [Vasseur] voit le Dr [Vasseur]"], [1, 2]),
        (["Mme [Vasseur] voit Mme [Vasseur-Roy]"], [1, 2]),
        (["Elle ne le prend plus. Mme [Vasseur] va bien"], [1]),
        (["Mme [Vasseur] et son fils [Luc], né le 03/05/1980"], [1, 2]),
        (["[VASSEUR Odile], né le 02/04/1951", "Mme [Odile Vasseur]", "Mme [Vasseur]"], [1, 1, 1]),
    ],
)
def test_relatives_who_share_the_surname_are_kept_apart(patient, documents, expected):
    assert numbers(*documents, subject=patient) == expected


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        (["Dr [Le Goff]", "Dr [Anne LE GOFF]", "[A. Le Goff]"], [1, 1, 1]),
        (["[Jean Roy] et [Jean-Pierre Roy]"], [1, 2]),
        (["[Jean Roy], [Luc Roy] et M. [Roy]", "M. [Roy]"], [1, 2, 3, 3]),
        (["[J.-P. Roy] et [Jean-Pierre ROY]"], [1, 1]),
        (["Mme [Roy] et sa fille [Claire Roy]", "Mme [Roy], [Claire]"], [1, 2, 1, 2]),
        (["Sa fille [Claire Roy] appelle. Mme [Roy] passera"], [1, 1]),
        (["Le Dr [Roy] voit Mme [Anne Roy]", "Mme [Roy], Dr [Roy]"], [1, 2, 2, 1]),
    ],
)
def test_a_short_name_joins_the_one_person_it_can_be(documents, expected):
    assert numbers(*documents) == expected


def test_a_given_name_one_letter_from_the_subjects_is_someone_else():
    julie = Subject("1", "Julie", "Roy")
    assert numbers("[Julie Roy], [Julien Roy], [Jullie Roy]", subject=julie) == [1, 2, 1]


def test_two_addresses_with_the_same_digits_have_two_aliases():
    assert len(set(rewritten("[10.1.11.1](IP_ADDRESS) [10.11.1.1](IP_ADDRESS)").split())) == 2


def test_dates_keep_their_intervals_and_a_birth_date_has_none():
    sentence = (
        "[02/04/1951](BIRTH_DATE) [1er mars 2024](DATE) [15/03/24](DATE) [2024-03-01](DATE) [mai 2020](DATE)"
    )
    assert rewritten(sentence) == "[NAISSANCE_001] [DATE_001 J+0] [DATE_002 J+14] [DATE_001 J+0] [DATE_003]"


def test_one_number_in_two_spellings_has_one_alias():
    assert (
        rewritten("[06 39 98 11 22](PHONE) [+33 6.39.98.11.22](PHONE)") == "[TELEPHONE_001] [TELEPHONE_001]"
    )


def test_the_other_actions(policy_with):
    policy = policy_with("entities: {POSTCODE: generalise, BIRTH_DATE: generalise, PHONE: mask, IBAN: block}")
    sentence = (
        "[97 ans](AGE) [41000](POSTCODE) [2/4/1951](BIRTH_DATE) [0639981122](PHONE) [maçon](PROFESSION)"
    )
    assert rewritten(sentence, policy=policy) == "[plus de 89 ans] [41xxx] [1951] [REDACT] maçon"
    with pytest.raises(BlockedError, match="1 IBAN"):
        rewritten("[FR76](IBAN)", policy=policy)


def test_shifted_dates_move_together(policy_with):
    shifted = rewritten(
        "[10/03/2024](DATE) [11/03/2024](DATE)", policy=policy_with("entities: {DATE: shift}")
    )
    first, second = map(parse_date, shifted.split())
    assert (second - first).days == 1
    assert "03/2024" not in shifted


def test_an_irreversible_table_holds_no_value_and_still_knows_a_name_again():
    table = AliasTable(digest, reversible=False)
    rewritten("[Anne Kerbrat](PERSON) [06 39 98 11 22](PHONE)", table)
    assert table.mapping() == {}
    assert not re.search(rb"(?i)kerbrat|0639981122|06 39", table.to_bytes())
    assert [item.value for item in table.known("Vu avec KERBRAT et Morin")] == ["KERBRAT"]


def test_a_forgotten_person_has_no_way_back_and_their_number_is_not_reused():
    table = AliasTable(digest)
    rewritten("[Anne Kerbrat](PERSON) et [Luc Kerbrat](PERSON)", table)
    table.forget(table.aliases_of(Subject("x", "Anne", "Kerbrat")))
    assert [item.value for item in table.mapping().values()] == ["Luc Kerbrat"]
    assert rewritten("[Zoé Morin](PERSON)", table) == "[PERSONNE_003]"


def test_dates_after_the_way_back_ended_cannot_be_compared_with_earlier_ones():
    table = AliasTable(digest)
    rewritten("[10/03/2024](DATE)", table)
    assert table.forget_all() == 1
    assert rewritten("[20/03/2024](DATE)", table) == "[DATE_002 K+0]"


@pytest.mark.parametrize(
    "alias", ["[PERSONNE_001]", "personne_001", "(Personne_001)", "[PERSONNE 001]", "\\[PERSONNE\\_001\\]"]
)
def test_an_alias_is_restored_after_a_model_changed_its_case_or_brackets(alias):
    table = AliasTable(digest)
    rewritten("[Anne Kerbrat](PERSON)", table)
    assert (
        restore(f"Voir {alias} et [PERSONNE_002].", table.mapping()) == "Voir Anne Kerbrat et [PERSONNE_002]."
    )


@given(st.lists(st.tuples(st.text("abé \n.", max_size=8), st.integers(0, 10**6)), max_size=12))
def test_restoring_gives_back_the_text(pieces):
    sentence = "".join(f"{words}[{number}](OTHER_ID)" for words, number in pieces)
    table = AliasTable(digest)
    hidden = rewritten(sentence, table)
    assert not re.search(r"\d", ALIAS.sub("", hidden))
    assert restore(hidden, table.mapping()) == parse(sentence, HDS)[0]


def test_a_stored_table_keeps_its_bytes():
    stored = (
        b'{"format": 1, "counters": {"PERSONNE": 1, "LIEU": 1}, "aliases": {"ab": "LIEU_001"}, '
        b'"values": {"LIEU_001": ["LOCATION", "Blois"]}, "people": [{"words": {"cd": "ef"}, "compounds": [], '
        b'"initials": [], "sex": "f", "is_subject": true, "someone_else": false, "alias": "PERSONNE_001", '
        b'"written": "Roy"}], "origin": 738000, "series": 0}'
    )
    assert AliasTable(digest, stored).to_bytes() == stored


def test_clearances_are_stored_and_go_when_the_mapping_expires():
    table = AliasTable(digest)
    table.cleared.add("Rose", [(0, 4)])
    table = AliasTable(digest, table.to_bytes())
    assert table.cleared.allow("ROSE", 0, 4, "PERSON", None)
    table.forget_all()
    assert table.to_bytes() == AliasTable(digest).to_bytes()
