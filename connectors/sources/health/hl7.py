"""Reads HL7 v2 messages. Only fields of a known type are read: in any other, a name looks like a code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from paravent.cause import Note
from paravent.connectors.document import SourceDocument, SourceStatement
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.header import (
    WITHDRAWN_NOTE,
    Header,
    Numbered,
    day_of,
    declare_address,
    declare_contact,
    declare_number,
    is_encoded_file,
    patient_identifiers,
    write_patient,
)
from paravent.connectors.sources.health.hl7_message import Segment, Value, messages
from paravent.connectors.sources.health.hl7_status import MessageStatus, status_words
from paravent.connectors.sources.identity import Patient, written_date
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader
from paravent.policies.hl7 import FIELDS, NUMBER_ENTITIES
from paravent.subject import INS, Identifier, Subject, in_units

_MERGES = ("A18", "A30", "A34", "A36", "A40", "A47")
_CANCELLATIONS = ("A11", "A12", "A23", "A26", "A27", "A38")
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
        batch, self._withdrawn = list(messages(self.source.read(MAX_XML_BYTES))), 0
        for row, message in enumerate(batch, 1):
            for part in self._message(message):
                part.metadata |= {"row": row} if len(batch) > 1 else {}
                yield part
        if self._withdrawn:
            self.notes.append(WITHDRAWN_NOTE.counting(self._withdrawn))
        if skipped := ", ".join(
            sorted({segment.name for message in batch for segment in message} - FIELDS.keys())
        ):
            self.notes.append(Note("segments_unread", f"These segments are not read: {skipped}.", skipped))

    def _message(self, message: Sequence[Segment]) -> Iterator[SourceDocument]:
        form, attachments = Form(), Attachments(self, "Embedded file")
        status, embedded = MessageStatus(message), list[SourceDocument]()
        merged = [each for each in message if each.name == "MRG" and status.event in _MERGES]
        retired = tuple(filter(None, map(_retired, merged)))
        patients = [_write_patient(form, each, bool(retired)) for each in message if each.name == "PID"]
        statements: list[SourceStatement] = []
        for group in _with_comments(message):
            segment, start = group[0], form.length
            result = status.result(segment)
            files = list(_embedded(attachments, segment)) if _holds_files(segment) else []
            if status.is_void(segment):
                self._withdrawn += 1
                form.line("", "Résultat ou document annulé par son émetteur.")
                statements += status.withdrawals(result, files)
                continue
            _write_group(form, group)
            if result:
                statements.append(replace(result, span=(start, form.length)))
                for file in files:
                    file.statements = (*file.statements, result)
            embedded += files
        if status.cancels_document:
            form.line("", "Document annulé par son émetteur.")
        subjects = tuple(dict.fromkeys(filter(None, (patient.subject() for patient in patients))))
        subjects = in_units(subjects, _units(message, status.event))
        stamps = _fields(message, ("TXA", 4), ("OBR", 7), ("OBX", 14), ("RXA", 3), ("EVN", 6), ("MSH", 7))
        day = next(filter(None, (day_of(stamp.first(1)) for stamp in stamps)), None)
        kind = next(filter(None, map(_coded, _fields(message, ("TXA", 2), ("OBR", 4)))), "")
        header = Header(form, subjects, day, kind, status.documents(), status.is_masked)
        own = form.document(needs_review=SEVERAL_PATIENTS if len(subjects) > 1 else None)
        own.statements, own.retired = tuple(statements), retired
        yield from map(header.over, [own, *embedded])


def _with_comments(message: Sequence[Segment]) -> list[list[Segment]]:
    """Groups each result with the segments that speak of it, which go if it goes."""
    groups: list[list[Segment]] = []
    for segment in message:
        if segment.name in ("NTE", "PRT") and groups[-1][0].name == "OBX":
            groups[-1].append(segment)
        else:
            groups.append([segment])
    return groups


def _write_group(form: Form, group: Sequence[Segment]) -> None:
    for segment in group:
        for number, kind, label in FIELDS.get(segment.name, ()):
            for value in segment.values(number):
                _write(form, label, kind, value)
        if _holds_files(segment):
            form.line("", _coded(segment.value(3)))
        elif segment.name == "OBX":
            _write_observation(form, segment)
        else:
            form.line("Statut", status_words(segment))


def _fields(message: Sequence[Segment], *places: tuple[str, int]) -> Iterator[Value]:
    return (each.value(number) for name, number in places for each in message if each.name == name)


def _units(message: Sequence[Segment], event: str) -> list[str]:
    """Reads the point of care of PV1-3. A cancelled stay or transfer names a unit that cares for nobody."""
    names = (each.first(1) for each in _fields(message, ("PV1", 3)))
    return [] if event in _CANCELLATIONS else [name for name in names if any(map(str.isalnum, name))]


def _identifiers(values: Sequence[Value]) -> list[Identifier]:
    return patient_identifiers(
        # CX-8 is the day when the number ceased to be used.
        Numbered(
            each.first(1), f"{each.part(4)} {each.part(5)}", each.part(4).split("&")[:2], bool(each.part(8))
        )
        for each in values
    )


def _retired(mrg: Segment) -> Subject | None:
    local = [each for each in _identifiers(mrg.values(1) + mrg.values(4)) if each.authority != INS]
    return Patient(local).subject()


def _write_patient(form: Form, pid: Segment, is_merging: bool) -> Patient:
    identifiers = _identifiers(pid.values(3) + pid.values(2))
    if is_merging:  # The INS may still lead to the record that is going.
        identifiers = [each for each in identifiers if each.authority != INS] or identifiers
    name = min(pid.values(5), key=lambda each: each.part(7) != "L", default=Value())  # The legal name.
    usual = next((each.first(1) for each in pid.values(5) if each.part(7) == "D"), "")
    patient = Patient(identifiers, name.first(2), name.first(1), written_date(pid.value(7).first(1)), usual)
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
        shown = _coded(value) if kind == "CE" else value.text()
    if label:
        form.line(label, shown, entity)
    elif entity:
        form.declare(entity, shown)


def _write_observation(form: Form, obx: Segment) -> None:
    written, label = obx.value(2).part(1), _coded(obx.value(3)) or "Observation"
    kind = _SAME_TYPES.get(written, written)
    if kind in ("NM", "SN"):
        result = " ".join(value.text() if kind == "NM" else "".join(value) for value in obx.values(5))
    elif kind in ("TX", "FT", "ST", ""):
        result = "\n".join(map(Value.text, obx.values(5)))
    elif kind == "CE":
        result = ", ".join(map(_coded, obx.values(5)))
    else:
        for value in () if kind == "RP" else obx.values(5):
            _write(form, label, kind, value)
        return
    usual, status = obx.value(7).text(), status_words(obx)
    flags = (flag.part(1) for flag in obx.values(8))
    details = [obx.value(6).unit(), usual and f"(normale : {usual})", *flags] if result.strip() else []
    form.line(label, " ".join(filter(None, [result.strip(), *details, status and f"({status})"])))


def _holds_files(segment: Segment) -> bool:
    if segment.name != "OBX":
        return False
    return segment.value(2).part(1) == "ED" or any(map(is_encoded_file, segment.value(5)))


def _embedded(attachments: Attachments, obx: Segment) -> Iterator[SourceDocument]:
    for value in obx.values(5):
        family = "text" if value.part(2).lower() in ("text", "tx") else "application"
        media_type, encoding = f"{family}/{value.part(3).lower()}", value.part(4).lower()
        data = value.part(5) or max(value, key=len)
        if encoding == "hex":
            yield from attachments.read("", bytes.fromhex(data), media_type)
        elif encoding == "base64":
            yield from attachments.read_base64(value.part(5), media_type)
        elif is_encoded_file(data):
            yield from attachments.read_base64(data, media_type)
        else:
            yield from attachments.read("", (value.part(5) or value.text()).encode(), media_type)
