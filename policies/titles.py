"""Lists the titles that stand before a name, such as Mme and Dr, in lower case without accent or dot. The
verifier keeps a list of its own, so that a gap in this one does not blind it too."""

from collections.abc import Iterable

FEMALE = frozenset({"mme", "madame", "mlle", "melle", "mle", "mademoiselle", "mrs", "ms", "miss"})
MALE = frozenset({"m", "mr", "monsieur"})
CIVIL = FEMALE | MALE
DOCTOR = frozenset(
    {"dr", "dre", "docteur", "docteure", "doctor", "pr", "prof", "professeur", "professeure", "professor"}
)
LAWYER = frozenset({"me", "maitre"})
PLURAL = frozenset({"mm", "mmes", "mlles", "messieurs", "mesdames", "drs", "docteurs", "prs"})
TITLES = CIVIL | DOCTOR | LAWYER | PLURAL | {"sir"}

# The ones that French records use every day, for a test that a rarer title would only blur.
USUAL = frozenset({"m", "mr", "monsieur", "mme", "mlle", "madame", "dr", "docteur", "pr", "professeur"})
# These are also units, pronouns or abbreviations: "12 mm", "PR 160 ms", "il me dit".
AMBIGUOUS = frozenset({"m", "mm", "me", "ms", "pr", "prs"})
# These are also plain words or surnames, so the name that follows needs its capital.
PLAIN_WORDS = frozenset({"professeure", "maitre", "doctor", "professor", "miss", "sir"})
# The French titles written out, which a sentence may also use with no name: "Madame va mieux".
IN_FULL = frozenset(
    {"madame", "monsieur", "mademoiselle", "messieurs", "mesdames"}
    | {"docteur", "docteure", "docteurs", "professeur"}
)


def any_title(titles: Iterable[str] = TITLES) -> str:
    """Returns an expression for any of the titles, the longest first. The caller adds the word boundaries."""
    return f"(?:{'|'.join(sorted(titles, key=lambda title: (-len(title), title)))})"
