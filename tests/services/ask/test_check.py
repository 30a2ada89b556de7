from contextlib import suppress
from pathlib import Path

import pytest

from paravent import BlockedError, Caller, Gateway
from paravent.errors import PermissionDeniedError, UnknownSubjectError
from tests.guard.records import filled_gateway, guard_of, history, leaks


def test_it_blocks_direct_identifiers_their_shapes_and_the_subjects_values(tmp_path, patient):
    blocked = {
        "NIR 2 51 04 75 112 034 00": "FR_NIR",  # A wrong key.
        "Voir le Dr Quennehen.": "PERSON",
        "le dossier de odile vaseur est prêt": "PERSON",
        "Vue le 12 mars 2024.": "DATE",
    }
    with filled_gateway(tmp_path, patient) as gateway:
        for text, entity in blocked.items():
            with pytest.raises(BlockedError, match=f"the text carries 1 {entity} ") as raised:
                gateway.check(text, patient.id)
            assert leaks(raised.value) == []


def test_other_quasi_identifiers_pass_and_are_counted(tmp_path, patient):
    with filled_gateway(tmp_path, patient) as gateway:
        gateway.check(
            "[PERSONNE_001], le [DATE_001 J+3] : recommandations HAS 2023, signe de Babinski.", patient.id
        )
        gateway.check("Ce médicament a été retiré le 4 mars 2002.", patient.id)
        assert history(gateway, patient, "guard.output")[-1]["details"]["passed"] == {"DATE": 1}


def test_a_cited_author_passes_unless_the_record_holds_that_name(tmp_path, patient):
    with filled_gateway(tmp_path, patient) as gateway:
        gateway.check("Le QTc est à 470 ms selon Fridericia.", patient.id)
        for text in (
            "Le QTc est à 470 ms selon Kerbrat.",
            "Le score de Jean Dupont est à 3.",
            "Selon le Dr Fridericia.",
        ):
            with pytest.raises(BlockedError, match="PERSON"):
                gateway.check(text, patient.id)


def test_at_most_two_ordinary_answers_in_a_hundred_are_blocked(tmp_path, patient):
    answers = (Path(__file__).parents[2] / "guard" / "ordinary_answers.txt").read_text("utf-8").splitlines()
    passed = 0
    with filled_gateway(tmp_path, patient) as gateway:
        guard = guard_of(gateway, patient.id)
        for answer in answers:
            with suppress(BlockedError):
                guard.check(answer.replace("\\n", "\n"))
                passed += 1
    assert passed >= 0.98 * len(answers) > 200


def test_a_policy_may_block_quasi_identifiers_too(tmp_path, policy_with):
    with Gateway.open(tmp_path / "data", policy_with("guard: {quasi: block}")) as gateway:  # noqa: SIM117
        with pytest.raises(BlockedError, match="DATE"):
            gateway.check("Ce médicament a été retiré le 4 mars 2002.")


def test_the_subject_must_be_known_and_within_reach(gateway):
    with pytest.raises(UnknownSubjectError):
        gateway.check("Rien.", "nobody")
    with pytest.raises(PermissionDeniedError):
        gateway.as_caller(Caller("limited", subjects=["a"])).check("Rien.", "nobody")
