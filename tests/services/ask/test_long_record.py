"""Questions about a record of several years, as the model receives them."""

import re
from datetime import date, timedelta

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel

from paravent import Caller, Gateway, Subject
from paravent.errors import InputError, PermissionDeniedError
from paravent.retrieval.prompt import person
from paravent.services.ask.renumbering import as_documents
from paravent.services.ask.search import search

MARC = Subject("s-1", "Marc", "Quillien", date(1958, 9, 23))
DOCTOR = Caller("docteur", ["ingest", "search", "cohort", "reidentify"])
HISTORY = "Antécédents :\n- Psoriasis en plaques ancien\n- Appendicectomie dans l'enfance"
FAMILY = "Antécédents familiaux :\n- asthme\n- cancer du côlon"
FOOTER = "Document confidentiel couvert par le secret médical."


def letter(day, body):
    head = f"Service de Néphrologie\nConsultation du {day}\nM. Marc Quillien\n\nCher confrère,"
    return f"{head}\n\n{HISTORY}\n\n{FAMILY}\n\n{body}\n\nDr Alice Kermarec\n\n{FOOTER}"


def results(day, creatinine):
    rows = f"Sodium        140 mmol/L     (136 - 145)\nCréatinine    {creatinine} µmol/L     (62 - 106)"
    return (
        f"Laboratoire de biologie médicale\nPrélevé le {day}\n\nAnalyse       Résultat       Normes\n{rows}"
    )


FILES = {
    "b3.txt": results("12/05/2025", 151),
    "c1.txt": letter("09/02/2021", "Traitement :\n- ramipril 5 mg\n- Tahor 10 mg\n- Lasilix 20 mg"),
    "b1.txt": results("02/02/2021", 104),
    "c3.txt": letter(
        "20/05/2025", "Il décrit des crampes nocturnes. Je ramène le furosémide à 60 mg par jour."
    ),
    "b2.txt": results("14/03/2023", 168),
    "c2.txt": letter(
        "21/07/2023",
        "Le ramipril est arrêté en raison d'une toux.\n\n"
        "Traitement :\n- losartan 50 mg\n- Tahor 40 mg\n- Lasilix 80 mg",
    ),
}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("clinic"), FakeListChatModel(responses=["Lu."])
    with Gateway.open(folder / "data", llm=model, caller=DOCTOR) as gateway:
        files = [
            Document(text, id=name[:2], metadata={"source": f"Quillien-{name}"})
            for name, text in FILES.items()
        ]
        assert gateway.ingest(files, MARC).indexed == len(FILES)
        yield gateway


def record_in(answer):
    return answer.prompt[0]["content"].partition("\n\n")[2]


def ids(documents):
    return [document.id for document in documents]


def test_a_record_that_fits_goes_whole_in_time_order_with_each_copy_once(clinic):
    answer = clinic.ask("Quels problèmes ?", MARC.id)
    record = record_in(answer)
    assert record.startswith("Sexe masculin. Âge au document le plus récent : 66 ans. Dossier complet.")
    headers = re.findall(r"^\[(\d)\] Document \[DATE_\d+ J([+-]\d+)\] · (\w+)", record, re.MULTILINE)
    assert [answer.sources[int(number) - 1].id for number, _, _ in headers] == [
        "b1",
        "c1",
        "b2",
        "c2",
        "b3",
        "c3",
    ]
    assert int(headers[1][1]) - int(headers[0][1]) == 7
    assert [kind for _, _, kind in headers] == ["biologie", "consultation"] * 3
    assert record.count("Psoriasis") == 1 and record.index("Psoriasis") > record.index("151")
    assert record.count("140 mmol/L") == 3
    assert len(answer.prompt[0]["content"]) - len(record) < 1500


@pytest.mark.parametrize("budget", [350, 600, 900])
@pytest.mark.parametrize("question", ["créat en mars 2023 ou en 2025 ?", "Résume le dossier", "toux ?"])
def test_a_selection_says_so_keeps_to_its_budget_and_spends_none_on_stationery(clinic, question, budget):
    record = record_in(clinic.ask(question, MARC.id, budget=budget + 100))
    assert "Sélection" in record and len(record) <= budget + 100
    assert "confidentiel" not in record and "confrère" not in record


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("dernière créatinine ?", "b3"),
        ("premiere creat", "b1"),
        ("fonction rénale en mars 2023", "b2"),
        ("créatinine avant 2022", "b1"),
        ("dose actuelle de Lasilix ?", "c3"),
        ("que s'est-il passé l'été 2023 ?", "c2"),
        ("M. Quillien, né le 23/09/1958 : dernière créatinine ?", "b3"),
    ],
)
def test_the_time_that_is_asked_for_comes_first(clinic, question, first):
    assert clinic.search(question, MARC.id)[0].id == first
    assert clinic.ask(question, MARC.id, budget=600).sources[0].id == first


