"""What the gate lets out, for a cohort whose every member a partner's registry picks out."""

import hashlib
import json
import shutil
from datetime import date

import pytest
from langchain_core.documents import Document

from paravent import BlockedError, Caller, Gateway, Subject
from paravent.caller import PERMISSIONS
from paravent.errors import InputError
from paravent.evidence.cohort.phrases import shipped
from paravent.services import (
    assess,
    erasure_notices,
    export_records,
    list_assessments,
    make_dossier,
    sign_off,
)
from tests.evidence.tables.files import write
from tests.services.risk.cohort import CARE, chances, patients, write_registry

DPO = Caller("dpo", PERMISSIONS)
COHORT = list(patients(22, seed=1, ages=(62, 79)))
SIGNER = "Camille Roussel"


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    """A store in which the partner's registry has already failed the export."""
    folder = tmp_path_factory.mktemp("release")
    (folder / "site.yaml").write_text("extends: hds\nrecipients: {labo: {allow_pseudonymised: true}}\n")
    registry = write_registry(folder / "registre.csv", COHORT)
    write(folder / "ages.csv", ["âge", "sexe"], [[each.age, each.sex] for each in COHORT])
    with Gateway.open(folder / "data", folder / "site.yaml", caller=DPO) as gateway:
        for each in COHORT:
            letter = Document(each.letter(), metadata={"date": "2023-05-17", "type": "imagerie"})
            assert gateway.ingest([letter], Subject(each.id, None, each.name)).indexed == 1
        return folder, assess(gateway._context, "labo", outside=registry)


@pytest.fixture
def folder(failed, tmp_path):
    return shutil.copytree(failed[0], tmp_path / "site")


@pytest.fixture
def gateway(folder):
    with Gateway.open(folder / "data", folder / "site.yaml", caller=DPO) as opened:
        yield opened


@pytest.fixture
def context(gateway):
    return gateway.as_caller(Caller("dpo", PERMISSIONS - {"reidentify"}))._context


def exported(context, folder):
    result = export_records(context, "labo", folder / "labo.jsonl")
    lines = [json.loads(line) for line in (folder / "labo.jsonl").read_text("utf-8").splitlines()]
    return result, {line["subject"]: line["documents"] for line in lines}


def refusal(call, *arguments, **options):
    with pytest.raises((BlockedError, InputError)) as raised:
        call(*arguments, **options)
    return raised.value.code


def test_gaps_and_exact_ages_are_counted_as_the_text_shows_them(failed):
    tests = failed[1].figures["tests"]
    listed = dict(shipped("rare_diseases"))
    looks = [(each.age, each.sex, listed.get(each.illness)) for each in COHORT]
    assert tests["isolation"]["alone"]["count"] == sum(looks.count(look) == 1 for look in looks) > 10
    assert tests["gaps"]["alone"]["count"] == tests["linkage"]["linked"]["count"] == 22


def test_the_cohort_leaves_once_generalised_and_the_registry_picks_nobody_out(gateway, context, folder):
    result = assess(context, "labo", outside=folder / "registre.csv", generalise=True)
    assert (result.verdict, result.standing_failures) == ("pass", [])
    assert sign_off(context, "labo", SIGNER).blank == ["purpose", "means"]

    export, lines = exported(context, folder)

    loss = export["generalisation"]
    assert (loss["level"], loss["age_band"], loss["period"], loss["left_out"]["count"]) == (3, 10, None, 2)
    assert (loss["ages"], loss["dates"], loss["terms"]) == (20, 60, 20)
    assert loss["with_masks"]["count"] == 20
    sent = {}
    for each in COHORT:  # The log says which line is whose, for the notice of an erasure.
        if not (entries := context.store.history(context.store.record(each.id), "risk.exported")):
            continue
        [entry] = entries
        assert (
            entry["details"]["reference"] == hashlib.sha256((folder / "labo.jsonl").read_bytes()).hexdigest()
        )
        [sent[each]] = lines[entry["details"]["line"]]
        assert each.care in sent[each]
    assert len(sent) == len(lines) == 20
    [notice] = erasure_notices(context, next(iter(sent)).id)
    assert [text for line, [text] in lines.items() if line in notice.page] == [next(iter(sent.values()))]
    assert max(chances(sent, COHORT)) <= 1 / 5
    written = (folder / "labo.jsonl").read_text("utf-8")
    assert not [each for each in ("J+", "imagerie", "2023") if each in written]
    assert "J+" in gateway.search("séjour", COHORT[0].id)[0].page_content  # The index is as it was.

    signed, files = make_dossier(context)
    assert [(each["verdict"], each["stands"]) for each in signed["assessments"]] == [("pass", 0), ("fail", 0)]
    assert signed["assessments"][1]["table"]["columns"] == {"age": 1, "date": 3, "sex": 1, "text": 1}
    assert {"blank_purpose", "blank_means", "gaps"} <= set(signed["attention"])
    assert "22 sur 22" in files["dossier.html"].decode()


