import gc
import weakref

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.retrieval.question import frequent_words
from paravent.services.ask import ranking
from paravent.services.ask.search import search
from paravent.store.record import Record

ODILE = Subject("s-1", "Odile", "Vasseur")
NOTES = [
    "Mme Odile Vasseur, identité vérifiée.",
    *(f"Traitement de sortie : {drug}, un comprimé le soir." for drug in ("Xarelto", "Xatral", "Xanax")),
    *(f"Dosage du marqueur {code} : normal." for code in ("CA 125", "CA 19-9", "NSE")),
    "Avis du Dr Lemercier : abstention.",
    "Avis du Dr Fontanel : chirurgie.",
]


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    caller = Caller("recherche", ["ingest", "search", "cohort", "erase"])
    with Gateway.open(tmp_path_factory.mktemp("ward") / "data", caller=caller) as gateway:
        assert gateway.ingest(map(Document, NOTES), ODILE).indexed == len(NOTES)
        yield gateway


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("xatral ?", "Xatral"),
        ("Mme Odile Vasseur prend-elle du XANAX ?", "Xanax"),
        ("marqueur ca19.9 ou CA 19-9", "CA 19-9"),
        ("Quel est l'avis du Dr Fontanel ?", "chirurgie"),
        ("Quel est l'avis du Dr Lemercier ?", "abstention"),
        ("opération ?", "chirurgie"),
    ],
)
def test_a_drug_a_code_a_doctor_or_a_meaning_brings_its_passage_first(ward, question, answer):
    assert answer in ward.search(question, ODILE)[0].page_content


def test_scores_fall_and_a_passage_asked_word_for_word_scores_one(ward):
    scores = [hit.score for hit in search(ward._context, NOTES[2], ODILE, k=20).hits]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == pytest.approx(1, abs=0.01)
    assert search(ward._context, "la météo de demain", ODILE).hits[0].score < 0.3


def test_a_records_terms_are_freed_by_its_erasure(ward):
    ward.ingest([Document("Sarcoïdose.")], "s-2")
    ward.search("sarcoïdose", "s-2")
    terms = weakref.ref(ranking._INDEXES[ward._context.store.record("s-2").documents()[0]])
    ward.erase("s-2", "art. 17")
    gc.collect()
    assert terms() is None


def test_a_cohorts_winner_that_is_erased_before_it_is_read_gives_way_to_the_next(ward, monkeypatch):
    ward.ingest([Document("Lupus cutané.")], "s-3")
    version_in = Record.version_in

    def erasing(record, row_id):
        monkeypatch.undo()
        ward.erase("s-3", "art. 17")
        return version_in(record, row_id)

    assert "Lupus" in ward.search("Lupus cutané.", k=1, cohort=True)[0].page_content
    monkeypatch.setattr(Record, "version_in", erasing)
    [passage] = ward.search("Lupus cutané.", k=1, cohort=True)
    assert "Lupus" not in passage.page_content


def test_a_word_that_is_frequent_in_french_counts_for_less_than_a_rare_one(ward):
    assert frequent_words("Retour EDSS ?", ward._context.models.embedder.count_tokens) == {"retour"}
