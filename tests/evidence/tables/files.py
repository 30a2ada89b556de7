import csv
import random


def write(path, header, rows, separator=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    return path


def read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def patients(count, seed=1):
    """Age, sex, postcode and a measurement."""
    draw = random.Random(seed)
    postcodes = ["01400", "01000", "69003", "69100", "29200", "35000", "20000", "20200", "97400"]
    return [
        [draw.randint(18, 99), draw.choice("FM"), draw.choice(postcodes), draw.randint(1, 9)]
        for _ in range(count)
    ]
