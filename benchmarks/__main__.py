"""Every benchmark in turn, each in its own process and on one thread: python -m benchmarks DATA [NAME]..."""

import argparse
import os
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/performance.md describes")
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--write", action="store_true", help="renew the chart, and the coverage in reports")
    arguments = parser.parse_intermixed_args()
    data = arguments.data.resolve()
    benchmarks: dict[str, list[Path | str]] = {
        "retrieval": [data],
        "histories": ["benchmarks/unseen/histories"],
        "days": ["benchmarks/unseen/days"],
        "vocabulary": [data / "public/lexicons"],
        "speed": [data],
        "scale": [data],
        "detection": [data],
        "guard": [data / "cases"],
        "chat": [],
        "readers": [data],
        "fidelity": ["--seed", "2"],
        "copies": [data],
        "tables": [],
        "rights": [],
    }
    if arguments.write:
        benchmarks["speed"] += ["--chart", "docs/speed.svg"]
        benchmarks["detection"] += ["--write"]
    if not data.is_dir() or not set(arguments.names) <= benchmarks.keys():
        parser.error(f"give a folder, then any of: {', '.join(benchmarks)}")
    failed = []
    for name in arguments.names or benchmarks:
        print(f"\n## {name}\n", flush=True)
        module = "histories" if name == "days" else name
        command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, benchmarks[name])]
        threads = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
        if subprocess.run(command, cwd=Path(__file__).parent.parent, env=os.environ | threads).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
