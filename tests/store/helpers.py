import zlib
from contextlib import closing, contextmanager
from datetime import date

import numpy as np
import pytest
from sqlalchemy import select

from paravent.errors import ParaventError
from paravent.store.erasure.request import Request
from paravent.store.formats import StoredDocument
from paravent.store.store import Store
from paravent.subject import Subject

ODILE = Subject("7730512648", "Odile", "Vasseur", date(1951, 4, 2))
YANN = Subject("5518209934", "Yann", "Le Goffic", date(1987, 11, 23))
REQUEST = Request("dpo", "art. 17")


def opened(settings, **options):
    return closing(Store.open(settings, **options))


def document(id, *chunks, **content):
    vectors = np.random.default_rng(zlib.crc32(repr(chunks).encode())).normal(size=(len(chunks), 48))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return StoredDocument(id, list(chunks), unit.astype(np.float32), content)


def put(store, subject, id="letter", text="Apixaban 5 mg matin et soir.", mentions=()):
    record = store.enrol(subject if isinstance(subject, Subject) else Subject(subject))
    record.put(document(id, text), text, mentions)
    return record


def erase(store, subject_id, remember=True):
    receipt_id = store.erasures.subject(store.record(subject_id), REQUEST, remember=remember)
    store.receipts.complete()
    return store.receipts.issue(receipt_id, subject_id)


def erase_document(store, subject_id, document_id):
    receipt_id = store.erasures.documents(store.record(subject_id), [document_id], REQUEST)
    store.receipts.complete()
    return store.receipts.issue(receipt_id, subject_id)


def flipped(sealed):
    return sealed[:20] + bytes([sealed[20] ^ 1]) + sealed[21:]


def damage(store, record, column):
    """Returns the bytes that it leaves in the record's row."""
    with store.keystore.write() as session:
        altered = flipped(session.connection.scalar(select(column).filter_by(tag=record.tag)))
        session.connection.execute(column.table.update().filter_by(tag=record.tag), {column.name: altered})
    return altered


def texts(record):
    return {stored.id: stored.chunks[0] for stored in record.documents()}


def contents(store):
    return {record.subject.id: texts(record) for record in store.records()}


def count_points(store, record):
    return store.keystore.parts.index.count([record.tag])


def files_with(folder, *needles):
    found = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        content = path.read_bytes()
        found += [path.name] if any(needle in content for needle in needles) else []
    return found


@contextmanager
def one_line(kind, match):
    with pytest.raises(kind, match=match) as raised:
        yield
    assert isinstance(raised.value, ParaventError)
    assert "\n" not in str(raised.value)
    assert raised.value.__cause__ is None
