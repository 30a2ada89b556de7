import json
import re
from datetime import date

import pytest
from langchain_core.documents import Document

from paravent import Gateway
from paravent.connectors.document import SourceDocument
from paravent.services.timeline import read_timeline
from tests.services.family import DPO, MOTHER

LATE = Document("Consultation du 14/05/2024\nMme Odile Vasseur va mieux.", id="late")
EARLY = Document("Laboratoire\nPrélevé le 03/01/2024\nCréatinine 81 µmol/L", id="early")
UNDATED = Document("Toux sèche.", id="undated")


def timeline_of(gateway):
    context = gateway._context
    record = context.store.record(MOTHER.id)
    documents = record.documents()
    timeline = read_timeline(documents, context.aliases(record, record.aliases()))
    return timeline, {documents[at].id: timeline.entries[at] for at in timeline.order}


def end_mapping(gateway):
    context = gateway._context
    record = context.store.record(MOTHER.id)
    table = context.aliases(record, record.aliases())
    table.forget_all()
    record.update_aliases(lambda _: table.to_bytes())


def test_the_day_goes_with_the_mapping_and_the_order_stays(gateway):
    gateway.ingest([LATE, UNDATED, EARLY], MOTHER)
    timeline, entries = timeline_of(gateway)
    assert [(name, one.day, one.rank, one.type) for name, one in entries.items()] == [
        ("undated", None, None, None),
        ("early", date(2024, 1, 3), 0, "biologie"),
        ("late", date(2024, 5, 14), 1, "consultation"),
    ]
    assert (timeline.sex, timeline_of(gateway)[0]) == ("f", timeline)
    assert gateway.as_caller(DPO).reidentify(entries["late"].label, MOTHER, "test") == "14/05/2024"
    stored = gateway._context.store.record(MOTHER.id).documents()
    assert "2024" not in json.dumps([each.content["timeline"] for each in stored])

    end_mapping(gateway)
    assert timeline_of(gateway)[1] == {name: one._replace(day=None) for name, one in entries.items()}
    assert list(timeline_of(gateway)[1]) == list(entries)


def test_metadata_comes_before_a_header_and_a_header_before_the_text(gateway):
    header = {"day": date(2024, 2, 1), "kind": "CR opératoire"}
    given = {"Date": "2023-03-02T10:00:00", "type": "imagerie"}
    documents = [
        SourceDocument(page_content=LATE.page_content, id="header", **header),
        SourceDocument(page_content=LATE.page_content, id="given", metadata=given, **header),
        Document("Toux.", id="saved", metadata={"creationdate": "2024-01-01"}),
    ]
    gateway.ingest(documents, MOTHER)
    assert {name: (one.day, one.type) for name, one in timeline_of(gateway)[1].items()} == {
        "saved": (None, None),
        "given": (date(2023, 3, 2), "imagerie"),
        "header": (date(2024, 2, 1), "compte rendu opératoire"),
    }


def test_pages_share_their_files_day_and_rows_do_not(gateway):
    for key, shared in (("page", date(2024, 5, 14)), ("row", None)):
        for number, text in ((2, "Suite : toux sèche."), (1, LATE.page_content)):
            gateway.ingest(
                [Document(text, id=f"{key}{number}", metadata={"source": key, key: number})], MOTHER
            )
        assert timeline_of(gateway)[1][f"{key}2"].day == shared
    assert [name for name in timeline_of(gateway)[1] if "page" in name] == ["page1", "page2"]


@pytest.mark.parametrize(
    ("lines", "label", "has_day", "rank"),
    [
        ("reversible: false", r"\[DATE_\d+ J\+\d+\]", False, 1),
        ("entities: {DATE: generalise}", r"\[2024\]", True, 1),
        ("entities: {DATE: shift}", r"(?!14/05/2024)\d\d/\d\d/202\d", True, 1),
        ("entities: {DATE: keep}", "14/05/2024", True, 1),
        ("entities: {DATE: mask}", "None", False, None),
    ],
)
def test_a_header_obeys_the_action_for_dates(tmp_path, policy_with, lines, label, has_day, rank):
    with Gateway.open(tmp_path / "data", policy_with(lines)) as gateway:
        gateway.ingest([LATE, EARLY], MOTHER)
        late = timeline_of(gateway)[1]["late"]
    assert re.fullmatch(label, str(late.label))
    assert (late.day, late.rank) == (date(2024, 5, 14) if has_day else None, rank)


def test_a_birth_date_never_carries_an_interval(gateway):
    document = Document("Opérée le 02/04/1981.", metadata={"date": "1981-04-02"}, id="birth")
    gateway.ingest([document], MOTHER)
    [stored] = gateway._context.store.record(MOTHER.id).documents()
    assert not any(sign in json.dumps([stored.chunks, stored.content["metadata"]]) for sign in ("J+", "J-"))
    assert timeline_of(gateway)[1]["birth"].label is None


def test_a_document_of_a_feast_day_has_no_label_and_keeps_its_rank(gateway):
    gateway.ingest([LATE, Document("Consultation du 25/12/2023, jour de Noël", id="feast")], MOTHER)
    feast = timeline_of(gateway)[1]["feast"]
    assert (feast.day, feast.label, feast.rank) == (date(2023, 12, 25), None, 0)
