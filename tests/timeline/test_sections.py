# ruff: noqa: E501 - A document a line.
import pytest
from hypothesis import given, strategies as st

from paravent import Subject
from paravent.timeline.outline import Outline
from paravent.timeline.sections import find_sections
from paravent.timeline.sex import find_sex

LETTER = [
    ("letterhead", "[HOPITAL_001]\nService de pneumologie\nTél. : [TEL_001]\n\n[LIEU_001], le [DATE_001 J+3]\nCher confrère,\n\n"),
    ("body", "Je vois votre patiente pour une toux.\n\n"),
    ("history", "Antécédents :\n- asthme\n\n- appendicectomie\n"),
    ("family_history", "Familiaux :\nPère : infarctus\nSœur diabétique\n"),
    ("allergies", "Allergies : pénicilline\n"),
    ("body", "Elle pèse 61 kg.\n"),
    ("family_history", "Dans la famille : mère asthmatique. Un frère aussi. "),
    ("body", "Elle ne fume pas.\n\n"),
    ("treatment", "TRAITEMENT HABITUEL\nBudésonide 200 µg\n\n"),
    ("results", "## Biologie\nCRP 4 mg/L\n\n"),
    ("conclusion", "Au total : asthme mal contrôlé.\nJe la reverrai dans 3 mois. Bien à vous.\n\n"),
    ("signature", "Bien confraternellement,\nDr [PERSONNE_002], pneumologue\nDocument confidentiel.\n"),
]  # fmt: skip


def test_a_letter_is_cut_into_its_sections():
    text = "".join(part for _, part in LETTER)
    assert [(section.kind, text[section.start : section.end]) for section in find_sections(text)] == LETTER


@pytest.mark.parametrize(
    "line",
    ["Metformine 500 mg", "[PERSONNE_001] est décédée le [DATE_001 J+3].", "Allergie : iode", "Groupe A positif",
     "Clinique : souffle systolique", "Dr [PERSONNE_002] : arrêt du Kardégic", "Vitamine D", "K 5,9"],
)  # fmt: skip
def test_medicine_is_never_a_letterhead_or_a_signature(line):
    text = f"[HOPITAL_001]\n{line}\nDr [PERSONNE_002]"
    [kind] = {each.kind for each in find_sections(text) if each.start <= text.index(line) < each.end}
    assert kind not in ("letterhead", "signature")


@given(st.lists(st.sampled_from([line for _, part in LETTER for line in part.splitlines(True)]) | st.text()))
def test_sections_tile_any_text(lines):
    sections = find_sections(text := "".join(lines))
    assert "".join(text[each.start : each.end] for each in sections) == text
    assert all(each.title in text[each.start : each.end] for each in sections)


@pytest.mark.parametrize(
    ("text", "sex"),
    [
        ("LAGARDE Claude, né le 02/04/1951 - Sexe : F", "f"),
        ("Monsieur Claude LAGARDE, accompagné de Mme Lagarde", "m"),
        ("Patient : Claude Lagarde, né(e) le 02/04/1951. Sexe : M / F", None),
        ("Sa fille Lise, née le 03/05/1980, l'accompagne.", None),
        ("Je vois votre patiente.", "f"),
    ],
)
def test_the_sex_is_the_subjects_or_unknown(text, sex):
    assert find_sex(Outline(text), Subject("1", "Claude", "Lagarde")) == sex
