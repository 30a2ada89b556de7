import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from langchain_core.documents import Document
from sqlalchemy import select

from paravent import Caller, Gateway
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.errors import PermissionDeniedError
from paravent.services.admin import refresh as refreshing
from paravent.services.admin.doctor import examine
from paravent.services.admin.refresh import Refresh, refresh
from paravent.services.ingest import pipeline
from paravent.settings import Settings
from paravent.store.schema import DOCUMENTS, RECORDS
from tests.services.family import DPO, MOTHER
from tests.services.test_timeline import timeline_of
from tests.store import test_format_1

LETTER = (
    "Consultation du 14/05/2024\nMme Vasseur, boulangère à Albi, a une tante de 93 ans. Tél. 06 39 98 12 47."
)


@pytest.fixture
def under(tmp_path, policy_with):
    """Opens one store under one policy after another."""
    opened = []

    def reopen(lines=""):
        if opened:
            opened.pop().close()
        opened.append(Gateway.open(tmp_path / "data", policy_with(lines), caller=DPO))
        return opened[0]

    yield reopen
    opened[0].close()


def letter(gateway):
    return gateway.export(MOTHER, "test")["documents"][0]


def clocks(gateway):
    with gateway._context.store.keystore.read() as session:
        return [
            sorted(session.connection.scalars(select(table.c.written_at))) for table in (RECORDS, DOCUMENTS)
        ]


def behind(tmp_path):
    checks = examine(Settings(data=tmp_path / "data", policy=str(tmp_path / "site.yaml")))
    return [check.message.split()[0] for check in checks if check.topic == "documents"]


def test_it_applies_a_new_policy_both_ways_and_keeps_the_clocks(under, tmp_path):
    gateway = under("entities: {LOCATION: keep}")
    gateway.ingest([Document(LETTER, metadata={"ville": "Albi"})], MOTHER)
    assert "Albi" in letter(gateway)["text_as_indexed"]
    before, gateway = clocks(gateway), under("entities: {PHONE: keep}")
    assert behind(tmp_path) == ["1"]
    assert refresh(gateway._context) == Refresh(refreshed=1)
    [found] = gateway.search("tante", MOTHER)
    assert ["Albi" in str(found), "06 39 98 12 47" in found.page_content] == [False, True]
    assert (letter(gateway)["text"], letter(gateway)["metadata"]) == (LETTER, {"ville": "Albi"})
    assert (letter(gateway)["day"], clocks(gateway), behind(tmp_path)) == ("2024-05-14", before, ["None"])
    assert refresh(gateway._context) == Refresh(current=1)


def test_with_no_mapping_it_only_hides_more(under):
    gateway = under("reversible: false\nentities: {LOCATION: keep}")
    gateway.ingest([Document(LETTER)], MOTHER)
    before, label = letter(gateway)["text"], timeline_of(gateway)[0].entries[0].label
    gateway = under("reversible: false\nentities: {PHONE: keep, PERSON: mask}")
    refresh(gateway._context)
    assert letter(gateway)["text"] == before.replace("Albi", "[LIEU_001]").replace(
        "[PERSONNE_001]", "[REDACT]"
    )
    assert timeline_of(gateway)[0].entries[0].label == label


def test_a_reviewers_decisions_stand(under):
    gateway, text = under(), "Vue par le Dr Paul Morin pour un syndrome rarissime."
    gateway.ingest([SourceDocument(page_content=text, needs_review=Cause("needs_review", "Look."))], MOTHER)
    [held] = gateway.review.pending()
    gateway.review.release(held.id, hide=[(33, 51, "DESCRIPTION")], clear=[(14, 24)])
    assert letter(gateway)["text_as_indexed"] == "Vue par le Dr Paul Morin pour un [REDACT]."
    gateway = under("entities: {URL: mask}")
    assert refresh(gateway._context).refreshed == 1
    assert letter(gateway)["text_as_indexed"] == "Vue par le Dr Paul Morin pour un [REDACT]."
    assert letter(gateway)["text"] == text


@pytest.mark.parametrize("meanwhile", ["replaced", "deleted", "erased"])
def test_it_neither_overwrites_nor_revives(under, monkeypatch, meanwhile):
    under("entities: {LOCATION: keep}").ingest([Document(LETTER, id="a")], MOTHER)
    gateway, embed = under(), refreshing.cut_and_embed

    def overtaken(texts, embedder):
        if meanwhile == "replaced":
            gateway.ingest([Document("Toux.", id="a")], MOTHER)
        else:
            gateway.erase(MOTHER, "art. 17", document="a" if meanwhile == "deleted" else None)
        return embed(texts, embedder)

    monkeypatch.setattr(refreshing, "cut_and_embed", overtaken)
    assert refresh(gateway._context).refreshed == 0
    left = [
        "".join(each.chunks) for record in gateway._context.store.records() for each in record.documents()
    ]
    assert left == (["Toux."] if meanwhile == "replaced" else [])


def test_it_resumes_and_a_blocked_document_stops_no_other(under):
    texts = [LETTER, "Toux à Albi.", "Fièvre à Albi."]
    under().ingest([Document(text) for text in texts], MOTHER)
    gateway, seen = under("entities: {PHONE: block}"), []

    def interrupt():
        seen.append(1)
        if len(seen) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        refresh(gateway._context, interrupt)
    assert refresh(gateway._context) == Refresh(refreshed=1, current=1, blocked=1)
    with pytest.raises(PermissionDeniedError):
        refresh(gateway.as_caller(Caller("one", frozenset({"ingest"}), frozenset({MOTHER.id})))._context)


@pytest.mark.parametrize("lines", ["", "reversible: false", "entities: {DATE: shift}"])
def test_a_document_stored_with_no_timeline_gains_one(under, monkeypatch, lines):
    gateway, index = under(lines), pipeline.index

    def bare(context, done, redo):
        return index(context, [replace(each, spellings={}) for each in done], redo)

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "index", bare)
        gateway.ingest([Document(LETTER, id="a")], MOTHER)
    before = letter(gateway)["text_as_indexed"]
    assert timeline_of(gateway)[1]["a"].rank is None
    refresh(gateway._context)
    entry = timeline_of(gateway)[1]["a"]
    assert letter(gateway)["text_as_indexed"] == before
    assert (entry.type, f"du {entry.label}\n" in before) == ("consultation", True)
    assert str(entry.day) == ("None" if lines else "2024-05-14")


def test_a_first_release_store_is_refreshed_and_loses_nothing(tmp_path, monkeypatch):
    with tarfile.open(Path(test_format_1.__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    [count] = behind(tmp_path)
    with Gateway.open("data", "site.yaml", caller=DPO, create=False) as gateway:
        before = clocks(gateway)
        assert refresh(gateway._context) == Refresh(refreshed=int(count))
        assert (behind(tmp_path), clocks(gateway)) == (["None"], before)
        assert letter(gateway)["text"] == test_format_1.HER_LETTER
        test_format_1.quarantine(gateway)
        test_format_1.erasures(gateway)


def test_the_command_counts_and_fails_on_what_is_blocked(paravent, tmp_path, policy_with):
    with Gateway.open(tmp_path / "data") as gateway:
        gateway.ingest([Document(LETTER), Document("Toux.")], MOTHER)
    policy_with("entities: {PHONE: block}")
    ran = paravent("store", "refresh", "--data", "data", "--policy", "site.yaml", "--json")
    assert (ran.status != 0, "blocks 1 document" in ran.err) == (True, True)
    assert json.loads(ran.out) == vars(Refresh(refreshed=1, blocked=1))
