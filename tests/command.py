"""The paravent command, run in this process so that the models load once."""

import sys
from typing import NamedTuple

import pytest

from paravent.cli.app import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def paravent(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["paravent", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_:
            main()
        return Ran(exit_.value.code, *capsys.readouterr())

    return run