def test_the_current_treatment_is_the_newest_list_and_the_changes_since(clinic):
    record = record_in(clinic.ask("traitement actuel ?", MARC.id, budget=450))
    assert all(drug in record for drug in ("losartan 50", "Tahor 40", "furosémide à 60"))
    assert "ramipril 5" not in record


def test_a_series_gets_every_value_under_its_tables_header(clinic):
    record = record_in(clinic.ask("évolution de la créat", MARC.id, budget=750))
    assert re.findall(r"Créatinine +(\d+)", record) == ["104", "168", "151"]
    assert record.count("Résultat") == 3


def test_a_relatives_illness_never_goes_without_its_title(clinic):
    record = record_in(clinic.ask("cancer du côlon ?", MARC.id, budget=330))
    assert re.search(r"Antécédents familiaux :\n(.*\n)?- cancer du côlon", record)


def test_the_model_is_told_which_documents_fall_in_a_period_and_no_date(clinic):
    answer = clinic.ask("créatinine en mars 2023 ?", MARC.id)
    assert "Période de la question : y sont datés les documents [1]." in record_in(answer)
    assert answer.sources[0].id == "b2"
    assert not re.search(
        r"mars|20[12]\d|Quillien", re.sub(r"\[.*?\]", "", str(answer.prompt[0]) + str(answer.prompt[1]))
    )
    assert "aucun document n'y est daté ; elle se situe après" in record_in(
        clinic.ask("créat en 2022", MARC.id)
    )


def test_a_period_of_the_last_days_is_not_placed_since_that_would_give_today_away(clinic):
    clinic.ingest([Document("Fièvre.", metadata={"date": date.today() - timedelta(1)})], "s-recent")
    answer = clinic.ask("fièvre hier ?", "s-recent")
    assert "y sont datés" not in record_in(answer)
    assert [warning.code for warning in answer.warnings] == ["period_withheld"]


def test_a_question_about_time_warns_of_undated_documents(clinic):
    clinic.ingest([Document("Poids 71 kg.")], "s-undated")
    answer = clinic.ask("dernier poids ?", "s-undated")
    assert "Document non daté" in record_in(answer)
    assert [warning.code for warning in answer.warnings] == ["undated_documents"]


def test_a_follow_up_takes_its_topic_or_its_time_from_the_turns_before(clinic):
    def after(asked, question):
        turns = [{"role": "user", "content": asked}, {"role": "assistant", "content": "Voir le dossier."}]
        return clinic.search(question, MARC.id, history=turns)[0]

    assert after("dernière créatinine ?", "et en 2021 ?").id == "b1"
    assert after("créatinine en mars 2023 ?", "et le sodium ?").id == "b2"
    assert "toux" in after("A-t-il eu du Triatec ?", "pourquoi l'a-t-on arrêté ?").page_content
    assert "crampes" in after("dernière créatinine ?", "Décrit-il des crampes ?").page_content


def test_the_history_reaches_the_model_guarded(clinic):
    turns = [{"role": "user", "content": "Marc Quillien tousse ?"}, {"role": "assistant", "content": "Oui."}]
    prompt = clinic.ask("pourquoi ?", MARC.id, history=turns).prompt
    assert [message["content"] for message in prompt[1:]] == ["[PERSONNE_001] tousse ?", "Oui.", "pourquoi ?"]


def test_an_explicit_k_counts_passages(clinic):
    assert clinic.ask("créatinine", MARC.id, 2).sources == clinic.search("créatinine", MARC.id, 2)


@pytest.mark.parametrize(
    "options",
    [{"budget": 10}, {"budget": "5000"}, {"k": 0}, {"history": "avant"}, {"history": [{"role": "x"}]}],
)
def test_a_wrong_option_is_refused(clinic, options):
    with pytest.raises(InputError):
        clinic.ask("créatinine", MARC.id, **options)


def test_a_citation_leads_to_its_passage_and_only_with_a_reason_to_the_real_file_and_day(clinic):
    plain = clinic.ask("dernière créatinine ?", MARC.id, budget=400)
    whole = "".join(clinic._context.record(MARC, "search").get("b3").chunks)
    assert any("151" in whole[start:end] for start, end in plain.citations[0].spans)
    assert (plain.citations[0].document, plain.citations[0].file, plain.citations[0].date) == (
        "b3",
        None,
        None,
    )
    real = clinic.ask("dernière créatinine ?", MARC.id, budget=400, reidentify=True, reason="consultation")
    assert (real.citations[0].file, real.citations[0].date) == ("Quillien-b3.txt", "2025-05-12")
    assert "Quillien" not in str([real.sources, real.prompt])


