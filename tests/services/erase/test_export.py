import json

import pytest

from paravent.errors import InputError, PermissionDeniedError
from tests.services.family import HER_LETTER, MOTHER, admit_family


def test_an_export_holds_her_record_in_clear_and_who_read_it(gateway):
    family = admit_family(gateway)
    family.search("traitement", MOTHER)
    exported = family.export(MOTHER.id, reason="art. 15")
    [document] = exported["documents"]
    assert (document["id"], document["text"]) == ("hers", HER_LETTER)
    assert "Vasseur" not in document["text_as_indexed"]
    assert exported["subject"]["birth_date"] == "1981-04-02"
    assert exported["possible_mentions"] == {"records": 1, "documents": 1}
    assert [event["action"] for event in exported["history"]] == ["ingest", "search", "export"]
    assert (exported["history"][-1]["actor"], exported["history"][-1]["details"]["reason"]) == (
        "dpo",
        "art. 15",
    )
    assert "otite" not in json.dumps(exported)


def test_the_way_back_takes_a_permission_and_a_reason_and_is_audited(gateway):
    family = admit_family(gateway)
    for caller, reason, error in ((gateway, "soin", PermissionDeniedError), (family, "", InputError)):
        with pytest.raises(error):
            caller.export(MOTHER, reason)
        with pytest.raises(error):
            caller.reidentify("[PERSONNE_001]", MOTHER, reason)
    assert (
        family.reidentify("[PERSONNE_001], [PERSONNE_009]", MOTHER, "soin") == "Odile Vasseur, [PERSONNE_009]"
    )
    event = family.export(MOTHER, "test")["history"][-2]
    assert (event["actor"], event["action"], event["details"]["reason"]) == ("dpo", "reidentify", "soin")
