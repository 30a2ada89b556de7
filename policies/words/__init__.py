"""Loads word lists: text files of entries separated by commas or line breaks, with # for comments."""

from functools import cache
from importlib.resources import files

from paravent.normalise import fold


@cache
def word_list(name: str) -> frozenset[str]:
    """Returns the entries of `<name>.txt`, folded."""
    return frozenset(map(fold, written_words(name)))


def written_words(name: str) -> list[str]:
    lines = files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    entries = (entry.strip() for line in lines if not line.startswith("#") for entry in line.split(","))
    return [entry for entry in entries if entry]
