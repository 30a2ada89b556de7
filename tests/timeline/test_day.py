# ruff: noqa: E501 - A document a line.
import json
from datetime import date

import pytest

from paravent.timeline.dated import read_dates
from paravent.timeline.day import WEIGHTS, find_day
from paravent.timeline.outline import Outline
from paravent.timeline.training.fit import fit, labelled_texts
from paravent.timeline.types import TYPES, find_type, named_type

PROSE = (
    "Elle est suivie pour une toux qui dure, sans fièvre, avec une gêne dans les efforts de la vie courante."
)
WHO = "Mme Irène LAGARDE, née le 02/04/1951"
CLINIC = "CLINIQUE DES LICES\n4 rue du Pont, 81000 Albi\n"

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
    ("transmissions", f"Pneumologie - transmissions - LAGARDE\n13/05/2024 : à jeun. {PROSE}\n14/05/2024 : {PROSE}"),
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

OF_ANY_TYPE = [
    "Transmissions\nPrise en charge le 06/05/2024\nMar. 14/05/24 - matin\nCalme.",
    "BIOCHIMIE\nPrélevé le 14/05/2024 - Examen complémentaire le 16/05/2024",
    f"SCANNER\nDemande reçue le 02/04/2024\n{PROSE}\nClichés pris le 14/05/2024 ; signé le 15/05/2024.",
    "Laboratoire des Lices\nCompte rendu du 16/05/2024\nOrdonnance renouvelable en date du 02/04/2024\nTube tiré le 14/05/2024, à jeun.",
    f"CONSULTATION\nImprimé le 20/05/2024\n{PROSE}\nEnfant examiné le 14 mai 2024 par le Dr Rival.",
    "LETTRE DE SORTIE\nEntrée le 02/05/2024, elle repart chez sa fille ce 14/05/2024.",
    f"Gaillac, 14/05/2024\nORDONNANCE\n{WHO}\nRamipril 5 mg",
    "Oncologie\nSéance du 14/05/2024\nSéance suivante : 04/06/2024",
    f"{CLINIC}Courrier tapé le 17/05/2024\n{WHO}\nCher confrère,\nJ'ai revu le 14/05/2024 votre patiente. {PROSE}",
    f"{CLINIC}Albi, le 17/05/2024\n{WHO}\nCher confrère,\nJ'ai vu en consultation le 14/05/2024 Mme Lagarde. {PROSE}",
    f"{CLINIC}Date de consultation : 14/05/2024     Prochain rendez-vous : 12/11/2024\n{PROSE}",
    f"{CLINIC}Prochain rendez-vous : 12/11/2024 Date de consultation : 14/05/2024\n{PROSE}",
    f"{CLINIC}| Patient | Date de naissance | Date de consultation |\n|---|---|---|\n| LAGARDE | 02/04/1951 | 14/05/2024 |\n{PROSE}",
    f"LABORATOIRE DES LICES\n{WHO}\nExamens du 14/05/2024\nPrescription du 02/05/2024\nAnalyse | Résultat | 03/01/2024\nCréatinine | 81 | 77",
    f"LABORATOIRE DES LICES\n{WHO}\nAnalyse | 14/05/2024 | 03/01/2024 | 02/06/2023\nCréatinine | 81 | 77 | 70",
    f"LABORATOIRE DES LICES\n{WHO}\nDossier 2405140012 du 14/05/2024\nRésultats édités le 15/05/2024",
    f"LABORATOIRE DES LICES\n{WHO}\nPrise de sang du 14/05/2024, résultats du 15/05/2024",
    f"LABORATOIRE DES LICES\n{WHO}\nPvt : 14/05/24 07:10 - Ed. : 15/05/24",
    f"LABORATOIRE DES LICES\n{WHO}\nÉchantillon du 14 mai 2024\nCompte rendu du 16 mai 2024",
    f"{CLINIC}Oncologie - Hôpital de jour\n{WHO}\nC4J1 FOLFOX du 14/05/2024\nC3 le 30/04/2024\n{PROSE}",
    f"{CLINIC}HÔPITAL DE JOUR\n{WHO}\nVenue du 14/05/2024 - cure n° 4\nCure précédente : 30/04/2024\n{PROSE}",
    f"{CLINIC}Oncologie\n{WHO}\nCure n° 4 administrée le 14/05/2024\n{PROSE}",
    f"{CLINIC}RADIOTHÉRAPIE - COMPTE RENDU DE FIN DE TRAITEMENT\n{WHO}\nIrradiation du 02/04/2024 au 14/05/2024\n{PROSE}",
    f"{CLINIC}COMPTE RENDU OPÉRATOIRE\n{WHO}\nBloc du 14/05/2024, salle 3\n{PROSE}",
    f"{CLINIC}COMPTE RENDU OPÉRATOIRE\n{WHO}\nConsultation d'anesthésie le 30/04/2024\nOpérée le 14 mai 2024 par le Dr Rival\n{PROSE}",
    f"{CLINIC}CONSULTATION D'ANESTHÉSIE\n{WHO}\nIntervention prévue le 28/05/2024\nVue le 14/05/2024\n{PROSE}",
    f"{CLINIC}CONSULTATION PRÉ-ANESTHÉSIQUE\n{WHO}\nDate d'intervention : 28/05/2024\nDate : 14/05/2024\n{PROSE}",
    f"{CLINIC}Réunion de concertation pluridisciplinaire d'oncologie digestive\nSéance du mardi 14 mai 2024\n{WHO}\nColoscopie du 02/04/2024\n{PROSE}",
    f"{CLINIC}RCP thoracique\nDossier présenté le 14/05/2024 par le Dr Rival\nPremière présentation : 03/01/2024\n{PROSE}",
    f"{CLINIC}ANATOMIE PATHOLOGIQUE\n{WHO}\nPièce reçue le 15/05/2024, exérèse du 14/05/2024\nRépondu le 22/05/2024\nMacroscopie",
    f"{CLINIC}ANATOMIE PATHOLOGIQUE\n{WHO}\nBiopsies du 14/05/2024\nCompte rendu du 22/05/2024\nMacroscopie",
    f"{CLINIC}TEP-TDM AU 18F-FDG\n{WHO}\nInjection le 14/05/2024 à 9h\nComparé à l'examen du 03/01/2024\n{PROSE}",
    f"{CLINIC}Imagerie\n{WHO}\nSCANNER THORACO-ABDOMINO-PELVIEN\nAcquisition du 14/05/2024, interprété le 15/05/2024\n{PROSE}",
    f"{CLINIC}Imagerie\n{WHO}\nIRM LOMBAIRE\nDate : 14/05/2024 Demandeur : Dr Rival\n{PROSE}",
    f"{CLINIC}Imagerie\n{WHO}\nMédecin demandeur : Dr Rival - Examen du 14/05/2024\nRADIOGRAPHIE DU THORAX\n{PROSE}",
    f"Carnet de santé\nLéo LAGARDE, né le 02/04/2023\nExamen du 13e mois, le 14/05/2024\n{PROSE}",
    f"Dr Noé Rival, pédiatre\nLéo LAGARDE (02/04/2023)\n14/05/2024 - 13 mois - visite systématique\n{PROSE}",
    f"Dr Noé Rival\nLéo LAGARDE (02/04/2023), vu le 14/05/24 avec sa mère\n{PROSE}",
    f"Dr Noé Rival\n{WHO}\nContrôle du 14/05/2024\n{PROSE}",
    f"Dr Noé Rival\n{WHO}\nSuivi à trois mois, 14 mai 2024\n{PROSE}",
    f"Dr Noé Rival\n{WHO}\nAppel téléphonique du 14/05/2024\n{PROSE}",
    f"Dr Noé Rival\n{WHO}\nPoint du 14/05/2024\n{PROSE}",
    f"Dr Noé Rival\n{WHO}\nÉvaluation gériatrique du 14/05/2024\nAdressée le 02/04/2024\n{PROSE}",
    f"Service de médecine du travail\n{WHO}\nVisite de reprise du 14/05/2024\nArrêt du 02/02/2024 au 12/05/2024\n{PROSE}",
    f"Cabinet de kinésithérapie\n{WHO}\nOrdonnance du 02/04/2024\nBilan de fin de rééducation, 14/05/2024\n{PROSE}",
    f"Cabinet de kinésithérapie\n{WHO}\nSéance n° 12, le 14/05/2024\n{PROSE}",
    f"Pharmacie du Pont\nBILAN PARTAGÉ DE MÉDICATION\n{WHO}\nRéalisé le 14/05/2024\n{PROSE}",
    f"{CLINIC}CONCILIATION MÉDICAMENTEUSE\n{WHO}\nEntrée le 12/05/2024 - conciliation faite le 14/05/2024\n{PROSE}",
    f"{CLINIC}{WHO}\nHospitalisée du 2 mai au 14 mai 2024\nCourrier dicté le 16/05/2024\nMotif d'hospitalisation : chute\n{PROSE}",
    f"{CLINIC}SSR - COMPTE RENDU DE SÉJOUR\n{WHO}\nAdmission : 02/04/2024 ; retour à domicile : 14/05/2024\n{PROSE}",
    f"{CLINIC}RÉANIMATION - COMPTE RENDU D'HOSPITALISATION\n{WHO}\nEntrée le 02/05/2024, transférée en pneumologie le 14/05/2024\n{PROSE}",
    f"{CLINIC}COMPTE RENDU D'HOSPITALISATION\n{WHO}\nDu 02/05/2024 au 14/05/2024\n{PROSE}",
    f"{CLINIC}COMPTE RENDU D'HOSPITALISATION\n{WHO}\nCher confrère,\n{PROSE}\n{PROSE}\n{PROSE}\n{PROSE}\nElle sort le 14/05/2024 pour son domicile.",
    f"{CLINIC}HÔPITAL DE JOUR\n{WHO}\nJournée du 14/05/2024\n{PROSE}",
    f"{CLINIC}URGENCES\n{WHO}\nAdmise le 14/05/2024 à 22h, sortie le 15/05/2024 à 3h\nImprimé le 16/05/2024\n{PROSE}",
    f"{CLINIC}URGENCES\n{WHO}\n14/05/2024 22:10 - Tri 3\n{PROSE}",
    f"SOS Médecins\n{WHO}\nVisite à domicile dans la nuit du 14/05/2024\n{PROSE}",
    f"EHPAD Les Lices\n{WHO}, entrée le 03/01/2022\nNote médicale, 14/05/2024\n{PROSE}",
    f"EHPAD Les Lices\nTransmissions\n{WHO}, entrée le 03/01/2022\nSemaine du 08/05 au 14/05/2024\n{PROSE}",
    f"HAD du Tarn\nTransmissions\n{WHO}\nMar. 14/05/24 - 9h - IDE\n{PROSE}",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nJe revois ce 14 mai 2024 Mme Lagarde, après l'IRM du 02/05/2024. {PROSE}",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nJe revois aujourd'hui, 14 mai 2024, Mme Lagarde. {PROSE}",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nVotre patiente est venue le 14/05/2024 pour son suivi. {PROSE}",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nMme Lagarde, opérée le 03/01/2024, a été revue le 14/05/2024. {PROSE}",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nAprès sa poussée du 03/01/2024, j'ai reçu Mme Lagarde le 14/05/2024. {PROSE}",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nJe revois Mme Lagarde, opérée le 03/01/2024. {PROSE}\n{PROSE}\n{PROSE}\nBien à vous,\nDr Rival, le 14/05/2024",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nJe revois Mme Lagarde, que j'avais vue le 03/01/2024. {PROSE}\n{PROSE}\n{PROSE}\nCourrier relu et signé le 14/05/2024",
    f"{CLINIC}Neurologie\n{WHO}\nCher confrère,\nJ'ai revu Mme Lagarde après l'IRM du 02/05/2024. {PROSE}\n{PROSE}\n{PROSE}\nAlbi, 14 mai 2024",
    f"{CLINIC}Neurologie\n{WHO}\nRéf. NR/CB - 14/05/2024\nCher confrère,\n{PROSE}",
    f"{CLINIC}Neurologie\n{WHO}\nEn réponse à votre demande du 02/05/2024\nAlbi le 14.05.24\nCher confrère,\n{PROSE}",
    f"{CLINIC}{WHO}\nConsultation d'annonce du 14/05/2024 (RCP du 07/05/2024)\n{PROSE}",
    f"{CLINIC}{WHO}\nConsultation post-opératoire du 14/05/2024\nIntervention du 02/04/2024\n{PROSE}",
    f"{CLINIC}{WHO}\nConsultation de suivi après chirurgie, le 14/05/2024\n{PROSE}",
    f"{CLINIC}{WHO}\nDernière consultation le 03/01/2024, revue le 14/05/2024\n{PROSE}",
    f"{CLINIC}{WHO}\nCONSULTATION\nPremière consultation : 03/01/2023\nCe jour : 14/05/2024\n{PROSE}",
    f"{CLINIC}{WHO}\nEFR du 14/05/2024 (précédentes : 03/01/2023)\n{PROSE}",
    f"{CLINIC}{WHO}\nHOLTER ECG\nPose le 14/05/2024, dépose le 15/05/2024\n{PROSE}",
    f"{CLINIC}{WHO}\nPOLYGRAPHIE\nEnregistrement du 14/05/2024, lu le 21/05/2024\n{PROSE}",
    f"Dr Noé Rival\n{WHO}\nPrescription du 14/05/2024, valable 6 mois\nRamipril 5 mg",
    f"Dr Noé Rival\nORDONNANCE DE SORTIE\n{WHO}\nSéjour du 02/05/2024 au 14/05/2024\nRamipril 5 mg QSP 1 mois",
    f"Dr Noé Rival\nORDONNANCE\n{WHO}\nRenouvellement du 14/05/2024\nRamipril 5 mg QSP 1 mois",
    f"Messagerie sécurisée\nMessage du 14/05/2024 à 9h12\nDr Rival à Dr Roy\nBonjour,\n{PROSE}",
    f"VOLET DE SYNTHÈSE MÉDICALE\n{WHO}\nActualisé le 14/05/2024\nCréé le 03/01/2020\n{PROSE}",
    f"Centre de dialyse\n{WHO}\nEn dialyse depuis le 03/01/2022\nSynthèse trimestrielle au 14/05/2024\n{PROSE}",
    f"Orthopédie\n{WHO}\nPTH droite le 02/04/2024\nCs du 14/05/24 (S6)\n{PROSE}",
    f"Orthopédie\n{WHO}\nPTH droite le 02/04/2024\nRevue à six semaines le 14/05/24\n{PROSE}",
    f"Dermatologie\n{WHO}\nTéléexpertise demandée le 10/05/2024, réponse du 14/05/2024\n{PROSE}",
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


@pytest.mark.parametrize("text", OF_ANY_TYPE)
def test_a_document_gets_its_own_day_among_others(text):
    assert read(text)[1] == date(2024, 5, 14)


@pytest.mark.parametrize(
    "text",
    [
        f"{WHO}\n{PROSE}",
        f"LAGARDE Irène, 02/04/1951\n{PROSE}",
        f"Nom | Prénom | Naissance\nLAGARDE | Irène | 02/04/1951\n{PROSE}",
        f"Date de naissance :\n02/04/1951\n{PROSE}",
        f"CONSULTATION\nImprimé le 14/05/2024\n{PROSE}",
        f"CONSULTATION\n{PROSE}\nElle a fait une chute le 14/05/2024.\nProchaine consultation le 03/09/2024",
        f"Cher confrère,\n{PROSE}\nAntécédents :\nIntervention du 14/05/2019\nScanner du 02/05/2024",
        f"Cher confrère,\n{PROSE}\nAntécédents :\n14/05/2019 : prothèse de hanche\n{PROSE}",
        "COMPTE RENDU D'HOSPITALISATION\nEntrée le 02/05/2024 - Sortie prévue le 14/05/2024",
        f"Dr Noé Rival\n{WHO}\nCher confrère,\nJe revois Mme Lagarde, opérée le 03/01/2024. {PROSE}",
        f"Dr Noé Rival\n{WHO}\nCher confrère,\nJ'ai revu Mme Lagarde après l'IRM du 02/05/2024. {PROSE}",
        f"Dr Noé Rival\n{WHO}\nOpérée le 03/01/2024\nCher confrère,\n{PROSE}",
        f"Dr Noé Rival\nIrène LAGARDE 02/04/1951\n{PROSE}",
        f"Dr Noé Rival\n{WHO}\nPTH droite le 02/04/2024\n{PROSE}",
        "Ordonnance valable jusqu'au 14/05/2024",
        "Consultation du 14/05/2099",
        "Consultation de mai 2024",
        "",
    ],
)
def test_a_document_that_does_not_give_its_day_has_none(text):
    assert read(text)[1] is None


@pytest.mark.parametrize("text", [
    f"Albi, le 15 mai 2024\n{WHO}\nChère consœur,\nJ'ai revu hier votre patiente. {PROSE}",
    f"Albi, le 17/05/2024\n{WHO}\nCher confrère,\nJ'ai reçu Mme Lagarde mardi 14/05. {PROSE}",
    f"CERTIFICAT MÉDICAL\n{WHO}\n{PROSE}\nFait à Albi, le quatorze mai deux mille vingt-quatre",
    f"BACTÉRIOLOGIE\n{WHO}\nNature | Prélevé | Reçu\nUrines | 14/05/2024 | 15/05/2024\nSang | 14/05/2024 | 16/05/2024",
])  # fmt: skip
def test_a_day_may_be_relative_yearless_in_words_or_down_a_column(text):
    assert read(text)[1] == date(2024, 5, 14)


@pytest.mark.parametrize("text", [
    f"Albi, le 14/05/2024\n{WHO}\nCher confrère,\nJe revois ce jour Mme Lagarde, TA 12/05, pouls 70.",
    f"URGENCES\n{WHO}\nDate : 14/05/2024\nEVA à l'arrivée : 04/05",
    "TRANSMISSIONS\n14/05/2024 : prend\n20/05 des doses",
    f"Laboratoire des Lices\n3 rue du 8 Mai\n81000 Albi\n{WHO}\nHÉMOGRAMME\nValidé le 14/05/2024",
    f"Albi, le 14/05/2024\n{WHO}\nCher confrère,\nJ'ai examiné Mme Lagarde, tombée hier dans son jardin.",
])  # fmt: skip
def test_a_reading_a_street_or_another_events_day_is_not_the_day(text):
    assert read(text)[1] == date(2024, 5, 14)


def test_a_birth_date_gives_no_year_to_another_date():
    assert read("Léo LAGARDE, né le 02/04/2024\nVu le 09/05.")[1] is None


def test_a_page_of_dates_gives_a_bounded_number_of_them():
    text = "".join(f"le 12/03/{year} le 14/03 " for year in range(1950, 2020)) * 20
    assert 0 < len(read_dates(Outline(text))) <= 160


def test_the_shipped_weights_are_those_that_training_gives():
    """If not, run `python -m paravent.timeline.training`."""
    shipped, fitted = json.loads(WEIGHTS.read_bytes()), fit(labelled_texts())
    assert max(abs(shipped.get(clue, 0) - fitted.get(clue, 0)) for clue in {*shipped, *fitted}) <= 5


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
