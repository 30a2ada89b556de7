"""What users install holds all that it needs, away from the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib.machinery import PathFinder
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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
    path = os.pathsep.join([str(site), *(entry for entry in sys.path if entry.endswith("site-packages"))])
    shown = run(
        sys.executable,
        "-S",
        site / "bin" / "paravent",
        "demo",
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
    )
    assert "Refused." in shown


def test_every_dependency_is_pinned_within_its_range():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = [line.split("==") for line in lines if not line.startswith("#")]
    pinned = {canonicalize_name(name): version for name, version in pairs}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            if wanted.name != "paravent":
                assert pinned[canonicalize_name(wanted.name)] in wanted.specifier, wanted
    assert [version for version in pinned.values() if "+" in version] == []  # Built for one system only.


@pytest.mark.skipif(not Path(sys.prefix, "source").exists(), reason="Run make setup.")
class TestAfterMakeSetup:
    def test_the_package_imports_from_beside_a_clone_of_its_name(self, tmp_path):
        (tmp_path / "paravent").mkdir()
        code = "import paravent.policies as p; from paravent import ParaventError; print(p.__file__)"
        assert Path(run(sys.executable, "-c", code, cwd=tmp_path).strip()).parent == ROOT / "policies"

    def test_the_plain_folders_that_editors_search_lead_to_the_real_files(self):
        [package] = PathFinder.find_spec("paravent").submodule_search_locations
        assert Path(package).resolve() == ROOT / "gateway"
        for name in ("connectors", "policies"):
            assert Path(package, name).resolve() == ROOT / name
