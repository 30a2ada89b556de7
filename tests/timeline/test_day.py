# ruff: noqa: E501 - A document a line.
from datetime import date

import pytest

from paravent.timeline.day import find_day
from paravent.timeline.outline import Outline
from paravent.timeline.types import TYPES, find_type, named_type

PROSE = (
    "Elle est suivie pour une toux qui dure, sans fièvre, avec une gêne dans les efforts de la vie courante."
)
WHO = "Mme Irène LAGARDE, née le 02/04/1951"

# Each is dated 14 May 2024, whatever else it says.
DOCUMENTS = [
    ("courrier", f"Dr Noé Rival\n\nAlbi, le 14 mai 2024\n{WHO}\n\nCher confrère,\nOpérée le 03/02/2024, elle va bien."),
    ("courrier", f"Dr Noé Rival     Albi, le mardi 14 Mai 2024\nCher confrère,\n{PROSE}"),
    ("courrier", f"Cher confrère,\n{PROSE}\nScanner du 02/05/2024.\nFait à Albi le 14/05/2024\nDr Rival"),
    ("consultation", f"Albi, le 17/05/2024\nCompte rendu de consultation du 14/05/2024\n{PROSE}"),
    ("consultation", f"Dernière consultation : 03/01/2024\nDate de la consultation : 14/05/2024\n{PROSE}"),
    ("consultation", f"{WHO}\nChère consœur,\nJ'ai revu en consultation le 14 mai 2024 votre patiente. {PROSE}"),
    ("consultation", f"# Téléconsultation\n\n**Date :** 2024-05-14\n\n{PROSE}\nProchain RDV le 12/11/2024"),
    ("consultation", f"Consultation de pneumologie - 14/05/2024\n{PROSE}\nImprimé le 20/05/2024"),
    ("biologie", "Laboratoire des Lices\nPrescrit le 02/05/2024\nPrélevé le 14/05/24 à 7h10  Validé le 15/05/24\nÉdité le 16/05/24"),
    ("biologie", "Laboratoire des Lices\nNaissance | Prélèvement | Édition\n02/04/1951 | 14/05/2024 | 16/05/2024\nValeurs de référence"),
    ("biologie", "RÉSULTATS D'ANALYSES\nDate de prélèvement :\n14-05-2024\nCréatinine 81   Antériorité du 03/01/2024 : 77"),
    ("biologie", f"BIOCHIMIE\n{WHO}\nDemande du 13/05/2024, prélèvement du 14.05.2024 08:00"),
    ("anatomopathologie", "Cabinet de pathologie\nEXAMEN ANATOMOPATHOLOGIQUE\nPrélevé le 14/05/2024 - Reçu le 15/05/2024\nMacroscopie"),
    ("imagerie", "IRM CÉRÉBRALE DU 14/05/2024\nIndication : céphalées depuis le 01/05/2024.\nComparaison : IRM du 03/01/2023"),
    ("imagerie", "Service de radiologie\nExamen antérieur : 03/01/2023\n| Date de l'examen | 14/05/2024 |\nTechnique : sans injection"),
    ("exploration", "COMPTE RENDU DE COLOSCOPIE\nRéalisée le 14 mai 2024 par le Dr Rival\nSigné le 16/05/2024"),
    ("compte rendu opératoire", "COMPTE RENDU OPÉRATOIRE\nEntrée le 13/05/2024\nDate d'intervention : 14/05/2024\nDicté le 15/05/2024"),
    ("compte rendu d'hospitalisation", "Compte-rendu d'hospitalisation\nSéjour du 02/05/2024 au 14/05/2024\nIntervention le 03/05/2024"),
    ("compte rendu d'hospitalisation", "LETTRE DE SORTIE\nDate d'entrée : 02/05/2024\tDate de sortie : 14/05/2024"),
    ("compte rendu d'hospitalisation", f"Cher confrère,\nMme Lagarde a été hospitalisée dans le service du 2 au 14 mai 2024. {PROSE}"),
    ("urgences", f"Service des urgences\n{WHO}\nArrivée : 14/05/2024 23:10\nSortie : 15/05/2024 03:00\nMotif de recours : chute"),
    ("transmissions", "TRANSMISSIONS\nEntrée le 10/05/2024\n12/05/2024 8h : calme.\n13/05/2024 8h : marche.\n14/05/2024 nuit : dort."),
    ("transmissions", "Transmissions ciblées\nEntrée le 10/05/2024\n12/05 matin : calme.\n14/05 nuit : dort."),
    ("ordonnance", f"Dr Noé Rival\nORDONNANCE\n{WHO}\n14/05/2024\nRamipril 5 mg, à partir du 20/05/2024, QSP 3 mois"),
    ("courriel", "De : Noé Rival\nEnvoyé : mardi 14 mai 2024 09:12\nObjet : suivi\nBonjour,\nVu.\nDe : Lise\nDate : 10/05/2024"),
    ("courriel", "From: Noé Rival\nDate: Tue, 14 May 2024 09:12:00 +0200\nSubject: scanner du 02/05/2024\n\nBonjour"),
    ("rcp", "FICHE RCP\nDiagnostic le 02/04/2024\nDate de la RCP : 14/05/2024\nBiopsie du 02/04/2024\nAvis de la RCP : chirurgie"),
    ("imagerie", f"SCANNER THORACIQUE\nIndication : contrôle du scanner du 03/01/2024\n{PROSE}\nFait le 14/05/2024"),
    ("imagerie", f"IRM du ligament croisé antérieur du 14/05/2024\n{PROSE}"),
    ("compte rendu d'hospitalisation", f"CRH\nDates de séjour : 02/05/2024 - 14/05/2024\n{PROSE}"),
    ("consultation", f"BILAN DE KINÉSITHÉRAPIE\nBilan du 14/05/2024\nPrescription du 02/05/2024\n{PROSE}"),
    ("consultation", "Observation\nLundi 13/05/2024\nCalme\nMardi 14/05/2024\nMarche"),
    ("courrier", "Cher confrère,\n" + f"{PROSE}\n" * 4 + "Dicté le 14/05/2024, tapé le 16/05/2024"),
    ("certificat", "CERTIFICAT MÉDICAL\nJe soussigné certifie que la chute date du 10/05/2024.\n\nLe 14 mai 2024"),
]  # fmt: skip


