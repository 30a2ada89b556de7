import pytest

from paravent import Caller, ParaventError, Subject
from paravent.settings import Settings


def test_arguments_win_over_variables_and_variables_over_the_file(tmp_path, monkeypatch):
    (tmp_path / "paravent.toml").write_text('data = "a"\npolicy = "mask"\nllm_model = "file"\n')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARAVENT_DATA", "b")
    monkeypatch.setenv("PARAVENT_POLICY", "strict")
    settings = Settings.load(data="c", embedder=None)
    assert (str(settings.data), settings.policy, settings.llm_model) == ("c", "strict", "file")


def test_an_unknown_setting_is_refused_by_name_without_its_value(tmp_path, monkeypatch):
    (tmp_path / "site.toml").write_text('vault_tokn = "s3cret"\n')
    monkeypatch.setenv("PARAVENT_CONFIG", str(tmp_path / "site.toml"))
    with pytest.raises(ParaventError, match="vault_tokn: unknown field") as error:
        Settings.load()
    assert "s3cret" not in str(error.value)


def test_a_subject_and_a_caller_show_no_identifier_when_logged(patient):
    assert "Vasseur" not in f"{patient} {patient!r}"
    assert patient.id not in f"{patient} {Caller('a', subjects=[patient.id])}"


@pytest.mark.parametrize(
    "build",
    [
        lambda: Subject(""),
        lambda: Subject("a", birth_date="1951"),
        lambda: Caller("a", ["serch"]),
        lambda: Caller(""),
    ],
)
def test_a_wrong_value_is_refused(build):
    with pytest.raises(ParaventError):
        build()
