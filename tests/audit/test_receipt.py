import json
from dataclasses import replace

import pytest

from paravent.audit import wording
from paravent.audit.receipt import Receipt, sign_receipt
from paravent.audit.signing import Signer, canonical
from paravent.errors import InputError, IntegrityError

SIGNER, OTHER = Signer(bytes(32)), Signer(b"x" * 32)
KEY = SIGNER.public.pem
FACTS = {
    "id": "0" * 32,
    "scope": "subject",
    "store": "store",
    "tag": "tag",
    "operator": "dpo",
    "reason": "art. 17, délai d'un mois",
    "requested_at": "2026-03-02T09:00:00+00:00",
    "erased_at": "2026-03-02T09:00:01+00:00",
    "backups_unreadable_at": None,
    "void": False,
    "key_epoch": 1,
    "destroyed": {"documents": 2},
    "mentions": {"records": 1},
    "checked": ["no_points_in_index"],
    "kept": ["hash_of_id"],
    "outside_reach": ["source_systems"],
    "audit_sequence": 7,
    "audit_hash": "ab",
}
REQUEST = {"controller": "CH d'Arles", "received_on": "2026-02-20"}
RECEIPT = sign_receipt(FACTS | REQUEST, SIGNER, "7730512648")


def test_it_verifies_from_its_json_with_the_public_key_alone_however_it_is_laid_out():
    reordered = json.dumps(dict(reversed(RECEIPT.to_dict().items())))
    for text in (RECEIPT.to_json(), reordered.encode("utf-8-sig"), reordered.encode("utf-16")):
        read = Receipt.from_json(text)
        read.verify(KEY)
        assert read == RECEIPT


@pytest.mark.parametrize("field", [*RECEIPT.to_dict(), "added", "salt"])
def test_no_field_can_be_changed_added_or_removed(field):
    fields = RECEIPT.to_dict()
    other = {bool: True, str: "00", int: 99, dict: {}, list: [], type(None): "2026"}[type(fields.get(field))]
    removed = {name: value for name, value in fields.items() if name != field}
    for altered in [fields | {field: other}, *[removed] * (field in fields)]:
        with pytest.raises(IntegrityError):
            Receipt.from_json(json.dumps(altered)).verify(KEY)


def test_it_offers_the_fields_of_its_json_the_salt_the_notices_and_five_methods():
    offered = {name for name in dir(RECEIPT) if not name.startswith("_")}
    assert offered - set(RECEIPT.to_dict()) == {
        "notices",
        "salt",
        "verify",
        "from_json",
        "to_dict",
        "to_json",
        "to_html",
    }


def test_a_void_one_does_not_verify_and_its_page_claims_no_stage():
    void = sign_receipt(FACTS | {"void": True}, SIGNER)
    with pytest.raises(IntegrityError, match="is void"):
        void.verify(KEY)
    assert ["Void receipt" in void.to_html(), "Gone from" in void.to_html()] == [True, False]


def test_one_of_a_later_format_asks_for_an_upgrade():
    with pytest.raises(IntegrityError, match="later Paravent"):
        Receipt.from_json(json.dumps({"format": 3, "laid out": "otherwise"}))


def test_one_without_a_controller_or_a_date_keeps_the_first_format_and_cannot_be_given_them():
    first = sign_receipt(FACTS, SIGNER).to_dict()
    assert (first["format"], RECEIPT.format, first.keys() & REQUEST.keys()) == (1, 2, set())
    Receipt.from_json(json.dumps(first)).verify(KEY)
    for forged in (first | REQUEST, first | REQUEST | {"format": 2}):
        with pytest.raises(IntegrityError):
            Receipt.from_json(json.dumps(forged)).verify(KEY)
    assert all(part in RECEIPT.to_html() for part in ("CH d&#39;Arles", "20/02/2026"))


def test_a_field_given_twice_is_refused():
    with pytest.raises(IntegrityError):
        Receipt.from_json('{"reason": "what a reader sees",' + RECEIPT.to_json()[1:])


def test_one_signed_again_with_another_key_is_not_genuine():
    with pytest.raises(IntegrityError, match="another key"):
        sign_receipt(FACTS, OTHER).verify(KEY)
    message = canonical({name: value for name, value in RECEIPT.to_dict().items() if name != "signature"})
    replace(RECEIPT, signature=SIGNER.sign("receipt", message).hex()).verify(KEY)
    for signature in (OTHER.sign("receipt", message), SIGNER.sign("audit", message)):
        with pytest.raises(IntegrityError, match="altered"):
            replace(RECEIPT, signature=signature.hex()).verify(KEY)


def test_only_the_salt_ties_it_to_a_subject():
    read = Receipt.from_json(RECEIPT.to_json())
    read.verify(KEY, "7730512648", RECEIPT.salt)
    assert RECEIPT.salt not in RECEIPT.to_json() + RECEIPT.to_html() + repr(RECEIPT)
    assert sign_receipt(FACTS | REQUEST, SIGNER, "7730512648") != RECEIPT
    with pytest.raises(IntegrityError, match="not about this subject"):
        read.verify(KEY, "7730512649", RECEIPT.salt)
    with pytest.raises(InputError, match="salt"):
        read.verify(KEY, "7730512648")


@pytest.mark.parametrize("junk", ["", "[]", "null", "{}", "[" * 100_000, b"\xff\xfe\x00"], ids=range(6))
def test_junk_is_neither_a_receipt_nor_a_key(junk):
    with pytest.raises(IntegrityError):
        Receipt.from_json(junk)
    with pytest.raises(InputError):
        RECEIPT.verify(junk)


def test_the_page_is_in_both_languages_and_keeps_the_reason_as_text():
    page = sign_receipt(FACTS | {"reason": "<script>alert(1)</script>"}, SIGNER).to_html()
    assert all(sentence in page for sentence in wording.SENTENCES["hash_of_id"])
    assert "&lt;script&gt;" in page and "<script" not in page
    assert "Not yet" in page
    assert (
        "Not yet" not in sign_receipt(FACTS | {"backups_unreadable_at": FACTS["erased_at"]}, SIGNER).to_html()
    )
