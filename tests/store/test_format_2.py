from paravent.services import restore
from paravent.settings import Settings
from tests.services.family import DPO
from tests.store.format_2 import build, check


def test_all_that_is_new_is_read_back_from_the_folder_and_from_each_backup(tmp_path):
    build(tmp_path)
    check(tmp_path)
    for backup in ("before-merge.backup", "after-merge.backup"):
        restore(Settings(data=tmp_path / "data"), DPO, tmp_path / backup)
        check(tmp_path)
