import unicodedata

import pytest

from paravent.errors import ConfigurationError
from paravent.policies.vocabulary_files import SHIPPED_LISTS, read_entries
from paravent.retrieval.vocabulary import clinical_vocabulary


def match(question, text, *lists):
    words = clinical_vocabulary(lists)
    written = words.in_text(text)
    return max((w * written.get(concept, 0) for concept, w in words.in_question(question).items()), default=0)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("derniere creat ?", "Créatininémie 104 µmol/L"),
        ("fonction renale", "DFG 48"),
        ("est-il sous statine ?", "TAHOR 40 le soir"),
        ("Eliquis ?", "apixaban 5 mg x2"),
        ("anticoagulants", "sous Xarelto"),
        ("amlodipine", "Coveram 5/5"),
        ("quelles imageries ?", "L'IRM est normale"),
        ("fume-t-elle ?", "Tabagisme sevré"),
        ("ses opérations", "Cholécystectomie en 2010"),
        ("autonomie", "GIR 3"),
        ("crise cardiaque", "IDM antérieur"),
        ("ca125", "CA 125 à 12"),
        ("fond d’oeil", unicodedata.normalize("NFD", "Fond d'œil normal, rétinographie")),
    ],
)
def test_a_question_finds_other_words_for_the_same_thing(question, text):
    assert match(question, text) > 0.7


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("hémoglobine", "Hémoglobine glyquée 7 %"),
        ("diabète", "Diabète insipide"),
        ("Tahor", "Crestor 5"),
        ("tension", "Il n'a pas mangé"),
        ("terme", "Sa fille est venue"),
        ("AVC", "Bien qu'il ait toussé"),
        ("prothèse de genou", "Prothèse totale de hanche"),
    ],
)
def test_a_neighbouring_word_is_not_the_same_thing(question, text):
    assert match(question, text) == 0


def test_what_is_doubtful_counts_for_less():
    assert 0 < match("fa", "ACFA") < match("FA", "ACFA") == 1
    assert 0 < match("parathormone", "PTH") < 1  # Also a hip replacement.
    assert 0 < match("levothy", "Euthyrox") < 1
    assert 0 < match("diabète", "HbA1c 7 %") < match("diabète", "DT2")


def test_every_broader_concept_of_the_shipped_lists_is_defined():
    entries = list(read_entries(sorted(SHIPPED_LISTS.glob("*.txt"))))
    defined = {entry.names[0] for entry in entries}
    assert {name for entry in entries for name in (*entry.broader, *entry.related)} - defined == set()


def test_a_site_adds_its_own_outlines_and_tables(tmp_path):
    files = {
        "ours.txt": "statines\n  zorvastatine, Zorvex\n",
        "short.tsv": "\ufeffAbbreviation\tExpansion\r\nfrxq\tfibrillation auriculaire\r\n\r\n",
        "brands.tsv": "name\tsubstances\tatc\nBLORIL\tblorazine\tZ01AB02\n",
        "classes.tsv": "code\tlevel\tname\nZ01AB\t4\tBLORAZINIQUES\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    lists = [tmp_path / name for name in files]
    for question, text in [("hypolipémiant", "Zorvex"), ("ACFA", "FRXQ"), ("bloraziniques", "Bloril")]:
        assert match(question, text) == 0
        assert match(question, text, *lists) > 0.7


@pytest.mark.parametrize("content", [None, b"a\tb\n", b"\xff\xfe"])
def test_a_list_that_cannot_be_read_is_refused_by_name(tmp_path, content):
    if content:
        (tmp_path / "words.tsv").write_bytes(content)
    with pytest.raises(ConfigurationError, match=r"words\.tsv"):
        clinical_vocabulary((tmp_path / "words.tsv",))


def test_a_verb_finds_the_concept_of_its_noun():
    assert "épilepsie" in clinical_vocabulary().in_question("a-t-il convulsé ?")
