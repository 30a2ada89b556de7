import shutil
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command

from paravent import Gateway
from paravent.services import restore
from paravent.settings import Settings
from paravent.store import migrations
from paravent.store.maintenance.backup import read_section
from paravent.store.parts import Parts
from paravent.store.schema import TABLES
from tests.services.family import DPO
from tests.store.format_2 import BACKUPS, check


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder, filter="data")


@pytest.fixture
def in_postgresql(postgres, monkeypatch):
    def move():
        postgres.start()
        monkeypatch.setenv("PARAVENT_DATABASE_URL", postgres.new_database()["database_url"])

    return move


@pytest.mark.parametrize("backup", [None, *BACKUPS])
def test_all_that_is_new_is_read_back_from_the_folder_and_from_each_backup(tmp_path, backup):
    unpack("format-2.tar.xz", tmp_path)
    if backup:
        (tmp_path / "data/keys.db").unlink()
        shutil.rmtree(tmp_path / "data/index")
        restore(Settings(data=tmp_path / "data"), DPO, tmp_path / backup)
    check(tmp_path)


def test_the_merge_and_the_corrections_are_made_again_in_postgresql(tmp_path, in_postgresql):
    unpack("format-2.tar.xz", tmp_path)
    in_postgresql()
    for backup in reversed(BACKUPS):  # The later one brings the whole audit log.
        restore(Settings.load(data=tmp_path / "data"), DPO, tmp_path / backup)
    check(tmp_path)


def test_the_first_releases_tables_are_migrated_in_postgresql(tmp_path, in_postgresql, monkeypatch):
    unpack("format-1.tar.xz", tmp_path)
    in_postgresql()
    with closing(Parts.of(Settings.load(data=tmp_path / "data"))) as parts, monkeypatch.context() as patch:
        upgrade = command.upgrade
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "keys_1"))
        migrations.upgrade(parts.keys, "keys")
        assert migrations.revision(parts.keys, "keys") == "keys_1"
        with parts.keys.exclusive() as connection:
            for table in TABLES:
                for row in read_section(tmp_path / "before-erasures.backup", table.name):
                    connection.execute(table.insert(), row)
    with Gateway.open(tmp_path / "data", caller=DPO, create=False) as gateway:
        assert gateway._context.store.keys_place == "PostgreSQL"
        [mother] = gateway.subjects.find("7730512648").subjects
        assert gateway.subjects.find(str(mother.birth_date)).subjects == [mother]
        assert "apixaban" in gateway.search("traitement", mother.id)[0].page_content
