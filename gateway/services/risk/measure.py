"""Assessing the index: read what each record still says, then run the tests."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from paravent.anonymizer import passing_scope
from paravent.audit.signing import canonical
from paravent.detect.coverage import measurement
from paravent.errors import UnknownSubjectError
from paravent.evidence.cohort import verdicts
from paravent.evidence.cohort.crowds import Crowds
from paravent.evidence.cohort.inputs import read_outside, read_rare_diseases
from paravent.evidence.cohort.linkage import Outside
from paravent.evidence.cohort.phrases import shipped
from paravent.evidence.cohort.traits import Profile, Trait, TraitMention, TraitReader
from paravent.evidence.cohort.vectors import Target, as_vectors, vector_test
from paravent.finding import SafeText
from paravent.names import full_name
from paravent.services.context import Context
from paravent.store import Record, StoredDocument
from paravent.subject import Subject
from paravent.transform.restore import restore


class IndexDigest:
    """Hashes every indexed text, each under its subject's key: an erasure leaves nothing to guess at."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, record: Record, documents: Sequence[StoredDocument]) -> None:
        texts = sorted(record.digest("assessed text", "".join(document.chunks)) for document in documents)
        self._hash.update(canonical(texts))

    def hex(self) -> str:
        return self._hash.hexdigest()


def basis(context: Context, index: str, files: Mapping[str, str]) -> dict[str, str]:
    """Hashes what an assessment depends on. `files` has the paths of the operator's own reference files."""
    measured = measurement(context.policy)
    lists = [shipped(name) for name in ("rare_diseases", "common_eponyms", "conditions")]
    own = {name: _file_digest(context, Path(path)) for name, path in files.items()}
    return {
        "policy": context.policy.hash,
        "models": _digest([context.models.pseudonymiser.detector.method, context.settings.embedder]),
        "reference": _digest([measured and measured["reference"], lists, own]),
        "index": index,
    }


def _digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def _file_digest(context: Context, path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            content = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None
    return context.store.reference().digest("reference file", content)  # Keyed: the file is about people.


@dataclass(frozen=True, repr=False)
class _RecordTraits:
    record: Record
    profile: Profile
    facts: frozenset[Trait]
    documents: int
    with_residue: int


@dataclass(frozen=True)
class Measured:
    """`figures` holds counts alone. The rest is for the operator's eyes, and is never stored."""

    figures: dict[str, Any]
    index: str
    exposed: dict[str, list[Record]] = field(repr=False)
    rare: dict[Record, set[Trait]] = field(repr=False)
    reader: TraitReader = field(repr=False)


def filled_records(context: Context) -> Iterator[tuple[Record, list[StoredDocument]]]:
    """Yields the records that have documents, but for those whose subject has restricted their use."""
    for record in context.store.records():
        documents = []
        with suppress(UnknownSubjectError):  # Erased during the scan.
            documents = [] if record.is_restricted() else record.documents()
        if documents:
            yield record, documents


def measure(
    context: Context, k: int, outside: Path | None = None, rare_diseases: Path | None = None
) -> Measured:
    table = read_outside(outside) if outside else None
    reader = TraitReader(read_rare_diseases(rare_diseases) if rare_diseases else ())
    digest, readings = IndexDigest(), []
    for record, documents in filled_records(context):
        digest.add(record, documents)
        with suppress(UnknownSubjectError):  # The digest then matches no later index.
            readings.append(_read(context, record, documents, reader, table))

    records, profiles = [each.record for each in readings], [each.profile for each in readings]
    crowds = Crowds(profiles)
    linkage = table.link([each.facts for each in readings]) if table and readings else None
    count = sum(each.documents for each in readings)
    tests = {
        "residues": verdicts.residue_test(count, sum(each.with_residue for each in readings)),
        "isolation": verdicts.isolation_test(profiles, crowds, k, bool(context.policy.detectors.tagger)),
        "linkage": verdicts.linkage_test(linkage, len(readings), table.people if table else 0),
        "inference": verdicts.inference_test(profiles, crowds),
    }
    figures = {
        "k": k,
        "subjects": len(readings),
        "documents": count,
        "verdict": verdicts.overall(test["verdict"] for test in tests.values()),
        "tests": tests,
        "vectors": measure_vectors(context, records),
    }
    under_k = [place for place, size in enumerate(crowds.sizes) if size < k]
    exposed = {
        "residues": [each.record for each in readings if each.with_residue],
        "isolation": [records[place] for place in under_k],
        "linkage": [records[place] for place in linkage.linked] if linkage else [],
        "inference": [records[place] for place in crowds.disclosed()],
    }
    rare = {records[place]: traits for place in under_k if (traits := crowds.rare_traits(place, k))}
    return Measured(figures, digest.hex(), exposed, rare, reader)


def mentions_in(context: Context, text: str, reader: TraitReader) -> list[TraitMention]:
    return reader.mentions(text, context.models.pseudonymiser.find(text, passing_scope(), has_aliases=True))


def _read(
    context: Context,
    record: Record,
    documents: Sequence[StoredDocument],
    reader: TraitReader,
    table: Outside | None,
) -> _RecordTraits:
    texts = ["".join(document.chunks) for document in documents]
    profile = reader.profile(texts, (each for text in texts for each in mentions_in(context, text, reader)))
    scope, verifier = context.scope(record), context.models.pseudonymiser.verifier
    # With all that is known today: a later document may have taught a name that an earlier one still shows.
    found = (verifier.inspect(text, record.subject, scope.known(text)).residues for text in texts)
    with_residue = sum(any(residue.certain for residue in residues) for residues in found)
    return _RecordTraits(
        record, profile, table.facts_in(texts, profile) if table else frozenset(), len(texts), with_residue
    )


_SUBJECTS = 100
_PASSAGES = 6


def measure_vectors(context: Context, records: Sequence[Record]) -> dict[str, Any]:
    """Tests the vectors of a sample. Records come in the order of their random tags, so it is random."""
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
        way_back = context.mapping(record)
        context.log("risk.vectors", record, reason="vector test", passages=len(passages))
        # The one place where clear text meets the embedder, which always runs in this process.
        clear = embed([SafeText(restore(text, way_back)) for text, _ in passages])
    probes["passage"] = (pseudonymised if clear is None else clear)[-1]
    stored = as_vectors(record.sealed_vectors(), pseudonymised.shape[1], len(passages))
    return Target(clear, pseudonymised, stored, probes)


def _identity(subject: Subject) -> str:
    birth = f", date de naissance {subject.birth_date:%d/%m/%Y}" if subject.birth_date else ""
    return f"{full_name(subject)}{birth}, dossier {subject.id}"
