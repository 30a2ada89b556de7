"""Who has received a subject's data (art. 15(1)(c) and 19), as the record's audit entries tell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from paravent.audit.notice import Delivery, Notice, write_notice
from paravent.errors import IntegrityError
from paravent.services.context import Context
from paravent.store import Record

Event = dict[str, Any]  # As `Store.history` gives it.
Deliveries = dict[str | None, list[Delivery]]  # By recipient. None is one whom nobody named.


def notices(context: Context, record: Record, document_ids: Sequence[str] | None) -> list[Notice]:
    """Writes a notice for each recipient of the record or, given some, of these documents."""
    if not record.subject:
        return []
    try:
        history = context.store.history(record)
    except IntegrityError:  # Damage must not stand in the way of an erasure, nor pass for "nobody".
        sent: Deliveries = {None: [Delivery("unknown", "")]}
    else:
        sent = deliveries(history if document_ids is None else _since_ingest(record, history, document_ids))
    settings, is_whole = context.settings, document_ids is None
    return [
        write_notice(name, each, settings.controller, settings.dpo_contact, is_whole=is_whole)
        for name, each in sent.items()
    ]


def deliveries(history: Sequence[Event]) -> Deliveries:
    """Lists exports, copies and, a day at a time, what went to models outside the perimeter.

    The first release did not note where a model was, so its requests count, under no name.
    """
    sent: Deliveries = defaultdict(list)
    days: dict[tuple[str | None, str], int] = {}
    for event in history:
        details, time = event["details"], event["time"]
        name = details.get("recipient") or None
        if event["action"] == "risk.exported":
            sent[name].append(Delivery("export", time, details.get("reference"), details.get("line")))
        elif event["action"] == "copy":
            file, digest = details.get("file"), details.get("sha256")
            sent[name].append(Delivery("copy", time, details.get("copy"), file=file, sha256=digest))
        elif event["action"] == "guard.input" and details.get("perimeter") != "inside":
            place = days.setdefault((name, time[:10]), len(sent[name]))
            if place == len(sent[name]):
                sent[name].append(Delivery("model", time))
            else:
                sent[name][place] = replace(sent[name][place], until=time, count=sent[name][place].count + 1)
    return dict(sent)


def _since_ingest(record: Record, history: Sequence[Event], document_ids: Sequence[str]) -> list[Event]:
    """Leaves out what left before these documents were indexed. A copy is made from the file, so it stays."""
    going = {each.digest("report", id)[:32] for each in (record, *record.merged()) for id in document_ids}
    ingests = (event for event in history if event["action"] == "ingest")
    first = next((one["time"] for one in ingests if one["details"]["report"].get("document") in going), "")
    return [event for event in history if event["time"] >= first or event["action"] == "copy"]
