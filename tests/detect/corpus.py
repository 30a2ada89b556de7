"""A broad corpus of invented text that is the same on every machine."""

import csv
from datetime import date
from functools import partial
from pathlib import Path
from random import Random
from types import SimpleNamespace

from paravent import Subject
from paravent.detect.patterns import FAMILIES
from paravent.detect.training.grammar import read_templates
from paravent.detect.training.noise import Noise
from paravent.detect.training.pieces import text_of
from paravent.detect.training.values import build_grammar

RECORDS = Path(__file__).parents[2] / "examples" / "records"
UNMARKED = str.maketrans("", "", "[]")
# In place of the lexicons, which do not ship, and of Faker, whose names change with its version.
DRAWN = {
    "french_first": "Odile, Jean-Marc, Rose, Gaël, Anaïs, Pierre, Maëlys, Claire",
    "french_last": "Vasseur, Le Goff, Petit, D'Arvor, Kervella, Horton, Saint-Amans, Boulanger",
    "foreign_first": "Oumarou, Thi Lan, Yasmina, João",
    "foreign_last": "Tiendrebeogo, Ben Salah, Nguyen, Kowalczyk",
    "english_first": "Harriet, Owen",
    "english_last": "Pemberly, O'Dowd",
    "english_word": "window, late, market",
    "everyday_word": "flotte, marché, jardin",
    "invented": "Zolvara, Trémuzet, Balnoy",
    "commune": "Quimper, Saint-Pol-de-Léon, La Ferté-Bernard, Tours, Trézien, Aix-en-Provence",
    "any_country": "Portugal, Sénégal, Canada",
    "listed_hospital": "CH de Kerlouan, CLINIQUE DES AJONCS, EHPAD Les Glycines",
    "namelike_brand": "Diane, Jasmine",
    "brand": "Kardégic, Eliquis, Doliprane",
    "full_brand": "LASILIX 40 mg, Levothyrox 75 microgrammes",
    "listed_substance": "metformine, amoxicilline",
    "abbreviation": "hta, atcd, bdc",
    "clinical_term": "insuffisance cardiaque, maladie de Parkinson, diabète de type 2",
    "disease_word": "myopathie, congénitale",
    "rare_disease": "syndrome de Marfan, maladie de Fabry",
    "word": "douleur, bilan, marche, suivi, stable, matin",
}


def filled_templates():
    """Yields the training templates, filled and with typing noise, a few to a document."""
    random = Random(1)
    slots = {name: partial(random.choice, entries.split(", ")) for name, entries in DRAWN.items()}
    grammar, noise = build_grammar(SimpleNamespace(slots=lambda: slots), random), Noise(random)
    sources = [*read_templates(), *[("{layout}", False)] * 200]
    for first in range(0, len(sources), 5):
        yield "\n".join(text_of(noise.apply(grammar.fill(*each))) for each in sources[first : first + 5])


def rule_sentences():
    """Returns what each rule must find and must spare, without the marks."""
    rules = [rule for family in FAMILIES.values() for rule in family]
    return sorted({text for rule in rules for text in (rule.finds.translate(UNMARKED), rule.spares)})


def records():
    """Yields each example document with its subject."""
    for row in csv.DictReader((RECORDS / "manifest.csv").read_text(encoding="utf-8").splitlines()):
        text = (RECORDS / row.pop("path")).read_text(encoding="utf-8")
        born = date.fromisoformat(row.pop("birth_date"))
        yield text, Subject(id=row.pop("subject"), birth_date=born, **row)
