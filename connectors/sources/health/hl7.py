"""HL7 v2 messages. Only fields whose type is listed here are read: in any other, a name looks like a code."""

from collections.abc import Iterator, Sequence
from itertools import chain

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.header import (
    declare_address,
    declare_contact,
    declare_number,
    patient_numbers,
    under_header,
    write_patient,
)
from paravent.connectors.sources.health.hl7_message import Segment, Value, messages
from paravent.connectors.sources.identity import Patient, written_date
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader

# Each field as number:type, then :label if it is shown.
_SEGMENTS = {
    "MSH": "7:TS:Date",
    "EVN": "5:XCN",
    "PID": "2:CX 3:CX 4:CX 5:XPN 6:XPN 9:XPN 11:XAD 13:XTN 14:XTN 18:CX "
    "19:CX 20:CX 21:CX 23:town 29:TS:Décès",
    "PD1": "3:XON 4:XCN:Médecin_traitant",
    "MRG": "1:CX 3:CX 5:CX 7:XPN",
    "NK1": "2:XPN:Proche 3:CE:Lien 4:XAD 5:XTN 6:XTN 13:XON 16:born 30:XPN 31:XTN 32:XAD 33:CX",
    "PV1": "5:CX 7:XCN:Médecin 8:XCN:Adressé_par 9:XCN:Médecin 17:XCN:Médecin 19:CX "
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
_SAME_TYPES = {
    "CWE": "CE",
    "CNE": "CE",
    "DT": "TS",
    "DTM": "TS",
    "PN": "XPN",
    "AD": "XAD",
    "TN": "XTN",
    "EI": "CX",
}


class Hl7Loader(SourceLoader):
    """In a batch, each message is a "row" with its own patient."""

    kind = "an HL7 v2 message"

    def _parts(self) -> Iterator[SourceDocument]:
        batch = list(messages(self.source.text(MAX_XML_BYTES)))
        for row, message in enumerate(batch, 1):
            for part in self._message(message):
                part.metadata |= {"row": row} if len(batch) > 1 else {}
                yield part
        if skipped := sorted({segment.name for message in batch for segment in message} - _SEGMENTS.keys()):
            self.notes.append(f"These segments are not read: {', '.join(skipped)}.")

    def _message(self, message: Sequence[Segment]) -> Iterator[SourceDocument]:
        form, attachments, embedded = Form(), Attachments(self, "Embedded file"), []
        patients = [_write_patient(form, segment) for segment in message if segment.name == "PID"]
        for segment in message:
            for field in _SEGMENTS.get(segment.name, "").split():
                number, kind, label = f"{field}:".split(":")[:3]
                for value in segment.values(int(number)):
                    _write(form, label.replace("_", " "), kind, value)
            if segment.name == "OBX" and segment.value(2).part(1) == "ED":
                form.line("", _coded(segment.value(3)))
                embedded += [_embedded(attachments, value) for value in segment.values(5)]
            elif segment.name == "OBX":
                _write_observation(form, segment)
        subjects = tuple(dict.fromkeys(filter(None, (patient.subject() for patient in patients))))
        for part in chain(
            [form.document(needs_review=SEVERAL_PATIENTS if len(subjects) > 1 else None)], *embedded
        ):
            yield under_header(part, form, subjects)


def _write_patient(form: Form, pid: Segment) -> Patient:
    identifiers = [
        (each.first(1), f"{each.part(4)} {each.part(5)}") for each in pid.values(3) + pid.values(2)
    ]
    name = min(pid.values(5), key=lambda each: each.part(7) != "L", default=Value())  # The legal name.
    patient = Patient(patient_numbers(identifiers), name.first(2), name.first(1), pid.value(7).first(1)[:8])
    write_patient(form, patient, pid.value(8).first(1))
    return patient


def _coded(value: Value) -> str:
    return value.part(2) or value.part(9) or value.part(5) or value.part(1)


def _write(form: Form, label: str, kind: str, value: Value) -> None:
    shown, entity = "", None
    if kind in ("XCN", "NDL", "XPN"):
        person = (
            Value(value.part(1).split("&"))
            if kind == "NDL"
            else Value(["", *value])
            if kind == "XPN"
            else value
        )
        declare_number(form, person.first(1), f"{person.part(9)} {person.part(13)}")
        form.declare("PERSON", person.first(4) and f"{person.first(4)} {person.first(2)}")
        shown, entity = f"{person.first(3)} {person.first(2)}", "PERSON"
    elif kind == "XON":
        declare_number(form, value.first(10) or value.first(3), f"{value.part(6)} {value.part(7)}")
        shown, entity = value.first(1), "HOSPITAL"
    elif kind == "CX":
        declare_number(form, value.first(1), f"{value.part(4)} {value.part(5)}")
    elif kind == "XAD":
        declare_address(form, [value.first(1), value.first(2)], value.first(5), value.first(3))
    elif kind == "XTN":
        for contact in (value.part(1), value.part(4), value.part(6) + value.part(7), value.part(12)):
            declare_contact(form, contact)
    elif kind in ("TS", "born"):
        shown, entity = written_date(value.first(1)), "DATE" if kind == "TS" else "BIRTH_DATE"
    elif kind == "town":
        shown, entity = value.first(1), "LOCATION"
    else:
        shown = _coded(value) if kind == "CE" else " ".join(value)
    if label:
        form.line(label, shown, entity)
    elif entity:
        form.declare(entity, shown)


def _write_observation(form: Form, obx: Segment) -> None:
    written, label = obx.value(2).part(1), _coded(obx.value(3)) or "Observation"
    kind = _SAME_TYPES.get(written, written)
    if kind in ("NM", "SN"):
        usual = f"(normale : {obx.value(7).part(1)})" if obx.value(7).part(1) else ""
        result = [*map("".join, obx.values(5)), obx.value(6).part(1), usual, obx.value(8).part(1)]
        form.line(label, " ".join(filter(None, result)))
    elif kind in ("TX", "FT", "ST", ""):
        form.line(label, "\n".join(map(" ".join, obx.values(5))))
    elif kind != "RP":
        for value in obx.values(5):
            _write(form, label, kind, value)


def _embedded(attachments: Attachments, value: Value) -> Iterator[SourceDocument]:
    media_type = (
        f"{'text' if value.part(2).lower() in ('text', 'tx') else 'application'}/{value.part(3).lower()}"
    )
    if value.part(4).lower() == "base64":
        yield from attachments.read_base64(value.part(5), media_type)
    else:
        content = bytes.fromhex(value.part(5)) if value.part(4).lower() == "hex" else value.part(5).encode()
        yield from attachments.read("", content, media_type)
