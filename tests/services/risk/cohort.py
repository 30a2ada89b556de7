"""Invented patients, the registry that a partner holds of them, and an attempt to match the two."""

import random
import re
from dataclasses import dataclass
from datetime import date, timedelta

from tests.evidence.tables.files import write

FAMILIES = ["Abadie", "Brossard", "Cazenave", "Delcourt", "Esnault", "Fauquier", "Gaudin", "Hamelin"]
COMMON = ["pneumopathie", "pyélonéphrite", "cholécystite"]
RARE = ["mucoviscidose", "acromégalie", "sarcoïdose", "leptospirose", "tularémie", "babésiose"]
CARE = ["Amoxicilline 1 g pendant 7 jours.", "Paracétamol 500 mg si douleur.", "Kardégic 75 mg depuis 3 ans."]


@dataclass(frozen=True)
class Patient:
    id: str
    name: str
    sex: str
    age: int
    days: tuple[date, date, date]  # Admission, discharge and the next visit.
    illness: str
    care: str

    def letter(self):
        who = f"Mme {self.name}, patiente" if self.sex == "F" else f"M. {self.name}, patient"
        admitted, left, seen = (f"{day:%d/%m/%Y}" for day in self.days)
        return (
            f"{who} de {self.age} ans. Séjour du {admitted} au {left} pour une {self.illness}. "
            f"{self.care} Consultation le {seen}."
        )


def patients(count, seed, ages=(60, 79), longest_stay=20, rare_share=0.15):
    draw = random.Random(seed)
    for number in range(count):
        admitted = date(2024, 2, 1) + timedelta(draw.randrange(200))
        left = admitted + timedelta(draw.randint(2, longest_stay))
        yield Patient(
            f"77{number:05d}",
            FAMILIES[number % len(FAMILIES)],
            "FM"[number % 2],
            draw.randint(*ages),
            (admitted, left, left + timedelta(draw.randint(longest_stay, 4 * longest_stay))),
            draw.choice(RARE if draw.random() < rare_share else COMMON),
            draw.choice(CARE),
        )


def write_registry(path, cohort):
    header = ["nom", "âge", "sexe", "date d'entrée", "date de sortie", "date de consultation", "diagnostic"]
    rows = [[p.name, p.age, p.sex, *(f"{day:%d/%m/%Y}" for day in p.days), p.illness] for p in cohort]
    return write(path, header, rows, ";")


def chances(sent, registry):
    """Returns the chance of naming each text's patient, for a reader who knows the whole registry.

    It shares no code with the gate. It looks from the text to the people who fit it, and from each person to
    the texts that fit them, and takes the better of the two."""
    fits = {patient: {each for each in registry if _fits(each, text)} for patient, text in sent.items()}
    assert all(patient in own for patient, own in fits.items()), "A text misstates its patient."
    return [
        1 / min(len(own), sum(patient in other for other in fits.values())) for patient, own in fits.items()
    ]


def _fits(person, text):
    gaps = [(day - person.days[0]).days for day in person.days]
    exact = [int(n) for n in re.findall(r"J\+(\d+)", text)]
    periods = [
        (7 if unit == "semaine" else 30, int(n)) for unit, n in re.findall(r"(semaine|mois) (\d+)", text)
    ]
    age = re.search(r"patiente? de \[?(\d+)(?:-(\d+))? ans( et plus)?", text)
    return (
        ("patiente" in text) == (person.sex == "F")
        and (not age or int(age[1]) <= person.age <= (200 if age[3] else int(age[2] or age[1])))
        and (not exact or [n - exact[0] for n in exact] == gaps)
        and all(gap // length + 1 == n for gap, (length, n) in zip(gaps, periods, strict=False))
        and all(illness == person.illness for illness in (*COMMON, *RARE) if illness in text)
    )