def test_a_table_that_could_link_nobody_clears_nothing(context, folder):
    nobody = write(folder / "un.csv", ["nom", "age", "sexe"], [["Personne", 30, "F"]], ";")
    result = assess(context, "labo", outside=nobody, generalise=True)
    assert (result.verdict, result.figures["tests"]["linkage"]["doubt"]) == ("inconclusive", "few_in_table")
    assert refusal(sign_off, context, "labo", SIGNER) == "gate_inconclusive"
    assert refusal(sign_off, context, "labo", SIGNER, override="urgent") == "gate_inconclusive"


def test_a_failure_stands_against_an_easier_test_until_it_is_overridden(context, folder, failed):
    first = failed[1].figures["id"]
    easier = assess(context, "labo", outside=folder / "registre.csv", k=2, generalise=True)
    assert (easier.verdict, easier.standing_failures) == ("pass", [first])
    assert assess(context, "labo", outside=folder / "registre.csv", generalise=True).standing_failures == []
    # That pass was on another text than this one, which still quotes the registry's diagnoses.
    weaker = assess(context, "labo", outside=folder / "ages.csv", generalise=True)
    assert (weaker.verdict, weaker.standing_failures) == ("pass", [first])
    assert refusal(sign_off, context, "labo", SIGNER) == "gate_earlier_failure"
    assert refusal(exported, context, folder) == "gate_earlier_failure"
    assert refusal(sign_off, context, "labo", SIGNER, override=" ") == "invalid_request"
    assert (
        refusal(sign_off, context, "labo", SIGNER, override="x", assessment=first) == "assessment_superseded"
    )

    reason = "Registre détruit <b>par huissier</b>"
    signed = sign_off(context, "labo", SIGNER, purpose="Étude", means="Âges", override=reason)

    assert (signed.overridden, signed.blank) == ([first], [])
    assert len(exported(context, folder)[1]) == 20
    assert refusal(sign_off, context, "labo", SIGNER, override="encore") == "nothing_to_override"
    facts, files = make_dossier(context, "en")
    page = files["dossier.html"].decode()
    assert facts["attention"][0] == "overridden"
    assert not {"blank_purpose", "blank_means"} & set(facts["attention"])
    assert "Allowed by an override" in page.partition("<section")[0]
    assert "Registre détruit &lt;b&gt;" in page


def test_a_trimmed_table_clears_nothing_once_the_index_has_changed(gateway, context, folder):
    assess(context, "labo", outside=folder / "registre.csv", generalise=True)
    [newcomer] = list(patients(23, seed=1, ages=(62, 79)))[22:]
    gateway.ingest([Document(newcomer.letter())], Subject(newcomer.id, None, newcomer.name))
    assert assess(context, "labo", outside=folder / "ages.csv", generalise=True).verdict == "pass"
    assert refusal(sign_off, context, "labo", SIGNER) == "gate_earlier_failure"
    up_to_date = write_registry(folder / "suite.csv", [*COHORT, newcomer])
    assert assess(context, "labo", outside=up_to_date, generalise=True).standing_failures == []


def test_a_pass_that_took_generalising_stands_like_the_failure_behind_it(folder, request):
    (folder / "site.yaml").write_text("extends: hds\nrecipients: {autre: {allow_pseudonymised: true}}\n")
    context = request.getfixturevalue("context")
    first = assess(context, "autre", outside=folder / "registre.csv", generalise=True)
    assert (first.verdict, first.standing_failures) == ("pass", [])
    weaker = assess(context, "autre", outside=folder / "ages.csv", generalise=True)
    assert (weaker.verdict, weaker.standing_failures) == ("pass", [first.figures["id"]])
    assert refusal(sign_off, context, "autre", SIGNER) == "gate_earlier_failure"
    assert "has not been through this test" in make_dossier(context, "en")[1]["dossier.html"].decode()


def test_a_failed_export_can_be_overridden_but_not_one_that_was_never_linked(context, folder):
    assert list_assessments(context)["recipients"][0]["may_override"]
    without_table = assess(context, "labo")
    assert without_table.figures["tests"]["gaps"]["verdict"] == "fail"
    assert refusal(sign_off, context, "labo", SIGNER, override="contrat") == "not_overridable"


def test_an_outlier_is_left_out_and_is_not_logged_as_sent(gateway, context, folder):
    gateway.ingest([Document(f"Garçon de 9 ans. {CARE[1]}")], Subject("enfant", birth_date=date(2015, 1, 9)))
    loss = assess(context, "labo", outside=folder / "registre.csv", generalise=True).figures["generalisation"]
    sign_off(context, "labo", SIGNER)
    assert (loss["left_out"]["count"], len(exported(context, folder)[1])) == (1, 22)
    assert not context.store.history(context.store.record("enfant"), "risk.exported")


def test_a_day_that_only_a_header_shows_counts_for_the_index_and_not_for_an_export(tmp_path, folder):
    with Gateway.open(tmp_path / "data", folder / "site.yaml", caller=DPO) as gateway:
        days = ("2024-03-04", "2024-03-19")
        gateway.ingest([Document(f"Bilan {n}.", metadata={"date": day}) for n, day in enumerate(days)], "a")
        shown = [assess(gateway._context, name).figures["tests"]["gaps"]["shown"] for name in (None, "labo")]
    assert [each["count"] for each in shown] == [1, 0]
