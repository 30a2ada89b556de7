"""Reads what an HL7 v2 message says of its own results and documents: valid, corrected or withdrawn."""

from collections.abc import Iterator, Sequence

from paravent.connectors.document import Action, SourceDocument, SourceStatement
from paravent.connectors.sources.health.header import MASK_CODE, rank_of
from paravent.connectors.sources.health.hl7_message import Segment, Value

_PROVISIONAL = dict.fromkeys("PRS", "provisoire") | {"C": "corrigé", "X": "non réalisé", "I": "en attente"}
_ORDERS = {
    **dict.fromkeys(("CA", "CR", "OC"), "demande annulée"),
    **dict.fromkeys(("DC", "DR", "OD"), "arrêté"),
    **dict.fromkeys(("HD", "HR", "OH"), "suspendu"),
}
# By segment: the field that holds its status, and the words for each status that changes its meaning.
_WORDS = {
    "OBX": (11, _PROVISIONAL),
    "OBR": (25, {"X": "examen annulé"}),
    "ORC": (1, _ORDERS),
    "RXA": (20, {"RE": "refusé", "NA": "non administré", "PA": "administré en partie"}),
}
# By segment: the field that can void it, and the codes that do. W is a result sent in error.
_VOID = {"OBX": (11, ("D", "W")), "IAM": (6, ("D",)), "DG1": (21, ("D",)), "RXA": (21, ("D",))}
# By segment: the fields that tell one from another.
_KEYS = {"OBX": (3, 4), "IAM": (3,), "DG1": (3, 5), "RXA": (3, 5)}


def _code(segment: Segment, number: int) -> str:
    return segment.value(number).first(1).upper()


def status_words(segment: Segment) -> str:
    number, words = _WORDS.get(segment.name, (0, {}))
    return words.get(_code(segment, number), "")


class MessageStatus:
    """Follows one message. Give `result` each segment in turn: a result belongs to the order above it."""

    def __init__(self, message: Sequence[Segment]) -> None:
        self.event = message[0].value(9).first(2).upper()
        self._sender, self._stamp = message[0].value(4).first(1), message[0].value(7).first(1)
        self._txa = next((each for each in message if each.name == "TXA"), Segment(["TXA"], message[0].marks))
        results = [each for each in message if each.name == "OBX"]
        files = {_code(each, 11) for each in results if _code(each, 2) == "ED"}
        is_deleted = bool(self._txa.fields[1:] and files) and files <= {"D", "W"}
        self.cancels_document = is_deleted or self.event == "T11" or _code(self._txa, 19) in ("CA", "OB")
        self.is_masked = any(_code(o, 3) == MASK_CODE and _code(o, 5) in ("Y", "O", "OUI") for o in results)
        self._is_edited = self.event in ("T08", "T10") or "C" in files
        self._order = self._control = ""

    def is_void(self, segment: Segment) -> bool:
        number, codes = _VOID.get(segment.name, (0, ()))
        return _code(segment, number) in codes or (self.cancels_document and segment.name == "OBX")

    def result(self, segment: Segment) -> SourceStatement | None:
        """Returns what the segment states, if another message could point to it."""
        number = segment.value(3).first(1) or segment.value(2).first(1)
        if segment.name == "ORC":
            self._order = self._control = number
        elif segment.name == "OBR":
            self._order, self._control = number or self._control or segment.value(7).first(1), ""
        if segment.name not in _KEYS:
            return None
        order = (self._order or segment.value(14).first(1)) if segment.name == "OBX" else segment.name
        names = [segment.value(each).first(1) or segment.value(each).part(2) for each in _KEYS[segment.name]]
        if not order or not names[0]:
            return None
        is_corrected = segment.name == "OBX" and _code(segment, 11) == "C"
        action: Action = "withdraw" if self.is_void(segment) else "replace" if is_corrected else "state"
        return self._statement(f"result {'|'.join([self._sender, order, *names])}", action)

    def withdrawals(
        self, result: SourceStatement | None, files: Sequence[SourceDocument]
    ) -> Iterator[SourceStatement]:
        """Yields a void result and the documents in it: the national deletion message encloses one."""
        yield from filter(None, [result])
        for each in (each for file in files for each in file.statements):
            if each.key.startswith("document ") and each.action != "withdraw":
                yield SourceStatement(each.key, "withdraw", rank_of("", "withdraw"))

    def documents(self) -> list[SourceStatement]:
        own, parent = (_document_key(self._txa.value(number)) for number in (12, 13))
        action: Action = "withdraw" if self.cancels_document else "replace" if self._is_edited else "state"
        statements = [self._statement(own, action)] if own else []
        # An addendum has a parent too, which stays.
        if parent and parent != own and (self.event == "T09" or self._is_edited):
            statements.append(SourceStatement(parent, "withdraw", rank_of("", "withdraw")))
        return statements

    def _statement(self, key: str, action: Action) -> SourceStatement:
        return SourceStatement(key, action, rank_of(self._stamp, action))


def _document_key(number: Value) -> str:
    """Spells a document's id as CDA does, with its root first."""
    return number.first(1) and f"document {f'{number.first(3)} {number.first(1)}'.strip()}"