def read(text, born=None):
    outline = Outline(text)
    found = find_day(outline, kind := find_type(outline), born)
    return kind, found and found.day


@pytest.mark.parametrize(("kind", "text"), DOCUMENTS)
@pytest.mark.parametrize(
    "spelt", [str, str.upper, lambda text: text.replace("\n", "\r\n").replace(" :", "\xa0:")]
)
def test_a_document_gets_its_own_day_and_its_type(kind, text, spelt):
    assert read(spelt(text)) == (kind, date(2024, 5, 14))


@pytest.mark.parametrize(
    "text",
    [
        f"{WHO}\n{PROSE}",
        f"LAGARDE Irène, 02/04/1951\n{PROSE}",
        f"Date de naissance :\n02/04/1951\n{PROSE}",
        f"CONSULTATION\nImprimé le 14/05/2024\n{PROSE}",
        f"CONSULTATION\n{PROSE}\nElle a fait une chute le 14/05/2024.\nProchaine consultation le 03/09/2024",
        f"Cher confrère,\n{PROSE}\nAntécédents :\nIntervention du 14/05/2019\nScanner du 02/05/2024",
        f"Cher confrère,\n{PROSE}\nAntécédents :\n14/05/2019 : prothèse de hanche\n{PROSE}",
        "COMPTE RENDU D'HOSPITALISATION\nEntrée le 02/05/2024 - Sortie prévue le 14/05/2024",
        "Ordonnance valable jusqu'au 14/05/2024",
        "Consultation du 14/05/2099",
        "Consultation de mai 2024",
        "",
    ],
)
def test_a_document_that_does_not_give_its_day_has_none(text):
    assert read(text)[1] is None


def test_the_birth_date_is_never_the_day():
    assert read(f"Irène LAGARDE\n02/04/1951\n{PROSE}", born=date(1951, 4, 2))[1] is None


def test_a_long_document_is_dated_by_its_end_too():
    assert read("Cher confrère,\n" + f"{PROSE}\n" * 5000 + "Fait à Albi, le 14/05/2024")[1] == date(
        2024, 5, 14
    )


def test_a_type_is_known_by_its_usual_names():
    assert [named_type(name) for name in TYPES] == list(TYPES)
    names = ["CR opératoire", "LAB", "lettre_de_sortie", "Compte rendu de scanner", "contrat"]
    assert list(map(named_type, names)) == [
        "compte rendu opératoire", "biologie", "compte rendu d'hospitalisation", "imagerie", None,
    ]  # fmt: skip
