"""Speed of `table assess` against reading, and information loss against anjana, on seeded invented tables.

    python benchmarks/tables.py [--rows 1000000] [--anjana PYTHON]

anjana pins old libraries, so give it a virtual environment of its own and pass that one's python.
"""

import argparse
import csv
import json
import random
import subprocess
import tempfile
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from paravent import Policy
from paravent.connectors.sources.tables.table import open_table
from paravent.evidence.tables.assess import assess_table
from paravent.evidence.tables.generalise import GeneralisationPlan, generalise_table
from paravent.evidence.tables.hierarchies import built_in_levels
from paravent.evidence.tables.measures import RowOwners
from paravent.evidence.tables.spelling import settle
from paravent.evidence.tables.table import Column

HEADER = ["ligne", "age", "naissance", "sexe", "code_postal", "profession", "diagnostic"]
QUASI_SETS = (["age", "sexe", "code_postal"], ["naissance", "sexe", "code_postal", "profession"])
SUPPRESSION = 5

ANJANA = """
import json, sys
import numpy, pandas
from anjana.anonymity import k_anonymity
path, task, out = sys.argv[1:]
task = json.load(open(task))
trees = {c: {n: numpy.array(level) for n, level in enumerate(levels)} for c, levels in task["levels"].items()}
table = pandas.read_csv(path, dtype=str)
k_anonymity(table, [], list(trees), task["k"], task["suppression"], trees).to_csv(out, index=False)
"""


def invented_rows(count: int) -> Iterator[list[object]]:
    draw = random.Random(8)
    postcodes = [
        f"{draw.randint(1, 95):02d}{draw.randrange(100) * 10:03d}" for _ in range(min(count // 20, 6000))
    ]
    for line in range(count):
        days = int(draw.triangular(0, 100, 70) * 365)
        born = date(2025, 1, 1) - timedelta(days=days)
        postcode = postcodes[int(len(postcodes) * draw.random() ** 3)]
        job, illness = int(30 * draw.random() ** 2), int(200 * draw.random() ** 3)
        yield [line, days // 365, born, draw.choice("FM"), postcode, f"métier {job}", f"maladie {illness}"]


def write(path: Path, count: int) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        writer.writerows(invented_rows(count))
    return path


def read(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def speed(path: Path) -> None:
    def with_csv(consume: Callable[[Iterator[list[str]]], object]) -> None:
        with path.open(newline="", encoding="utf-8") as file:
            consume(csv.reader(file))

    def with_our_reader(respelt: bool = False) -> None:
        with open_table(path) as table:
            deque(table.respelt_rows() if respelt else table.rows, maxlen=0)

    readings = {
        "Paravent's reader": cpu_seconds(with_our_reader),
        "csv.reader, rows kept": cpu_seconds(lambda: with_csv(list)),
        "csv.reader, rows dropped": cpu_seconds(lambda: with_csv(lambda rows: deque(rows, maxlen=0))),
    }
    print("Reading, CPU time:", ", ".join(f"{name} {seconds:.2f} s" for name, seconds in readings.items()))
    print(
        f"With dates and numbers respelt, as for ingest: {cpu_seconds(lambda: with_our_reader(True)):.2f} s"
    )
    for quasi in QUASI_SETS:
        # Over every column too, as the command does.
        seconds = cpu_seconds(partial(assess_table, path, quasi, ["diagnostic"], every_column=True))
        ratios = ", ".join(f"{seconds / reading:.2f}x" for reading in readings.values())
        print(f"Assessing {','.join(quasi)}: {seconds:.2f} s, so {ratios}")


def losses(before: Sequence[dict[str, str]], after: Sequence[dict[str, str]], quasi: Sequence[str]) -> str:
    """Worked out from the two files alone, in the same way for both tools."""
    lost = (len(before) - len(after)) * float(len(quasi))
    for title in quasi:
        covered = defaultdict(set)
        for row in after:
            covered[row[title]].add(before[int(row["ligne"])][title])
        values = len({row[title] for row in before})
        lost += sum(
            1 if row[title] == "*" else (len(covered[row[title]]) - 1) / (values - 1) for row in after
        )
    sizes = Counter(tuple(row[title] for title in quasi) for row in after).values()
    discernibility = sum(size**2 for size in sizes) + (len(before) - len(after)) * len(before)
    return (
        f"loss {lost / len(before) / len(quasi):.3f}, k {min(sizes)}, classes {len(sizes)}, "
        f"suppressed {len(before) - len(after)}, discernibility {discernibility}"
    )


def against_anjana(folder: Path, python: str) -> None:
    """Both get the same hierarchies and the same limit on suppression."""
    path, ours, theirs, task = (
        write(folder / "small.csv", 5000),
        *(folder / n for n in ("a.csv", "b.csv", "t.json")),
    )
    before = read(path)
    for quasi in QUASI_SETS:
        for k in (2, 5, 10):
            columns = [settle(title, Column.of(row[title] for row in before)) for title in quasi]
            levels = {
                each.title: list(built_in_levels(each, RowOwners(len(before)), k).values())
                for each in columns
            }
            task.write_text(json.dumps({"levels": levels, "k": k, "suppression": SUPPRESSION}))
            subprocess.run([python, "-c", ANJANA, path, task, theirs], check=True, stdout=subprocess.DEVNULL)
            others = [title for title in HEADER if title not in quasi]
            generalise_table(
                path, ours, GeneralisationPlan(quasi, k, SUPPRESSION, keep=others), Policy.load("hds")
            )
            print(f"{','.join(quasi)}, k = {k}")
            print(f"  Paravent  {losses(before, read(ours), quasi)}")
            print(f"  anjana    {losses(before, read(theirs), quasi)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 leaves the speed out")
    parser.add_argument("--anjana", metavar="PYTHON")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.rows:
            speed(write(Path(folder) / "large.csv", arguments.rows))
        if arguments.anjana:
            against_anjana(Path(folder), arguments.anjana)


if __name__ == "__main__":
    main()
