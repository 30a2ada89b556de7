"""Reads HL7 v2 messages. Only fields of a known type are read: in any other, a name looks like a code."""

from collections.abc import Iterator, Sequence
from itertools import chain

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.header import (
    day_of,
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
from paravent.policies.hl7 import FIELDS, NUMBER_ENTITIES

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
    """Reads a message, or a batch in which each message is a "row" with its own patient."""

    kind = "an HL7 v2 message"

    def _parts(self) -> Iterator[SourceDocument]:
        batch = list(messages(self.source.text(MAX_XML_BYTES)))
        for row, message in enumerate(batch, 1):
            for part in self._message(message):
                part.metadata |= {"row": row} if len(batch) > 1 else {}
                yield part
        if skipped := sorted({segment.name for message in batch for segment in message} - FIELDS.keys()):
            self.notes.append(f"These segments are not read: {', '.join(skipped)}.")

    def _message(self, message: Sequence[Segment]) -> Iterator[SourceDocument]:
        form, attachments, embedded = Form(), Attachments(self, "Embedded file"), []
        patients = [_write_patient(form, segment) for segment in message if segment.name == "PID"]
        for segment in message:
            for number, kind, label in FIELDS.get(segment.name, ()):
                for value in segment.values(number):
                    _write(form, label, kind, value)
            if segment.name == "OBX" and segment.value(2).part(1) == "ED":
                form.line("", _coded(segment.value(3)))
                embedded += [_embedded(attachments, value) for value in segment.values(5)]
            elif segment.name == "OBX":
                _write_observation(form, segment)
        subjects = tuple(dict.fromkeys(filter(None, (patient.subject() for patient in patients))))
        stamps = _fields(message, ("TXA", 4), ("OBR", 7), ("OBX", 14), ("RXA", 3), ("EVN", 6), ("MSH", 7))
        day = next(filter(None, (day_of(stamp.first(1)) for stamp in stamps)), None)
        kind = next(filter(None, map(_coded, _fields(message, ("TXA", 2), ("OBR", 4)))), "")
        for part in chain(
            [form.document(needs_review=SEVERAL_PATIENTS if len(subjects) > 1 else None)], *embedded
        ):
            yield under_header(part, form, subjects, day, kind)


def _fields(message: Sequence[Segment], *places: tuple[str, int]) -> Iterator[Value]:
    return (each.value(number) for name, number in places for each in message if each.name == name)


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
    elif kind in NUMBER_ENTITIES:
        declare_number(form, value.first(1), f"{value.part(4)} {value.part(5)}", NUMBER_ENTITIES[kind])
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
