"""Holds the one table of HL7 v2 fields, for the reader of messages and for segments found in a text."""

from typing import NamedTuple

# Each field as number:type, then :label if the reader shows it. A type in capitals is HL7's own. One in lower
# case says more: "born" is a birth date, "town" a place, and those of NUMBER_ENTITIES are identifiers.
_SEGMENTS = {
    "MSH": "7:TS:Date",
    "EVN": "5:XCN",
    "PID": "2:patient 3:patient 4:patient 5:XPN 6:XPN 7:born 9:XPN 11:XAD 13:XTN 14:XTN 18:stay "
    "19:nir 20:CX 21:CX 23:town 29:TS:Décès",
    "PD1": "3:XON 4:XCN:Médecin_traitant",
    "MRG": "1:CX 3:CX 5:CX 7:XPN",
    "NK1": "2:XPN:Proche 3:CE:Lien 4:XAD 5:XTN 6:XTN 13:XON 16:born 30:XPN 31:XTN 32:XAD 33:CX",
    "PV1": "5:CX 7:XCN:Médecin 8:XCN:Adressé_par 9:XCN:Médecin 17:XCN:Médecin 19:stay "
    "44:TS:Entrée 45:TS:Sortie 50:CX 52:XCN",
    "PV2": "3:CE:Motif 12:ST:Motif 13:XCN",
    "ROL": "4:XCN:Intervenant 11:XAD 12:XTN",
    "PRT": "5:XCN:Intervenant 8:XON 14:XAD 15:XTN",
    "GT1": "2:CX 3:XPN 4:XPN 5:XAD 6:XTN 7:XTN 8:born 12:CX",
    "IN1": "16:XPN 18:born 19:XAD 36:CX 49:CX",
    "ORC": "2:CX 3:CX 4:CX 10:XCN 11:XCN 12:XCN:Prescripteur 14:XTN 16:CE:Motif "
    "19:XCN 21:XON:Établissement 22:XAD 23:XTN 24:XAD",
    "OBR": "2:CX 3:CX 4:CE:Examen 7:TS:Date_de_l'examen 10:XCN 13:ST:Renseignements_cliniques "
    "16:XCN:Prescripteur 17:XTN 28:XCN 31:CE:Motif 32:NDL:Interprété_par 33:NDL "
    "34:NDL 35:NDL 44:CE:Acte 45:CE:Acte",
    "OBX": "15:XON 16:XCN 23:XON 24:XAD 25:XCN",
    "NTE": "3:ST:Commentaire 5:XCN",
    "TXA": "2:CE:Document 4:TS:Date 5:XCN 9:XCN:Auteur 10:XCN 11:XCN 12:CX 22:XCN 23:XCN 25:ST:Titre",
    "AL1": "3:CE:Allergie 5:ST:Réaction",
    "IAM": "3:CE:Allergie 5:ST:Réaction",
    "DG1": "3:CE:Diagnostic 4:ST:Diagnostic 16:XCN",
    "PRB": "3:CE:Problème",
    "PR1": "3:CE:Acte 4:ST:Acte 5:TS:Date 8:XCN 11:XCN 12:XCN",
    "RXO": "1:CE:Médicament 2:ST:Dose 4:CE:Unité 6:CE:Consigne 7:CE:Consigne 14:XCN",
    "RXE": "2:CE:Médicament 3:ST:Dose 5:CE:Unité 7:CE:Consigne 13:XCN 14:XCN",
    "RXA": "3:TS:Date 5:CE:Médicament 6:ST:Dose 7:CE:Unité 9:CE:Commentaire 10:XCN",
    "RXR": "1:CE:Voie",
    "TQ1": "3:CE:Fréquence 7:TS:Début 8:TS:Fin 11:ST:Consigne",
    "SPM": "2:CX 4:CE:Prélèvement 8:CE:Site",
    "IPC": "1:CX 2:CX 5:CE:Modalité 6:CE:Protocole",
    "SCH": "6:CE:Motif 7:CE:Motif 12:XCN 16:XCN 20:XCN",
    "AIS": "3:CE:Acte 4:TS:Date",
    "AIP": "3:XCN:Intervenant",
    "MSA": "",
}
NUMBER_ENTITIES = {"CX": "OTHER_ID", "patient": "PATIENT_ID", "stay": "STAY_ID", "nir": "FR_NIR"}


class Hl7Field(NamedTuple):
    number: int
    kind: str
    label: str


def _field(written: str) -> Hl7Field:
    number, kind, label = f"{written}:".split(":")[:3]
    return Hl7Field(int(number), kind, label.replace("_", " "))


FIELDS = {segment: tuple(map(_field, fields.split())) for segment, fields in _SEGMENTS.items()}
