"""What is public or general stays, and the verifier agrees."""

from datetime import date, timedelta
from random import Random

import pytest

from paravent import Anonymizer, Policy, Subject
from paravent.detect.detector import Detector
from paravent.normalise import fold
from paravent.policies.public import may_be_public_day
from paravent.verify.verifier import Verifier
from tests.detect.sentences import detector, read

PUBLIC = [
    "Selon la loi n° 2004-810 du 13 août 2004 et le décret du 29/07/2004.",
    "Vu la loi Évin du 10 janvier 1991 et l'arrêté du 6 avril 2011.",
    "Le règlement (UE) 2017/745 du 5 avril 2017 et la directive 2011/24/UE s'appliquent.",
    "L'ordonnance n° 2020-306 du 25 mars 2020 proroge les délais.",
    "Voir Cass. soc., 13 septembre 2023, n° 22-17.340.",
    "La convention collective nationale de la métallurgie du 7 février 2022 prévoit un préavis.",
    "Révision chaque 1er juillet, bilan avant le 15 mai de chaque année.",
    "Sous réserve de l'article 12.03 et de la clause 4.10.12.",
    "Isolé depuis le confinement du 17 mars 2020.",
    "Une I.R.M. Lombaire, un E.E.G. Standard et la T.V.A. Déductible.",
    "Vu l'instruction DGOS/R4/2022/85 du 29 mars 2022 et l'ANI du 11 janvier 2013.",
    "Voir la décision n° 2020-800 DC du 11 mai 2020, parue au JO du 12 mai 2020.",
    "Le RGPD, entré en vigueur le 25 mai 2018, et l'avis du HCSP du 4 avril 2020.",
    "L'exercice social commence le 1er avril et se termine le 31 mars.",
    "CONTRAT\n7.2.1 Les données restent.",
    "Seuils OD 05 10 15 35 55\nDrain 08 06 05 03 02 01",
    "Allergie à Zorvex. Édité le 12 par erreur.",
]


@pytest.mark.parametrize("text", PUBLIC)
def test_what_is_public_is_neither_hidden_nor_held(text):
    assert read(text) == text
    assert Verifier(Policy.load("hds")).inspect(text).level == "pass"


@pytest.mark.parametrize("sentence", [
    "Renouveler l'ordonnance du [12 mars 2024](DATE).",
    "Kardégic arrêté du [3 mars 2024](DATE) au [9 mars 2024](DATE).",
    "Votre règlement du [12/03/2024](DATE) est reçu.",
    "Directives anticipées du [4 mai 2021](DATE).",
    "La loi invoquée par courrier du [4 mai 2021](DATE).",
    "Vu l'arrêté du [4 mai 2021](DATE) portant admission en soins psychiatriques.",
    "Par jugement du [4 mai 2021](DATE), une tutelle est ouverte.",
    "Son anniversaire est chaque [12 mars](DATE).",
    "Séances : [10, 11](DATE) et [12 mars](DATE). Douleur entre 4 et 6/10.",
    "Prolonger l'arrêt maladie du [12 mars 2024](DATE).",
])  # fmt: skip
def test_a_personal_date_is_not_taken_for_a_public_one(sentence):
    assert read(sentence) == sentence


def test_a_law_keeps_its_date_even_if_the_subject_was_born_that_day():
    subject = Subject("p1", "Odile", "Vasseur", date(1991, 1, 10))
    result = Anonymizer("hds").anonymize("Née le 10 janvier 1991. Vu la loi du 10 janvier 1991.", subject)
    assert result.text == "Née le [NAISSANCE_001]. Vu la loi du 10 janvier 1991."


@pytest.mark.parametrize(("text", "expected"), [
    ("Chute le [25/12/2023], jour de Noël.", True),
    ("Vu l'arrêté du [4 mai 2021] portant admission.", True),
    ("Sinistre dû à la tempête Ciaran du [2 novembre 2023].", True),
    ("Dans un arrêt du [11 mai 2022], la chambre sociale tranche.", True),
    ("Vu l'ordonnance du [22 septembre 2017] relative au dialogue social.", True),
    ("Le contrat entre en vigueur le [12/03/2024].", False),
    ("Tempête rythmique le [12/03/2024].", False),
    ("Chute le [12/03/2024], sans gravité.", False),
])  # fmt: skip
def test_a_hidden_day_that_a_reader_could_name_is_recognised(text, expected):
    plain = fold(text.replace("[", "").replace("]", ""))
    assert may_be_public_day(plain, text.index("["), text.index("]") - 1) is expected


@pytest.mark.parametrize(("action", "hidden"), [("alias", "[DATE_001]"), ("shift", "[REDACT]")])
def test_a_public_day_gives_away_neither_the_origin_nor_the_shift(policy_with, action, hidden):
    anonymizer = Anonymizer(policy_with(f"entities: {{DATE: {action}}}"))
    first, second = anonymizer.anonymize_many(["Chute le 25/12/2023, jour de Noël.", "Vue le 25/12/2023."])
    assert (first.text, second.text) == (f"Chute le {hidden}, jour de Noël.", f"Vue le {hidden}.")


@pytest.mark.parametrize(("policy", "stay"), [
    ("hds", "Togo"), ("business", "Togo"), ("strict", "[Togo](COUNTRY)"), ("mask", "[Togo](COUNTRY)"),
])  # fmt: skip
def test_a_country_follows_the_policy_and_a_birthplace_is_always_hidden(policy, stay):
    sentence = f"Née au [Portugal](LOCATION). Séjour au {stay}."
    assert read(sentence, detector(policy)) == sentence
    assert (
        "[Portugal]" in read("Née au Portugal. Retour au Portugal", detector(policy)).partition("Retour")[2]
    )


