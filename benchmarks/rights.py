"""How an export and a review action grow with the record and the queue: python -m benchmarks.rights"""

import tempfile
from contextlib import ExitStack
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from langchain_core.documents import Document

from benchmarks.filling import subject
from benchmarks.measuring import Ratio, header, in_turns, ms, row
from paravent import Caller, Gateway
from paravent.caller import PERMISSIONS
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.gateway import context_of

_ROUNDS = 7
_PATIENT = subject(0)


def _note(number: int) -> str:
    """Writes a note with a day of its own. Every fifth has a new doctor and phone number."""
    day, doctor = date(2005, 1, 1) + timedelta(3 * number), subject(1 + number // 5).family_name
    return (
        f"Consultation du {day:%d/%m/%Y}. Mme {_PATIENT.family_name} est revue par le Dr Paul {doctor} "
        f"(tél. 06 39 98 {number // 500:02} {number // 5 % 100:02}). TA 13/8, Eliquis 5 mg poursuivi."
    )


def _add_notes(gateway: Gateway, count: int) -> None:
    notes = [Document(_note(n), metadata={"source": f"note-{n}.txt"}) for n in range(count)]
    assert gateway.ingest(notes, _PATIENT).indexed == count


def _add_held(gateway: Gateway, count: int) -> list[str]:
    """Holds them all in one record, which is the worst case, with enough more for the rounds to use up."""
    doubt = Cause("unreadable", "A poor scan.")
    gateway.ingest(
        (
            SourceDocument(
                page_content=f"Toux sèche, TA 13/8, passage {n}.",
                metadata={"source": f"scan-{n}.pdf"},
                needs_review=doubt,
            )
            for n in range(count + 2 * (_ROUNDS + 1))
        ),
        _PATIENT,
    )
    return [held.id for held in gateway.review.pending()]


def _export(method: str, gateway: Gateway, _round: int) -> None:
    context_of(gateway).store.drop_cached()
    getattr(gateway, method)(_PATIENT, "art. 15")


def _review(action: str, gateway: Gateway, queue: list[str], _round: int) -> None:
    if action == "page":
        gateway.review.page(0, 50)
    else:
        getattr(gateway.review, action)(queue[0] if action == "show" else queue.pop())


def _compare(name: str, small: partial[None], large: partial[None]) -> None:
    seconds = in_turns({"small": small, "large": large}, _ROUNDS)
    row(name, ms(seconds["small"]), ms(seconds["large"]), Ratio.of(seconds["large"], seconds["small"]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def opened(name: str) -> Gateway:
            return stack.enter_context(Gateway.open(Path(folder, name), caller=Caller("dpo", PERMISSIONS)))

        header("Review, CPU time", "100 held", "1,000 held", "Ratio")
        queues = [(gateway := opened(f"held-{n}"), _add_held(gateway, n)) for n in (100, 1000)]
        for action in ("show", "release_file", "drop", "page"):
            _compare(action, *(partial(_review, action, *each) for each in queues))

        header("Export, CPU time", "200 notes", "2,000 notes", "Ratio")
        records = [opened("short"), opened("long")]
        for gateway, count in zip(records, (200, 2000), strict=True):
            _add_notes(gateway, count)
        for method in ("export", "export_html"):
            _compare(method, *(partial(_export, method, gateway) for gateway in records))


if __name__ == "__main__":
    main()
