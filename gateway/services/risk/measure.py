"""Assessing the index: read what each record still says, then run the tests."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paravent.anonymizer import passing_scope
from paravent.audit.signing import canonical
from paravent.connectors.sources.source import Source
from paravent.deadline import checkpoint
from paravent.detect.coverage import measurement
from paravent.errors import UnknownSubjectError
from paravent.evidence.cohort import verdicts
from paravent.evidence.cohort.crowds import Crowds
from paravent.evidence.cohort.generalisation import Edit, generalise
from paravent.evidence.cohort.inputs import read_outside, read_rare_diseases
from paravent.evidence.cohort.linkage import Linkage
from paravent.evidence.cohort.phrases import shipped
from paravent.evidence.cohort.reading import ReadRecord, RecordReader
from paravent.evidence.cohort.traits import Trait, TraitReader
from paravent.evidence.cohort.vectors import Target, as_vectors, vector_test
from paravent.finding import SafeText
from paravent.names import full_name
from paravent.services.context import Context
from paravent.store import Record, StoredDocument
from paravent.subject import Subject
from paravent.transform.restore import restore


class IndexDigest:
    """Hashes texts, each under its subject's key: an erasure leaves nothing to guess at."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, record: Record, texts: Sequence[str]) -> None:
        self._hash.update(canonical(sorted(record.digest("assessed text", text) for text in texts)))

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


@dataclass(frozen=True)
class Measured:
    """`figures` holds counts alone. The rest is for the operator's eyes.

    `index` hashes the indexed texts, and `text` those that were judged, which differ if `edits` were made.
    `edits` then has the records that may leave, and no other, with each text under its `text_key`."""

    figures: dict[str, Any]
    index: str
    text: str
    exposed: dict[str, list[Record]] = field(repr=False)
    rare: dict[Record, set[Trait]] = field(repr=False)
    reader: RecordReader = field(repr=False)
    edits: dict[Record, dict[str, list[Edit]]] = field(repr=False)


class _Subject(NamedTuple):
    record: Record
    read: ReadRecord
    with_residue: int


def texts_of(documents: Sequence[StoredDocument]) -> list[str]:
    return ["".join(document.chunks) for document in documents]


def text_key(record: Record, text: str) -> str:
    return record.digest("generalised text", text)


def filled_records(context: Context) -> Iterator[tuple[Record, list[StoredDocument]]]:
    """Yields the records that have documents, but for those whose subject has restricted their use."""
    for record in context.store.records():
        documents = []
        with suppress(UnknownSubjectError):  # Erased during the scan.
            documents = [] if record.is_restricted() else record.documents()
        if documents:
            yield record, documents


def record_reader(
    context: Context, outside: Path | Source | None = None, rare_diseases: Path | Source | None = None
) -> RecordReader:
    return RecordReader(
        lambda text: context.models.pseudonymiser.find(text, passing_scope(), has_aliases=True),
        TraitReader(read_rare_diseases(rare_diseases) if rare_diseases else ()),
        read_outside(outside) if outside else None,
    )


def measure(
    context: Context, k: int, reader: RecordReader, *, for_export: bool = False, generalising: bool = False
) -> Measured:
    """Judges what a reader of the index sees or, `for_export`, what an export holds, which has no header.

    With `generalising`, an export that fails is generalised, and the verdict is on the new text."""
    index, subjects = IndexDigest(), []
    for record, documents in filled_records(context):
        with suppress(UnknownSubjectError):  # Erased meanwhile: the digest is that of the index without them.
            subject = _read(context, record, documents, reader, for_export)
            index.add(record, subject.read.texts)
            subjects.append(subject)
    originals = [each.read for each in subjects]
    linkage = _link(reader, originals)
    # Generalising removes what the tests look for. Whether they could have seen it is judged before.
    doubts = (
        verdicts.isolation_doubt([each.profile for each in originals], bool(context.policy.detectors.tagger)),
        verdicts.linkage_doubt(linkage, len(subjects)),
    )
    tests, exposed = _tests(subjects, linkage, k, doubts)
    crowds = Crowds([each.profile for each in originals])
    rare = {subjects[n].record: traits for n in crowds.under(k) if (traits := crowds.rare_traits(n, k))}
    vectors = measure_vectors(context, [each.record for each in subjects])

    # A direct identifier is a fault to mend, not an outlier to leave out.
    is_called_for = generalising and any(exposed.values()) and not exposed["residues"]
    generalised = generalise(originals, reader, k, context.policy.mask) if is_called_for else None
    edits, text = {}, index
    if generalised:
        for place, own in generalised.edits.items():
            record, read, _ = subjects[place]
            edits[record] = {text_key(record, old): each for old, each in zip(read.texts, own, strict=True)}
        subjects = [subjects[place]._replace(read=read) for place, read in generalised.records.items()]
        tests, exposed = _tests(subjects, _link(reader, [each.read for each in subjects]), k, doubts)
        text = IndexDigest()
        for each in subjects:
            text.add(each.record, each.read.texts)
    tests["linkage"]["unquoted_columns"] = linkage.unquoted if linkage else []
    figures = {
        "k": k,
        "subjects": len(subjects),
        "documents": sum(len(each.read.texts) for each in subjects),
        "verdict": verdicts.overall(test["verdict"] for test in tests.values()),
        "tests": tests,
        "generalisation": generalised and generalised.loss(originals),
        "vectors": vectors,
    }
    return Measured(figures, index.hex(), text.hex(), exposed, rare, reader, edits)


def _read(
    context: Context,
    record: Record,
    documents: Sequence[StoredDocument],
    reader: RecordReader,
    for_export: bool,
) -> _Subject:
    checkpoint()
    texts = texts_of(documents)
    labels = (document.content.get("timeline", {}).get("label") for document in documents)
    scope, verifier = context.scope(record), context.models.pseudonymiser.verifier
    # With all that is known today: a later document may have taught a name that an earlier one still shows.
    found = (verifier.inspect(text, record.subject, scope.known(text)).residues for text in texts)
    with_residue = sum(any(residue.certain for residue in residues) for residues in found)
    return _Subject(
        record, reader.read(texts, [] if for_export else list(filter(None, labels))), with_residue
    )


def _link(reader: RecordReader, records: Sequence[ReadRecord]) -> Linkage | None:
    return reader.table.link([each.facts for each in records]) if reader.table and records else None


def _tests(
    subjects: Sequence[_Subject], linkage: Linkage | None, k: int, doubts: tuple[str | None, str | None]
) -> tuple[dict[str, Any], dict[str, list[Record]]]:
    """Returns each test's figures, then the records that it exposes."""
    profiles = [each.read.profile for each in subjects]
    crowds, documents = Crowds(profiles), sum(len(each.read.texts) for each in subjects)
    tests = {
        "residues": verdicts.residue_test(documents, sum(each.with_residue for each in subjects)),
        "isolation": verdicts.isolation_test(profiles, crowds, k, doubts[0]),
        "gaps": verdicts.gaps_test(profiles, crowds, k),
        "linkage": verdicts.linkage_test(linkage, crowds, k, doubts[1]),
        "inference": verdicts.inference_test(profiles, crowds),
    }
    places = {
        "residues": [place for place, each in enumerate(subjects) if each.with_residue],
        "isolation": crowds.under(k),
        "gaps": crowds.under_by_gaps(k),
        "linkage": sorted({*(linkage.linked if linkage else ()), *crowds.under_by_quoted(k)}),
        "inference": crowds.disclosed(),
    }
    return tests, {test: [subjects[place].record for place in own] for test, own in places.items()}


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
