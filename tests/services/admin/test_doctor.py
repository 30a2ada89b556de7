from pathlib import Path

from paravent.connectors import default_model
from paravent.services.admin import doctor
from paravent.services.admin.doctor import examine
from paravent.settings import Settings
from tests.store.helpers import ODILE, erase, opened, put


def said(settings, level):
    return " ".join(check.message for check in examine(settings) if check.level == level)


def separation(tmp_path, **values):
    """This check reads the addresses, and contacts nothing."""
    settings = Settings(data=tmp_path / "data", ledger_file=tmp_path / "erasures.log", **values)
    return [
        check.message.partition(". ")[0] for check in doctor._separation(settings) if check.level == "warning"
    ]


def test_it_warns_of_each_two_parts_on_one_disk_or_host(tmp_path):
    apart = {
        "vault_url": "https://vault.invalid",
        "database_url": "postgresql://db.invalid/keys?sslmode=verify-full",
        "qdrant_url": "https://qdrant.invalid",
    }
    assert separation(tmp_path) == [
        "The master key and the way back share a disk",
        "The master key and the index share a disk",
        "The way back and the index share a disk",
    ]
    assert separation(tmp_path, **apart) == []
    assert separation(tmp_path, **apart | {"qdrant_url": "https://DB.invalid:6333"}) == [
        "The way back and the index share a host"
    ]
    assert separation(tmp_path, **apart | {"vault_url": "http://127.0.0.1:8200", "qdrant_url": None}) == [
        "The master key and the index share a host"
    ]


def test_it_creates_nothing_and_reports_what_needs_doing(tmp_path):
    settings = Settings(data=tmp_path / "data")
    assert "none yet" in said(settings, "warning")
    assert list(tmp_path.iterdir()) == []
    with opened(settings) as store:
        put(store, ODILE)
        erase(store, ODILE.id)
        store.keystore.parts.master.add_version(store.keystore.keys.store_id)
    (tmp_path / "data.key").chmod(0o644)
    warnings = said(settings, "warning")
    assert all(part in warnings for part in ("chmod 600", "stopped midway", "older backups", "ledger_file"))
    assert said(settings, "failure") == ""
    (tmp_path / "data.key").unlink()
    assert "is missing" in said(settings, "failure")


def test_an_altered_model_is_a_failure_and_an_absent_one_is_not(tmp_path, monkeypatch):
    settings = Settings(data=tmp_path / "data")
    default_model.default_tokenizer(), default_model.default_weights("numpy")
    assert "match their checksums" in said(settings, "ok")

    original = Path(default_model._cached("tokenizer.json")).read_bytes()
    (altered := tmp_path / "tokenizer.json").write_bytes(original.replace(b"-1", b"-2", 1))
    monkeypatch.setattr(default_model, "_cached", {"tokenizer.json": altered}.get)
    assert "Delete it from the Hugging Face cache" in said(settings, "failure")
    monkeypatch.setattr(default_model, "_cached", {}.get)
    assert (said(settings, "failure"), "checksums" in said(settings, "ok")) == ("", False)
