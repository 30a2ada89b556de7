import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_benchmark_still_finds_what_it_imports():
    modules = [f"benchmarks.{file.stem}" for file in (ROOT / "benchmarks").glob("*.py")]
    assert "benchmarks.speed" in modules
    # In a process of its own: the usual stack changes another library's settings.
    run = subprocess.run(
        [sys.executable, "-c", f"import {', '.join(modules)}"], cwd=ROOT, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
