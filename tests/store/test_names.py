import pytest

from paravent.normalise import folded_words
from paravent.store.subjects import identity_tokens, mention_tokens, mentioned_as, question_tokens
from paravent.subject import Subject
from tests.store.helpers import ODILE, YANN


@pytest.mark.parametrize(
    ("family_name", "question", "expected"),
    [
        ("Le Goffic", "traitement de M. Legoffic", True),
        ("Legoffic", "traitement de M. LE GOFFIC", True),
        ("Le Goffic", "le traitement de la fièvre", False),
        ("Lefebvre", "Mme Lefèvre", True),
        ("Thibault", "M. Tibaud", True),
        ("Dupont", "M. Dupond", True),
        ("Vasseur-Morin", "Mme Morin", True),
        ("Le", "Mme Le", True),
        ("Vasseur", "Mme Morin", False),
    ],
)
def test_a_question_leads_to_names_spelt_or_heard_alike(family_name, question, expected):
    stored = identity_tokens(Subject("1", family_name=family_name))
    assert bool(stored & question_tokens(folded_words(question))) is expected


@pytest.mark.parametrize(
    ("subject", "mention", "expected"),
    [
        (ODILE, "VASSEUR Odile", True),
        (ODILE, "O. Vasseur", True),
        (ODILE, "Mme Vasseur", True),
        (ODILE, "Odile Marie Vasseur", True),
        (ODILE, "VASSEUR Odile Marie", True),
        (ODILE, "Léo Vasseur", False),
        (ODILE, "L. Vasseur", False),
        (ODILE, "Odile Morin", False),
        (YANN, "Yann LEGOFFIC", True),
        (YANN, "Maël Le Goffic", False),
        (Subject("1"), "Vasseur", False),
    ],
)
def test_a_namesake_with_another_given_name_is_no_mention(subject, mention, expected):
    assert bool(mention_tokens([mention]) & mentioned_as(subject)) is expected
