import base64
import codecs
import quopri
import random
import string

import pytest

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.legibility import may_be_garbled, why_illegible
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.source import Source
from tests.connectors.sources.files import LETTER, load, mail, pdf, saved, word

SHIFTED = "".join(chr(ord(sign) - 29) if sign.isascii() and sign.isalpha() else sign for sign in LETTER)
RANDOM = random.Random(4)
CODES = ["".join(RANDOM.choices(string.ascii_uppercase, k=6)) for _ in range(40)]
ORDINARY = [
    "RAS",
    "VGM 88\nTCMH 30\nCCMH 33\nASAT 21\nALAT 18\nGGT 40\nTSH 2,1\nHbA1c 6,4\nDFG CKD-EPI 78\nNT-proBNP 120",
    "Pt c/o SOB, hx CHF w/ CKD. Rx: hydrochlorothiazide, warfarin; follow-up weekly with nephrology workup.",
    "Zwischenzeitlich wurde bei Verdacht auf Herzinsuffizienz eine Röntgenaufnahme durchgeführt.",
    "\n".join(f"{code}\t{rank}" for rank, code in enumerate(CODES)),
    "".join(RANDOM.choices("ACGT", k=3000)),
    f"Empreinte : {RANDOM.randbytes(64).hex()}",
    f"Voir https://suivi.example/c/{base64.b64encode(b'lien de suivi ' * 9).decode()}",
]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (SHIFTED, "garbled_text"),
        (codecs.encode(LETTER, "rot13"), "garbled_text"),
        ("".join(chr(0xE000 + ord(sign)) for sign in LETTER), "garbled_text"),
        (base64.encodebytes(LETTER.encode()).decode(), "encoded_text"),
        (f"{LETTER}\n{base64.b64encode(pdf(LETTER)).decode()}", "encoded_text"),
        (quopri.encodestring(LETTER.encode()).decode(), "encoded_text"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize(
    ("name", "write"), [("a.txt", str), ("a.docx", lambda text: saved(word(text))), ("a.eml", mail)]
)
def test_what_is_not_language_is_decoded_or_held_in_every_format(text, code, name, write):
    assert why_illegible(text).code == code
    parts = load(name, write(text))
    is_decoded = sum(part.page_content.count("Vasseur, née") for part in parts) > text.count("Vasseur, née")
    assert is_decoded or code in [part.needs_review and part.needs_review.code for part in parts]


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_results_codes_other_languages_and_short_notes_are_not_held(text):
    assert not load("a.txt", text)[0].needs_review


def test_ordinary_text_is_not_even_doubted():
    assert not any(map(may_be_garbled, [LETTER, *ORDINARY[:3]]))


@pytest.mark.parametrize(("read", "is_held"), [("Cher confrère,", True), (LETTER, False)])
def test_a_file_most_of_whose_words_were_not_read_is_held(read, is_held):
    class Hasty(SourceLoader):
        def _parts(self):
            yield SourceDocument(page_content=read)

    causes = [part.needs_review for part in Hasty(Source("a.docx", saved(word()))).load()]
    assert [cause.code for cause in causes if cause] == ["partly_read"] * is_held
