from datetime import date

import pytest

from paravent import Subject
from paravent.finding import Known
from tests.detect.sentences import detector, read

ROSE = Subject(id="12", given_name="Rose", family_name="Petit")


@pytest.mark.parametrize("sentence", [
    "[VASSEUR Odile](PERSON) et [odile vasseur](PERSON)",
    "quel traitement pour [vaseur](PERSON) ?",
    "Courrier pour [Vassuer](PERSON).",
    "scan : [va5seur](PERSON), tube [773O5l2648](PATIENT_ID)",
    "compte [ovasseur](PERSON), dossier [odilevasseur](PERSON)",
    "lu : [v a s s e u r](PERSON) et [vas-\nseur](PERSON)",
    "pourMadame[Vasseur](PERSON)Traitement",
    "Avec [Gwenaël Vasseur](PERSON), son fils.",
    "[2 avril 51](BIRTH_DATE), [1951-04-02](BIRTH_DATE), [020451](BIRTH_DATE), [3 avril 1951](DATE)",
    "le [deux avril mil neuf cent cinquante et un](BIRTH_DATE)",
    "tube [77 305 126 48](PATIENT_ID)",
])  # fmt: skip
def test_the_subject_is_found_however_written(sentence, patient):
    assert read(sentence, subject=patient) == sentence


@pytest.mark.parametrize("sentence", [
    "Marche à petits pas, stomie rose. Petit épanchement.",
    "Ce matin [Rose](PERSON) a mangé. [Rose](PERSON) va mieux.",
    "dossier de [rose petit](PERSON)",
    "Hb 12, pendant 12 jours ; patient n° [12](PATIENT_ID), patient 12 ans",
])  # fmt: skip
def test_a_name_or_an_id_that_is_also_a_plain_word_goes_only_as_a_name(sentence):
    assert read(sentence, subject=ROSE) == sentence


def test_an_eponym_stays_even_when_it_is_the_subjects_name():
    sentence = "[hartmann](PERSON) : intervention de Hartmann, J3 post hartmann, poche de hartman."
    assert read(sentence, subject=Subject(id="a1", family_name="Hartmann")) == sentence


def test_a_near_miss_that_is_a_word_stays():
    sentence = "Ce matin, durant le repas."
    assert read(sentence, subject=Subject(id="a1", given_name="Martin", family_name="Durand")) == sentence


def test_known_values_are_found_among_thousands():
    known = [Known("OTHER_ID", f"ZK-{number}") for number in range(10_000, 15_000)]
    known += (
        Known("LOCATION", "Plouézoc'h"),
        Known("PERSON", "Dr Anne Blanc"),
        Known("BIRTH_DATE", "19600201"),
    )
    sentence = "[zk 12345](OTHER_ID), [plouezoc h](LOCATION), [1er février 1960](BIRTH_DATE), globule blanc"
    assert read(sentence, known=known) == sentence


def test_findings_say_that_the_identity_gave_them():
    subject = Subject(id="a1", family_name="Vasseur", birth_date=date(1951, 4, 2))
    findings = detector().find("Mme Vasseur, 02/04/1951, Dr Lam", subject)
    assert [finding.source for finding in findings] == ["identity", "identity", "rules"]


def test_a_finding_says_whether_it_is_a_known_name_or_a_known_value(patient):
    findings = detector().find(f"Voir {patient.family_name.lower()}, sujet {patient.id}.", patient)
    assert [finding.rule for finding in findings] == ["known_name", "known_value"]
