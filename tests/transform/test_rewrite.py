import hashlib

import pytest

from paravent import Policy
from paravent.finding import Finding
from paravent.transform.aliases import AliasTable
from paravent.transform.rewrite import rewrite


def rewritten(marked, subject=None):
    """Rewrites a text whose dates stand between bars."""
    text, findings = "", []
    for rank, piece in enumerate(marked.split("|")):
        if rank % 2:
            findings.append(
                Finding(len(text), len(text) + len(piece), "DATE", "quasi", "alias", 1.0, "rules")
            )
        text += piece
    table = AliasTable(lambda _, value: hashlib.sha256(value.encode()).hexdigest())
    return rewrite(text, findings, Policy.load("hds"), table, subject).text


@pytest.mark.parametrize(
    "written",
    ["mars 2024", "03/2024", "03/24", "2024", "2023-2024", "mai-juin 2024", "été 2022", "202403", "2024-03",
     "1er trimestre 2024", "02/04/1951", "2 avril 1951"],
)  # fmt: skip
def test_a_month_a_year_or_the_birth_date_carries_no_interval(written, patient):
    assert rewritten(f"|{written}|", patient) == "[DATE_001]"


def test_a_day_that_a_reader_could_name_carries_no_interval_anywhere():
    text = rewritten("Entrée le |25/12/2023|. Sortie le |28/12/2023|. Chute le |25/12/2023|, jour de Noël.")
    assert text == "Entrée le [DATE_001]. Sortie le [DATE_002 J+0]. Chute le [DATE_001], jour de Noël."
