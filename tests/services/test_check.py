import pytest

from paravent import BlockedError, Caller, Gateway
from paravent.errors import PermissionDeniedError, UnknownSubjectError
from tests.guard.records import filled_gateway, history, leaks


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
        gateway.check("Le décret du 4 mars 2002 s'applique.", patient.id)
        assert history(gateway, patient, "guard.output")[-1]["details"]["passed"] == {"DATE": 1}


def test_a_policy_may_block_quasi_identifiers_too(tmp_path, policy_with):
    with Gateway.open(tmp_path / "data", policy_with("guard: {quasi: block}")) as gateway:  # noqa: SIM117
        with pytest.raises(BlockedError, match="DATE"):
            gateway.check("Le décret du 4 mars 2002 s'applique.")


def test_the_subject_must_be_known_and_within_reach(gateway):
    with pytest.raises(UnknownSubjectError):
        gateway.check("Rien.", "nobody")
    with pytest.raises(PermissionDeniedError):
        gateway.as_caller(Caller("limited", subjects=["a"])).check("Rien.", "nobody")
