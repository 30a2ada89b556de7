"""What users install holds all that it needs, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHIPPED = ["gateway", "connectors", "policies", "examples/records"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working files, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("source")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run(*git, *step)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(source, tmp_path, origin):
    pip, site = [sys.executable, "-m", "pip"], tmp_path / "site"
    package = f"git+{source.as_uri()}"
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source)
        [package] = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--no-build-isolation", "--target", site, package)

    tracked = run("git", "-C", source, "ls-files", *SHIPPED).splitlines()
    installed = [path for path in (site / "paravent").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert sorted(path.name for path in installed) == sorted(Path(name).name for name in tracked)

    # -S leaves out the editable install, and so the checkout; the dependencies come through the path.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    shown = run(
        sys.executable,
        "-S",
        site / "bin" / "paravent",
        "demo",
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
    )
    assert "Refused." in shown