@pytest.mark.parametrize(("entities", "action"), [
    ("{DATE: mask}", "keep"), ("{LOCATION: mask}", "mask"), ("{LOCATION: mask, COUNTRY: keep}", "keep"),
])  # fmt: skip
def test_a_policy_that_names_places_alone_treats_countries_alike(policy_with, entities, action):
    assert policy_with(f"entities: {entities}").entities["COUNTRY"].action == action


def test_business_hides_a_seat_that_one_person_holds():
    sentence = (
        "Le [délégué syndical UNSA](SOLE_ROLE) et la [seule comptable](SOLE_ROLE) ; un délégué syndical."
    )
    assert read(sentence, detector("business")) == sentence
    assert "](" not in read(sentence)


def test_a_reference_document_keeps_its_years_and_public_numbers():
    public = "Revu en 2021. Numéro vert 0 800 00 12 34. Centre antipoison : 01 99 00 48 12."
    text, policy = f"{public}\nDr Rouault : 01 99 00 48 13", Policy.load("hds")
    found = Detector(policy).find(text, reference=True)
    assert [text[each.start : each.end] for each in found] == ["Rouault", "01 99 00 48 13"]
    assert len(Detector(policy).find(public)) == 3
    assert Verifier(policy).inspect(public, reference=True).level == "pass"
    assert Verifier(policy).inspect(public).level == "review"


@pytest.mark.parametrize("sentence", [
    "[Odile Vasseur](PERSON), [14/02/1961](BIRTH_DATE), vue le [03/05/2024](DATE).",
    "Envoyer à [56400](POSTCODE)^2 [Auray](LOCATION).",
    "UF [02 61 91 47 83](PHONE)",
    "Poids 72 [06 39 98 41 07](PHONE)",
    "Dr [Rouault](PERSON), [03/05/2024](DATE)",
    "Consultation du [03/05/2024](DATE) (63 ans).",
    "N° de TVA : [DE129273398](FR_TVA)",
    "Présente : [Odile Vasseur](PERSON) ([OV](PERSON)).\n[OV](PERSON) propose un vote.",
    "Rappeler au [06%2039%2098%2012%2045](PHONE), Mme%20[H%C3%A9l%C3%A8ne%20Kerbrat](PERSON).",
    "Voir [https://example.org/?n=Anne%20Kerbrat](PERSON), remise de 20%.",
])  # fmt: skip
def test_an_identifier_takes_its_own_type(sentence):
    assert read(sentence) == sentence


def test_a_birth_name_and_other_numbers_are_hidden_and_verified():
    subject = Subject(
        "500123^^^LABO", "Odile", "Vasseur", birth_name="Trémuzet", identifiers=["77Q4410^^^RX"]
    )
    sentence = "avis pour [tremuzet](PERSON), [500123](PATIENT_ID), [77q4410](PATIENT_ID)"
    assert read(sentence, subject=subject) == sentence
    left = Verifier(Policy.load("hds")).inspect("vu avec Trémuzet, 500123, 77q4410", subject).residues
    assert [each.entity for each in left] == ["PERSON", "PATIENT_ID", "PATIENT_ID"]


def test_a_staff_number_is_no_patient_number():
    sentence = "Matricule : [48213](OTHER_ID)"
    assert read(sentence, subject=Subject("48213")) == sentence


def test_a_well_known_day_needs_no_cue_to_lose_its_count():
    text = Anonymizer("hds").anonymize("Blessé au concert le 13/11/2015, opéré le 15/11/2015.").text
    assert text.startswith("Blessé au concert le [DATE_001], opéré le [DATE_002 J")


@pytest.mark.parametrize(
    "spelling",
    ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y", "%Y-%m-%d", "%Y/%m/%d"],
)
@pytest.mark.parametrize("between", [" - ", " – ", " / ", " ", "    ", "\t", " | ", "\n", " au "])
def test_a_date_does_not_run_on_into_the_next_date_or_phone(spelling, between):
    chance = Random(spelling + between)
    for _ in range(40):
        days = (date(2015, 1, 1) + timedelta(chance.randrange(3650)) for _ in range(2))
        first, second = (f"[{day:{spelling}}](DATE)" for day in days)
        for following in (second, "[06 39 98 41 07](PHONE)"):
            sentence = f"Vu le {first}{between}{following}"
            assert read(sentence) == sentence


@pytest.mark.parametrize("sentence", [
    "Point téléphonique le [04/07/23](DATE).",
    "Tél. [04/07/23/45/12](PHONE)",
    "Plaquettes | 187 G/L | réf. 150-400",
    "Lymphocytes 900 /mm3 (valeurs de référence : 1000-4000)",
    "Leucocytes 7500 /mm3 réf. 4000-10000",
    "Portable [06/11/22 33 44](PHONE)",
    "Prise en charge à 100 % (réf. [451-780](OTHER_ID)).",
    "Hb 12 g/dL | Réf : [0451-7789](OTHER_ID)",
    "Oxygène 2 l/min - Réf : [2020-5510](OTHER_ID)",
    "Notre réf. [150-400](OTHER_ID)",
])  # fmt: skip
def test_a_label_does_not_make_a_date_a_phone_nor_a_normal_range_a_file_number(sentence):
    assert read(sentence) == sentence


@pytest.mark.parametrize("sentence", [
    "Séjour : [2020-03-01](DATE) au [2020-03-05](DATE)",
    "du [01.03.20](DATE) - [05.03.20](DATE)",
    "Hospitalisation ([01.03.2020](DATE) [05.03.2020](DATE))",
    "Séjour n° [2020-03-01-4471](STAY_ID)",
])  # fmt: skip
def test_neither_the_tagger_nor_a_label_makes_a_number_of_dates(sentence):
    assert read(sentence, Detector(Policy.load("hds"))) == sentence
