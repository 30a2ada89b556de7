from datetime import date

import pytest

from paravent import Policy, Subject
from paravent.finding import Known
from paravent.verify.verifier import Verifier

VERIFIER = Verifier(Policy.load("hds"))


@pytest.mark.parametrize(
    ("residue", "entity", "level"),
    [
        ("1 85 05 78 006 084 91", "FR_NIR", "reject"),
        ("1 85 05 78 006 084 12", "FR_NIR", "review"),
        ("1\u200b85\u200b05\u200b2A\u200b006\u200b084", "FR_NIR", "review"),
        ("FR14 2004 1010 0505 0001 3M02 606", "IBAN", "reject"),
        ("DE89 3704 0044 0532 0130 00", "IBAN", "reject"),
        ("4111111111111111", "CARD", "reject"),
        ("zoe@courriel.example", "EMAIL", "reject"),
        ("06.39.98.11.22", "PHONE", "review"),
        ("+44 7700 900123", "PHONE", "review"),
        ("AB-123-CD", "PLATE", "review"),
        ("8123456789", "OTHER_ID", "review"),
        ("3 mars 2024", "DATE", "review"),
        ("12 rue Pasteur", "ADDRESS", "review"),
        ("02.04.51", "BIRTH_DATE", "review"),
        ("2 avril 1951", "BIRTH_DATE", "reject"),
        ("Vasseur", "PERSON", "review"),
        ("Vaseur", "PERSON", "review"),
        ("77 305 126 48", "PATIENT_ID", "reject"),
    ],
)
def test_finds_what_a_detector_left(patient, residue, entity, level):
    text = f"[PERSONNE_001] a noté {residue} hier."
    verdict = VERIFIER.inspect(text, patient)
    assert [(text[found.start : found.end], found.entity) for found in verdict.residues] == [
        (residue, entity)
    ]
    assert verdict.level == level
    assert residue not in verdict.describe()


@pytest.mark.parametrize("text", ["vasseur odile dort", "vu mme vasseur", "ODILE VASEUR"])
def test_the_subjects_name_is_certain_beside_a_title_or_its_other_half(patient, text):
    assert VERIFIER.inspect(text, patient).level == "reject"


@pytest.mark.parametrize(
    "text",
    [
        "Mme [PERSONNE_001], revue le [DATE_002 J+14], [plus de 89 ans], [REDACT].",
        "TA 13/8, plaquettes 250 000, héparine 25000 UI, Apgar 9/10/10, NM_000492.4:c.1521del",
        "Leucocytes 4100 5200 6300 7400 8500. Dextros : 07 09 12 10 08",
        "Petit épanchement, un petit nodule, signe de Petit.",
    ],
)
def test_aliases_and_medicine_pass(text):
    assert VERIFIER.inspect(text, Subject("1", "Luc", "Petit"), [Known("POSTCODE", "25000")]).level == "pass"


def test_a_value_known_from_another_document_is_found_with_other_spacing():
    known = [Known("LOCATION", "Saint-Aignan"), Known("OTHER_ID", "B25-0408"), Known("DATE", "3 mars 2024")]
    verdict = VERIFIER.inspect(
        "Vu à Saint Aignan le 03/03/2024, dossier b250408.", known=known, quasi_shapes=False
    )
    assert [residue.entity for residue in verdict.residues] == ["LOCATION", "DATE", "OTHER_ID"]


def test_an_old_subjects_birth_date_is_found_with_two_digits_for_its_year():
    assert VERIFIER.inspect("le 02.04.31", Subject("1", birth_date=date(1931, 4, 2))).level == "review"


def test_what_the_policy_keeps_is_no_residue(policy_with):
    assert Verifier(policy_with("entities: {DATE: keep}")).inspect("le 3 mars 2024").level == "pass"


@pytest.mark.timeout(60)
@pytest.mark.parametrize("unit", ["1", "1 ", "a", "a.", "a@", "+1", "fr76 ", "[A", "Vasseur ", "0", "\u0301"])
def test_hostile_repeats_do_not_hang(patient, unit):
    verdict = VERIFIER.inspect(unit * 50_000 + " zoe@courriel.example", patient)
    assert verdict.residues[-1].end == len(unit) * 50_000 + 21