def test_the_audit_entry_says_which_documents_were_read(clinic):
    clinic.search("dernière créatinine ?", MARC.id, 1)
    record = clinic._context.record(MARC, "search")
    entry = clinic._context.store.history(record, "search")[-1]
    assert entry["details"]["documents"] == [record.document_digest("b3")]


def test_a_passage_gets_its_header_on_request_unless_the_user_has_that_key(clinic):
    clinic.ingest([Document("Toux.", metadata={"header": "mine"})], "s-header")
    found = search(clinic._context, "dernière créatinine ?", MARC.id, k=1)
    [passage] = as_documents(clinic._context, found, "text")
    assert passage.page_content.startswith(passage.metadata["header"] + "\n")
    assert "biologie" in passage.metadata["header"]
    [own] = as_documents(clinic._context, search(clinic._context, "toux", "s-header"), "metadata")
    assert own.metadata == {"header": "mine"}


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ({"date": {"$gte": "2025-01-01"}}, {"b3", "c3"}),
        ({"date": {"$gte": date(2023, 3, 14), "$lt": "21/07/2023"}}, {"b2"}),
        ({"date": {"$lte": "2023"}, "type": "Biologie"}, {"b1", "b2"}),
        ({"date": {"$gt": "2023-03"}, "type": {"$ne": "biologie"}}, {"c2", "c3"}),
        ({"date": {"$in": ["2021-02-02", "2023-07"]}}, {"b1", "c2"}),
        ({"$or": [{"date": "2021"}, {"source": "Quillien-b3.txt"}]}, {"b1", "c1", "b3"}),
        ({"type": "inconnu"}, set()),
    ],
)
def test_a_filter_reads_real_days_and_types(clinic, wanted, found):
    assert set(ids(clinic.search("bilan", MARC.id, 50, filter=wanted))) == found


@pytest.mark.parametrize(
    "wanted",
    [{"date": {"$gte": "hier soir"}}, {"date": {"$near": 1}}, {"nom": {"$gt": "M"}}, {"$or": 1}, "x"],
)
def test_a_filter_that_cannot_be_read_is_refused(clinic, wanted):
    with pytest.raises(InputError):
        clinic.search("bilan", MARC.id, filter=wanted)


def test_the_users_own_date_and_type_win_and_a_function_is_sent_to_the_dict(clinic):
    metadata = {"date": "2019-06-03", "type": "archive"}
    clinic.ingest([Document(results("12/05/2025", 90), metadata=metadata)], "s-own")
    assert clinic.search("bilan", "s-own", filter={"type": "archive", "date": {"$lt": "2020-01-01"}})
    assert not clinic.search("bilan", "s-own", filter={"type": "biologie"})
    with pytest.raises(InputError, match=r"\$gte") as raised:
        clinic.search("bilan", "s-own", filter=lambda each: each.metadata["date"] >= "2025-01-01")
    assert raised.value.code == "date_alias_compared"


def test_a_cohort_is_filtered_by_real_dates_only_with_reidentify(clinic):
    researcher, march = clinic.as_caller(Caller("recherche", ["search", "cohort"])), {"date": "2023-03"}
    assert ids(clinic.search("bilan", cohort=True, filter=march)) == ["b2"]
    assert set(ids(researcher.search("bilan", k=9, cohort=[MARC.id], filter={"type": "biologie"}))) == {
        "b1",
        "b2",
        "b3",
    }
    with pytest.raises(PermissionDeniedError):
        researcher.search("bilan", cohort=True, filter=march)


def test_an_age_is_generalised_once_the_subject_is_over_89():
    assert "[plus de 89 ans]" in person("f", date(1934, 5, 1), date(2020, 1, 1), date(2025, 1, 1))
    assert "85" not in person("f", date(1934, 5, 1), date(2020, 1, 1), date(2025, 1, 1))


@pytest.mark.parametrize("action", ["shift", "generalise", "mask"])
def test_headers_obey_the_policys_action_for_dates(tmp_path, policy_with, action):
    policy, model = policy_with(f"entities: {{DATE: {action}}}"), FakeListChatModel(responses=["Lu."])
    with Gateway.open(tmp_path / "data", policy, llm=model) as gateway:
        gateway.ingest([Document(FILES[name], id=name[:2]) for name in ("b3.txt", "b1.txt")], MARC)
        record = record_in(gateway.ask("dernière créatinine ?", MARC.id))
    assert "12/05/2025" not in record and "J+" not in record
    labels = re.findall(r"Document (.+?) · ", record)
    assert labels == (["non daté"] * 2 if action == "mask" else re.findall(r"Prélevé le (\S+)", record))
    assert action == "mask" or record.index("104") < record.index("151")
