import random

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.errors import InputError, NotFoundError, PermissionDeniedError
from paravent.services.reidentify import reidentify_document
from tests.services.family import CHILD, DPO, MOTHER
from tests.services.test_timeline import end_mapping

PIECES = [
    "Mme Odile Vasseur", "VASSEUR Odile", "Mme Vasseur", "Dr Paul Morin", "le Dr MORIN", "M. Poirier",
    "M. POIRIER Alain", "le 19/01/2023", "le 2023-01-19", "le 19 janvier 2023", "en mars 2024",
    "âgée de 93 ans", "sa tante de 101 ans",
    "tél. 06 39 98 12 47", "tél. +33 6 39 98 12 47", "à Clermont-Ferrand", "née le 02.04.81",
    "[PERSONNE_001]", "[plus de 89 ans]", "apixaban 5 mg", "Dr Hélène Roy",
]  # fmt: skip


def written(rng, number):
    text = "".join(rng.choice(PIECES) + rng.choice([". ", ",\n", " ; ", ".\r\n"]) for _ in range(12))
    metadata = {
        "source": f"2023-01-19_{number}.txt",
        "patient_id": rng.choice([7730512648, "77 30 51 26 48"]),
        "vus": [{"par": rng.choice(PIECES)}, 3, None],
        rng.choice(["Dr Paul Morin", "note"]): True,
    }
    return Document(text, metadata=metadata, id=str(number))


def stored_aliases(gateway, subject):
    return gateway._context.store.record(subject.id).aliases().decode()


@pytest.mark.parametrize("lines", ["", "entities: {DATE: shift, BIRTH_DATE: generalise}"])
def test_export_gives_each_document_exactly_as_it_was_written(tmp_path, policy_with, lines):
    rng = random.Random(14)
    documents = [written(rng, number) for number in range(12)]
    with Gateway.open(tmp_path / "data", policy_with(lines), caller=DPO) as gateway:
        for batch in (documents[:6], documents[6:]):
            assert gateway.ingest(batch, MOTHER).indexed == 6
        exported = gateway.export(MOTHER, "test")["documents"]
        expected = [(each.page_content, each.metadata) for each in documents]
        assert [(each["text"], each["metadata"]) for each in exported] == expected
        assert not any("93 ans" in each["text_as_indexed"] for each in exported)


def test_one_document_is_shown_with_a_permission_and_a_reason_and_it_is_audited(gateway):
    gateway.ingest([Document("Sa tante a 93 ans.", id="a")], MOTHER)
    dpo = gateway.as_caller(DPO)
    assert reidentify_document(dpo._context, "a", MOTHER, "soins").page_content == "Sa tante a 93 ans."
    assert "reidentify.document" in [event["action"] for event in dpo.export(MOTHER, "test")["history"]]
    reader = gateway.as_caller(Caller("reader", frozenset({"search"})))
    for error, caller, document, reason in (
        (PermissionDeniedError, reader, "a", "soins"),
        (InputError, dpo, "a", " "),
        (NotFoundError, dpo, "b", "soins"),
    ):
        with pytest.raises(error):
            reidentify_document(caller._context, document, MOTHER, reason)


def test_spellings_go_with_an_erased_mention(gateway):
    dpo = gateway.as_caller(DPO)
    dpo.ingest([Document("Toux.")], MOTHER)
    dpo.ingest([Document("Sa mère, Mme Odile Vasseur, puis Mme VASSEUR Odile. Sa tante a 93 ans.")], CHILD)
    assert "VASSEUR Odile" in stored_aliases(dpo, CHILD)
    dpo.erase(MOTHER, "art. 17", mentions=True)
    assert "Odile" not in stored_aliases(dpo, CHILD) + dpo.export(CHILD, "test")["documents"][0]["text"]


def test_spellings_go_with_the_mapping(gateway):
    gateway.ingest([Document("Mme VASSEUR a une tante de 93 ans.")], MOTHER)
    end_mapping(gateway)
    assert not any(value in stored_aliases(gateway, MOTHER) for value in ("VASSEUR", "93 ans"))


def test_spellings_go_with_the_only_document_that_has_them(gateway):
    dpo = gateway.as_caller(DPO)
    dpo.ingest([Document("Vue par le Dr Paul Morin.", id="a", metadata={"date": "2024-05-14"})], MOTHER)
    dpo.ingest([Document("Le Dr MORIN voit sa tante de 93 ans.", id="b")], MOTHER)
    dpo.erase(MOTHER, "erreur", document="b")
    assert not any(value in stored_aliases(dpo, MOTHER) for value in ("MORIN", "93 ans"))
    [left] = dpo.export(MOTHER, "test")["documents"]
    assert (left["text"], left["day"]) == ("Vue par le Dr Paul Morin.", "2024-05-14")


def test_a_masked_type_and_a_policy_with_no_mapping_keep_no_spelling(tmp_path, policy_with):
    for name, policy in (("a", "strict"), ("b", policy_with("entities: {PHONE: mask, AGE: mask}"))):
        with Gateway.open(tmp_path / name, policy) as gateway:
            gateway.ingest([Document("Sa tante de 93 ans : 06 39 98 12 47.")], MOTHER)
            assert not any(value in stored_aliases(gateway, MOTHER) for value in ("93 ans", "06 39"))


def test_an_answer_does_not_say_which_of_a_family_was_meant(gateway):
    dpo, subject = gateway.as_caller(DPO), Subject("3", "Lucie", "Poirier")
    dpo.ingest([Document("Personne de confiance : M. Poirier Alain. Vue par le Dr Paul Morin.")], subject)
    dpo.ingest([Document("M. Poirier refuse la sortie, dit le Dr Morin.")], subject)
    note = dpo.export(subject, "test")["documents"][1]["text_as_indexed"]
    assert dpo.reidentify(note, subject, "test") == "M. Poirier refuse la sortie, dit le Dr Paul Morin."
