"""Words, whole files, and a queue in which something is damaged."""

from datetime import date

import pytest
from langchain_core.documents import Document

from paravent import BlockedError, Caller, Subject
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.errors import InputError, IntegrityError, SubjectError, UnknownSubjectError
from paravent.services.review.decision import Marking
from paravent.store.formats import Listing, point_ids
from paravent.store.schema import DOCUMENTS, RECORDS
from tests.store.helpers import damage

DOUBT = Cause("unreadable", "A poor scan.")
KARIM = Subject("7730588120", "Karim", "Benali", date(1976, 10, 27))


def hold(gateway, subjects, *pages, source="scan.pdf"):
    before = {held.id for held in gateway.review.pending()}
    parts = [
        SourceDocument(
            page_content=text,
            metadata={"source": source, "page": page},
            needs_review=DOUBT,
            subjects=subjects,
        )
        for page, text in enumerate(pages, 1)
    ]
    assert gateway.ingest(parts).quarantined == len(pages)
    return [held for held in gateway.review.pending() if held.id not in before]


def indexed(gateway, subject):
    return ["".join(one.chunks) for one in gateway._context.store.record(subject.id).documents()]


@pytest.mark.parametrize(
    ("word", "text", "hidden"),
    [
        ("ange", "Elle mange ; ange, ANGE et l'Ange ; angers, mélange.", ["ange", "ANGE", "Ange"]),
        ("Zoé", "ZOE, Zoe\u0301 et zoé, pas Zoélie.", ["ZOE", "Zoe\u0301", "zoé"]),
        (" le goff ", "Le\u00a0Goff, LE-GOFF, le\ngoff, Le Goffic", ["Le\u00a0Goff", "LE-GOFF", "le\ngoff"]),
        ("a.c", "😀 a.c, abc", ["a.c"]),
    ],
)
def test_a_word_is_found_whole_however_it_is_written(word, text, hidden):
    spans = Marking(words=[(word, "PERSON")]).spans_to_hide(text)
    assert [text[start:end] for start, end, _ in spans] == hidden


def test_a_hidden_word_goes_in_any_case_and_from_the_file_name_and_never_from_another_word(gateway, patient):
    [held] = hold(
        gateway, [patient], "Elle mange bien avec ange, puis ANGE revient.", source="visite ange.pdf"
    )
    with pytest.raises(InputError) as absent:
        gateway.review.release(held.id, hide_words=[("mang", "PERSON")])
    assert absent.value.code == "word_absent"
    gateway.review.release(held.id, hide_words=[("ange", "PERSON")])
    [passage] = gateway.search("repas", patient)
    assert passage.page_content == "Elle mange bien avec [PERSONNE_002], puis [PERSONNE_002] revient."
    assert passage.metadata["source"] == "visite [PERSONNE_002].pdf"
    gateway.ingest([Document("Elle mange un mélange.")], patient)
    assert indexed(gateway, patient)[1] == "Elle mange un mélange."


def test_a_finding_marked_to_keep_is_indexed_as_the_preview_shows_it(gateway, patient):
    text = "Vue par le Dr Paul Morin à Arles le 14/03/2024, avec le Dr Anne Roy."
    [held] = hold(gateway, [patient], text)
    found = {text[f.start : f.end]: (f.start, f.end) for f in gateway.review.show(held.id).findings}
    decision = {
        "clear": [found["Paul Morin"], found["Arles"]],
        "hide_words": [("morin", "PERSON"), ("roy", "PERSON")],
    }
    preview = gateway.review.preview(held.id, **decision)
    assert ([text[f.start : f.end] for f in preview.findings], preview.residues) == (
        ["14/03/2024", "Anne Roy"],
        [],
    )
    assert gateway.review.pending() == [held]
    gateway.review.release(held.id, **decision)
    [stored] = indexed(gateway, patient)
    assert stored.startswith("Vue par le Dr Paul Morin à Arles le [DATE_") and "Roy" not in stored


def test_a_refused_release_says_what_cannot_be_cleared_and_enrols_nobody(gateway, patient):
    [held] = hold(gateway, [], "Mme Odile Vasseur tousse.")
    with pytest.raises(BlockedError) as refused:
        gateway.review.release(held.id, clear=[(4, 17)], subject=patient)
    assert refused.value.code == "cannot_clear"
    with pytest.raises(UnknownSubjectError):
        gateway.search("toux", patient.id)


def test_one_decision_settles_a_file_and_no_other_of_its_name(gateway, patient):
    gateway.ingest([Document("Toux.")], patient)
    pages = hold(gateway, [patient, KARIM], "Toux sèche.", "Vue avec zazou.", "Pas de fièvre, dit ZAZOU.")
    [other] = hold(gateway, [], "Fracture du col.")
    assert [(one.file_name, one.page, one.file) for one in pages] == [
        ("scan.pdf", n, pages[0].file) for n in (1, 2, 3)
    ]
    shown = gateway.review.show(pages[0].id)
    assert shown.parts == 3
    assert [(one.id, one.enrolled) for one in shown.candidates] == [(patient.id, True), (KARIM.id, False)]
    assert shown.candidates[0].birth_date == patient.birth_date

    result = gateway.review.release_file(pages[0].id, hide_words=[("zazou", "PERSON")], subject=patient.id)
    assert (result.released, result.still_held, gateway.review.pending()) == (3, [], [other])
    assert len(indexed(gateway, patient)) == 4 and "zazou" not in str(indexed(gateway, patient)).lower()


