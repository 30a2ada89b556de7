from contextlib import closing
from dataclasses import replace

import pytest

from paravent.store.maintenance.backup import back_up
from paravent.store.maintenance.restore import restore
from paravent.store.record import StaleAliasesError
from tests.store.helpers import ODILE, REQUEST, document, opened, put, texts


def test_a_document_is_refused_if_an_alias_was_removed_since_it_was_rewritten(settings):
    with opened(settings, forget=lambda table, aliases: b"fewer") as store:
        record = put(store, ODILE, "misfiled")
        era = record.update_aliases(lambda _: b"table")
        assert record.update_aliases(lambda table: table + b" and more") == era
        record.put(document("first", "text"), "v1", era=era)

        store.erasures.documents(record, ["misfiled"], replace(REQUEST, forget={record.tag: ["DATE_001"]}))
        with pytest.raises(StaleAliasesError):
            record.put(document("second", "text"), "v1", era=era)
        assert set(texts(record)) == {"first"}


def test_so_it_is_if_a_restore_took_its_aliases_back(local, tmp_path):
    with opened(local) as store:
        record = put(store, ODILE)
        record.update_aliases(lambda _: b"table")
        back_up(store, tmp_path / "backup")
        era = record.update_aliases(lambda table: table + b" and more")
        with closing(restore(local, tmp_path / "backup")), pytest.raises(StaleAliasesError):
            record.put(document("late", "text"), "v1", era=era)
