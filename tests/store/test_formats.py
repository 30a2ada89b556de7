"""The wire shapes, spelt out. Every value is built by keyword, so no field order of a dataclass counts."""

from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from paravent.errors import ConfigurationError
from paravent.finding import Finding, Known
from paravent.store import Credentials, formats
from paravent.store.cipher import Key
from paravent.store.erasure.ledger import Position
from paravent.subject import Subject
from tests.store.helpers import ODILE, erase, opened, put

KEY = Key(b"k" * 32, "store", "tag")
FINDING = {"source": "rules", "score": 0.5, "action": "alias", "kind": "direct", "entity": "PERSON"}


@pytest.mark.parametrize(("rule", "more"), [(None, []), ("name_after_title", ["name_after_title"])])
def test_a_finding_has_seven_items_and_then_its_rule(rule, more):
    finding, wire = Finding(end=9, start=4, rule=rule, **FINDING), [4, 9, "PERSON", "direct", "alias", 0.5]
    assert formats.pack_finding(finding) == [*wire, "rules", *more]
    unpacked = formats.unpack_finding([*wire, "rules", *more])
    assert (unpacked, unpacked.rule) == (finding, rule)


def test_residues_and_known_values():
    assert formats.pack_residue(certain=True, entity="FR_NIR", end=9, start=4) == [4, 9, "FR_NIR", True]
    assert formats.unpack_residue([4, 9, "FR_NIR", True]) == (4, 9, "FR_NIR", True)
    assert formats.pack_known(Known(value="Odile", entity="PERSON")) == ["PERSON", "Odile"]
    assert formats.unpack_known(["PERSON", "Odile"]) == Known(value="Odile", entity="PERSON")


def test_an_identity():
    subject = Subject(birth_date=date(1951, 4, 2), family_name="Vasseur", given_name="Odile", id="77")
    sealed = formats.seal_identity(KEY, formats.StoredIdentity(subject), "subject")
    assert KEY.open_json("identity", sealed, "subject") == ["77", "Odile", "Vasseur", "1951-04-02"]
    assert formats.open_identity(KEY, SimpleNamespace(identity=sealed, kind="subject")).subject == subject


def test_legal_holds():
    wire = {"time": "2025-01-02T03:04:05+00:00", "id": "0a1b2c3d", "reason": "litige", "operator": "dpo"}
    sealed = bytes.fromhex(formats.seal_holds(KEY, [formats.Hold(**wire)]))
    assert KEY.open_json("legal holds", sealed) == [wire]
    assert formats.open_holds(KEY, SimpleNamespace(legal_hold=sealed)) == [formats.Hold(**wire)]


def test_a_listing_and_its_points():
    listing = formats.Listing(record_key=KEY, fingerprint="v1", document_id="letter", secret=b"\1" * 32)
    sealed = listing.seal(KEY, "digest", "minilm", held=False)
    wire = {"id": "letter", "fingerprint": "v1", "key": "01" * 32, "embedder": "minilm"}
    assert KEY.open_json("manifest", sealed, listing.row_id, "digest", "indexed") == wire

    document = formats.StoredDocument(
        content={"shared": False}, vectors=np.array([[127.0, -1.0]]), chunks=["Otite."], id="letter"
    )
    points, (text, vectors) = listing.seal_indexed(document), formats.point_ids(listing.row_id)
    key = Key(b"\1" * 32, "store", "tag")
    assert key.open_json("text", points[text], text) == [["Otite."], {"shared": False}]
    assert key.open("vectors", points[vectors], vectors).hex(" ", -4) == "01000000 02000000 0000803f 7fff"


def test_an_erasure_in_the_ledger(local):
    with opened(local) as store:
        put(store, ODILE)
        erase(store, ODILE.id)
        _, (event, _) = store.keystore.ledger.events(Position())
    assert event.body.keys() == {"whole", "id_hash", "forget", "held_elsewhere", "released", "receipt"}
    stated = "id scope operator reason destroyed mentions kept outside_reach follow_up ledger_offset"
    assert event.body["receipt"].keys() == set(stated.split())
    assert event.body["receipt"]["kept"] == ["audit_entries", "hash_of_id"]


def test_a_later_layout_is_refused_with_the_remedy(local):
    later = {"format": 2}
    identity = SimpleNamespace(identity=KEY.seal_json("identity", later, "subject"), kind="subject")
    with opened(local) as store:
        record, credentials = store.enrol(ODILE), Credentials(store)
        record.hold("letter", later, "v1")
        credentials.add("key", later)
        for read in (record.held, credentials.unrevoked, lambda: formats.open_identity(KEY, identity)):
            with pytest.raises(ConfigurationError, match=r"later Paravent\. Upgrade"):
                read()