def test_each_page_has_its_own_spans_and_a_wrong_one_releases_none(gateway, patient):
    first, second = pages = hold(gateway, [patient], "Toux avec zazou.", "Vue à Arles, lot kiwi.")
    words = [("zazou", "PERSON")]
    assert len(gateway.review.preview(second.id, hide_words=words).findings) == 1
    for wrong in ({second.id: ([(17, 99, "OTHER_ID")], [])}, {first.id: ([], [])}, {"other": ([], [])}):
        with pytest.raises(InputError):
            gateway.review.release_file(first.id, other_parts=wrong)
    assert gateway.review.pending() == pages
    gateway.review.release_file(
        first.id, hide_words=words, other_parts={second.id: ([(17, 21, "OTHER_ID")], [(6, 11)])}
    )
    assert indexed(gateway, patient) == ["Toux avec [PERSONNE_002].", "Vue à Arles, lot [NUMERO_001]."]


def test_a_file_with_a_page_of_another_patient_is_not_released_whole(gateway, patient):
    gateway.ingest([Document("Diabète.")], KARIM)
    gateway.ingest([Document("Toux.")], patient)
    texts = ["Patient : BENALI Karim", "Sous metformine.", "Toux sèche."]
    gateway.ingest(
        [Document(text, metadata={"source": "lot.pdf", "page": n}) for n, text in enumerate(texts)], patient
    )
    pages = gateway.review.pending()
    with pytest.raises(SubjectError, match="another patient"):
        gateway.review.release_file(pages[2].id, subject=patient.id)
    assert gateway.review.pending() == pages
    assert (gateway.review.drop_file(pages[1].id), gateway.review.pending()) == (3, [])


def test_a_page_in_which_something_is_left_stays_held_and_the_others_go(gateway, patient):
    first, _ = hold(gateway, [patient], "Mme Odile Vasseur tousse.", "Pas de fièvre.")
    result = gateway.review.release_file(first.id, clear=[(4, 17)])
    assert [(one.id, one.page, one.code) for one in result.still_held] == [(first.id, 1, "cannot_clear")]
    assert (result.released, indexed(gateway, patient)) == (1, ["Pas de fièvre."])


@pytest.mark.parametrize("where", ["manifest", "point", "missing point"])
def test_a_damaged_document_is_named_and_dropped_and_the_others_are_settled(gateway, patient, where):
    broken, sound = hold(gateway, [patient], "Toux sèche.", "Pas de fièvre.")
    store = gateway._context.store
    index, [point, _] = store.keystore.parts.index, point_ids(broken.id)
    if where == "manifest":
        with store.keystore.write() as session:
            [row] = session.documents(id=broken.id)
            session.connection.execute(
                DOCUMENTS.update().filter_by(id=row.id).values(sealed=_flipped(row.sealed))
            )
    elif where == "point":
        index.put(store.record(patient.id).tag, {point: _flipped(index.fetch([point])[point])})
    else:
        index.delete([point])

    listed, other = gateway.review.pending()
    assert (listed.id, listed.subject, listed.code, other) == (broken.id, patient.id, "damaged", sound)
    with pytest.raises(IntegrityError, match=f"{broken.id}.*Drop it"):
        gateway.review.show(broken.id)
    dpo = gateway.as_caller(Caller("dpo", ["reidentify", "erase"]))
    assert dpo.export(patient, "art. 15")["damaged_held_documents"] == 1
    assert [one.id for one in dpo.plan_erasure(patient).documents] == [broken.id, sound.id]
    assert gateway.review.release_file(sound.id).released == 1
    gateway.review.drop(broken.id)
    assert gateway.review.pending() == []


@pytest.mark.parametrize("column", [RECORDS.c.identity, RECORDS.c.wrapped_key], ids=str)
def test_a_damaged_record_does_not_hide_the_rest_of_the_queue(gateway, patient, column):
    [broken], [sound] = hold(gateway, [patient], "Toux sèche."), hold(gateway, [KARIM], "Pas de fièvre.")
    store = gateway._context.store
    damage(store, store.record(patient.id), column)
    assert [(one.id, one.code) for one in gateway.review.pending()] == [
        (broken.id, "damaged"),
        (sound.id, "unreadable"),
    ]
    gateway.review.release(sound.id)


def test_an_action_opens_only_the_documents_that_it_is_about(gateway, patient, monkeypatch):
    queue = [hold(gateway, [patient], f"Toux, jour {n}.", source=f"{n}.pdf")[0] for n in range(6)]
    opened, open_held = set(), Listing.open_held
    monkeypatch.setattr(
        Listing, "open_held", lambda one, points: opened.add(one.row_id) or open_held(one, points)
    )
    gateway.review.show(queue[0].id)
    gateway.review.release_file(queue[0].id)
    gateway.review.drop_file(queue[1].id)
    assert gateway.review.page(1, 1) == ([queue[3]], 4)
    assert opened == {queue[n].id for n in (0, 1, 3)}


def _flipped(sealed):
    return sealed[:-1] + bytes([sealed[-1] ^ 1])
