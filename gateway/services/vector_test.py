"""The vector test on a sample of the store's subjects. Clear text and its vectors stay in memory."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from paravent.errors import UnknownSubjectError
from paravent.evidence.cohort.vectors import Target, as_vectors, vector_test
from paravent.finding import SafeText
from paravent.names import full_name
from paravent.services.context import Context
from paravent.store.record import Record
from paravent.subject import Subject
from paravent.transform.restore import restore

_SUBJECTS = 100
_PASSAGES = 6


def measure_vectors(context: Context, records: Sequence[Record]) -> dict[str, Any]:
    """Records come in the order of their random tags, so the first are a random sample."""
    targets = []
    for record in records[:_SUBJECTS]:
        with suppress(UnknownSubjectError):  # Erased meanwhile.
            if target := _target(context, record):
                targets.append(target)
    return vector_test(targets)


def _target(context: Context, record: Record) -> Target | None:
    # The first passage of each document, then the second of each, and so on.
    rounds = zip_longest(
        *(zip(document.chunks, document.vectors, strict=True) for document in record.documents())
    )
    passages = [passage for passage in chain.from_iterable(rounds) if passage][:_PASSAGES]
    if not passages:
        return None
    pseudonymised = np.stack([vector for _, vector in passages])
    embed = context.models.embedder.embed
    probes, clear = {}, None
    if record.subject and full_name(record.subject):
        [probes["identity"]] = embed([SafeText(_identity(record.subject))])
    if context.policy.reversible and "reidentify" in context.caller.permissions:
        way_back = context.way_back(record)
        context.log("risk.vectors", record, reason="vector test", passages=len(passages))
        # The one place where clear text meets the embedder, which always runs in this process.
        clear = embed([SafeText(restore(text, way_back)) for text, _ in passages])
    probes["passage"] = (pseudonymised if clear is None else clear)[-1]
    stored = as_vectors(record.sealed_vectors(), pseudonymised.shape[1], len(passages))
    return Target(clear, pseudonymised, stored, probes)


def _identity(subject: Subject) -> str:
    birth = f", date de naissance {subject.birth_date:%d/%m/%Y}" if subject.birth_date else ""
    return f"{full_name(subject)}{birth}, dossier {subject.id}"
