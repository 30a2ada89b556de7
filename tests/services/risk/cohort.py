"""Invented patients, their letters, and the registry that a partner holds of them."""

import random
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
