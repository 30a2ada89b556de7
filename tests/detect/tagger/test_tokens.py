import pytest
from hypothesis import given, strategies as st

from paravent.detect.tagger.tokens import EDGE, GLUED, LINE, PARAGRAPH, SPACE, WIDE, tokenise


@given(st.text())
def test_tokens_cover_every_letter_and_digit_in_order(text):
    tokens = tokenise(text)
    assert [text[start : tokens.end(index)] for index, start in enumerate(tokens.starts)] == tokens.words
    assert list(filter(str.isalnum, "".join(tokens.words))) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("MmeRoux", ["Mme", "Roux"]),
        ("ROUXAnne", ["ROUX", "Anne"]),
        ("IPP8012", ["IPP", "8012"]),
        ("---", ["---"]),
    ],
)
def test_glued_words_are_parted(text, words):
    assert tokenise(text).words == words


def test_the_kind_of_white_space_is_kept():
    assert tokenise("a, b\tc\nd\n\n\ne").gaps.tolist() == [EDGE, GLUED, SPACE, WIDE, LINE, PARAGRAPH, EDGE]
