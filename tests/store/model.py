"""What the store should hold, as plain dictionaries, and the same operations on the real one."""

import copy
import uuid
from dataclasses import dataclass, field

from paravent.errors import ErasedSubjectError
from paravent.store.maintenance.rotation import rotate
from paravent.store.store import verify_audit
from tests.store.helpers import contents, erase, erase_document, put


@dataclass
class Model:
    records: dict = field(default_factory=dict)
    barred: set = field(default_factory=set)

    def after(self, name, subject=None, document=None, text=None):
        model = copy.deepcopy(self)
        if name == "enrol":
            model.records.setdefault(subject, {})
        elif name == "put":
            model.records.setdefault(subject, {})[document] = text
        elif name == "erase":
            model.records.pop(subject, None)
            model.barred.add(subject)
        elif name == "erase document":
            model.records.get(subject, {}).pop(document, None)
        elif name == "readmit":
            model.barred.discard(subject)
        return model

    def choose(self, random, subjects):
        subject, document = random.choice(subjects), random.choice("abc")
        if subject in self.barred:
            return "readmit", subject
        if subject in self.records and random.random() < 0.2:
            return "erase", subject
        if document in self.records.get(subject, {}) and random.random() < 0.3:
            return "erase document", subject, document
        return ("rotate",) if random.random() < 0.12 else ("put", subject, document, str(random.random()))


def perform(store, name, subject=None, document=None, text=None):
    """Returns the receipt, if any."""
    if name == "put":
        put(store, subject, document, text)
    elif name == "readmit":
        store.erasures.readmit(subject)
    elif name == "erase":
        return erase(store, subject)
    elif name == "erase document":
        return erase_document(store, subject, document)
    elif name == "rotate":
        return rotate(store, store.keystore.parts.folder.with_name(f"{uuid.uuid4()}.backup"), "admin")
    return None


def observe(store, subjects):
    """Also checks what must hold at any time."""
    verify_audit(store)
    assert store.receipts.count_pending() == 0
    erased = [one.tag for one in store.receipts if one.scope == "subject"]
    assert not erased or store.keystore.parts.index.count(erased) == 0
    model = Model(contents(store))
    for subject in subjects:
        if receipt_id := store.erasures.receipt_of(subject):
            store.receipts.issue(receipt_id).verify(store.public_key)
            try:
                put(store, subject)
            except ErasedSubjectError:
                model.barred.add(subject)
    return model
