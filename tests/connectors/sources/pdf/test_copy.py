"""PDF copies, read back as their recipient would: by their text, by OCR and by a bar code reader."""

import io
import math
import tempfile
from datetime import date

import numpy as np
import pypdfium2
import pytest
import zxingcpp
from hypothesis import given, strategies as st
from PIL import Image
from reportlab.graphics import renderPDF
from reportlab.graphics.barcode import code128, qr
from reportlab.graphics.shapes import Drawing
from reportlab.lib.utils import ImageReader

from paravent import BlockedError, Policy, Subject
from paravent.connectors.sources.pdf.boxes import Area
from paravent.connectors.sources.pdf.copy import build
from paravent.connectors.sources.pdf.copy.originals import Layers, Original
from paravent.connectors.sources.pdf.copy.painting import paint
from paravent.connectors.sources.pdf.copy.words import PlacedWord, Stretch, rewritten_lines
from paravent.connectors.sources.pdf.ocr import read_page
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import Columns
from paravent.errors import InputError
from paravent.services import FileAnonymizer
from paravent.settings import Settings
from tests.connectors.sources.files import LETTER, draw, needs_tesseract, pdf, saved, scan

SIZE = (595, 330)
IDENTIFIERS = ["Odile", "Vasseur", "1951", "98 12", "Guivarch", "Quiniou", "Penhoat", "7730512648"]


def copy_of(name, content):
    patient = Subject("7730512648", "Odile", "Vasseur", date(1951, 4, 2))
    copy = FileAnonymizer(Policy.load("hds"), Settings(), patient, Columns()).open(Source(name, content))
    copy.write(output := io.BytesIO(), ".pdf")
    return output.getvalue(), copy.loader.notes


def layer_of(content):
    return " ".join(
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)).split()
    )


def picture_of(content):
    return pypdfium2.PdfDocument(content)[0].render(200 / 72).to_pil().convert("L")


def found(words, text):
    return [word for word in words if word.lower() in text.lower()]


def is_flat(picture, left, bottom, right, top):
    box = [round(edge * 200 / 72) for edge in (left, SIZE[1] - top, right, SIZE[1] - bottom)]
    return np.ptp(np.asarray(picture.crop(box))) < 12


def busy_page(canvas):
    canvas.setAuthor("Gwenaëlle Quiniou")
    draw(canvas, LETTER, y=300)
    line = canvas.beginText(50, 235)
    line.textOut("Escherichia coli 10")
    line.setRise(5)
    line.setFont("Helvetica", 7)
    line.textOut("5")
    line.setRise(0)
    line.setFont("Helvetica", 12)
    line.textOut(" UFC/mL.")
    canvas.drawText(line)
    draw(canvas, "warfarine 5 mg\nSérologie : positive\nConfiance :", y=215, leading=20)
    canvas.line(50, 219, 130, 219)
    canvas.rect(110, 190, 60, 16, fill=1)  # Someone's own redaction, over text that is still there.
    canvas.acroForm.textfield(name="nom", value="Rozenn Guivarch", x=130, y=168, width=150, height=18)
    canvas.textAnnotation("Vu avec M. Penhoat", Rect=(540, 200, 560, 220))
    code128.Code128("7730512648", barHeight=30, barWidth=1).drawOn(canvas, 40, 100)
    code = Drawing(70, 70)
    code.add(qr.QrCodeWidget("Odile Vasseur", barWidth=70, barHeight=70))
    renderPDF.draw(code, canvas, 200, 80)
    canvas.drawImage(ImageReader(Image.effect_mandelbrot((90, 90), (-2, -1, 1, 1), 30)), 300, 85, 60, 60)
    canvas.lines(
        [
            (
                420 + n + 6 * math.sin(n / 3),
                115 + 14 * math.cos(n / 3),
                421 + n + 6 * math.sin((n + 1) / 3),
                115 + 14 * math.cos((n + 1) / 3),
            )
            for n in range(90)
        ]
    )
    canvas.rotate(90)
    canvas.drawString(60, -25, "Imprimé pour Mme Vasseur")


@pytest.fixture(scope="module")
def busy():
    original = pdf(busy_page, pagesize=SIZE)
    with pytest.MonkeyPatch.context() as patch:
        copy_of("a.pdf", pdf("Toux.", pagesize=(200, 842)))  # So that the models are loaded.
        patch.setattr(tempfile, "_get_candidate_names", None)  # Any temporary file would now fail.
        return original, *copy_of("a.pdf", original)


@needs_tesseract
class TestAPrintedPage:
    def test_its_text_is_the_pseudonymised_one_and_keeps_what_the_page_means(self, busy):
        layer = layer_of(busy[1])
        assert "Mme [PERSONNE_001], née le [NAISSANCE_001], pour sa fibrillation atriale." in layer
        assert found(["10^5 UFC/mL", "[barré : warfarine 5 mg]", "positive"], layer) == [
            "10^5 UFC/mL",
            "[barré : warfarine 5 mg]",
        ]
        assert found(IDENTIFIERS, layer + busy[1].decode("latin-1")) == []

    def test_its_pixels_show_the_medicine_and_no_identifier(self, busy):
        seen = read_page(picture_of(busy[1]), 1).text
        assert found(["fibrillation atriale", "apixaban", "PERSONNE", *IDENTIFIERS], seen) == [
            "fibrillation atriale",
            "apixaban",
            "PERSONNE",
        ]

    def test_codes_pictures_signatures_and_a_name_in_the_margin_are_gone(self, busy):
        before, after = map(picture_of, busy[:2])
        assert [len(zxingcpp.read_barcodes(each)) for each in (before, after)] == [2, 0]
        places = [
            (62, 102, 140, 128),
            (210, 90, 260, 140),
            (302, 87, 358, 143),
            (425, 104, 500, 126),
            (14, 60, 28, 210),
        ]
        assert [(is_flat(before, *place), is_flat(after, *place)) for place in places] == [(False, True)] * 5
        assert found(["covered", "slanted", "comments"], " ".join(busy[2])) == [
            "covered",
            "slanted",
            "comments",
        ]

    def test_nothing_lies_under_its_picture(self, busy):
        document = pypdfium2.PdfDocument(busy[1])
        page, raw = document[0], pypdfium2.raw
        picture, *texts = page.get_objects()
        assert picture.type == raw.FPDF_PAGEOBJ_IMAGE
        assert set(map(raw.FPDFTextObj_GetTextRenderMode, texts)) == {raw.FPDF_TEXTRENDERMODE_INVISIBLE}
        assert (raw.FPDFPage_GetAnnotCount(page), document.get_metadata_value("Author")) == (0, "")
        assert page.get_size() == pytest.approx(SIZE, abs=0.5)


@needs_tesseract
@pytest.mark.parametrize("angle", [1, 90])
def test_a_scan_comes_back_upright_with_its_codes_and_signature_covered(angle):
    picture = picture_of(pdf(busy_page, pagesize=SIZE)).rotate(
        angle, Image.Resampling.BICUBIC, expand=angle > 1, fillcolor=255
    )
    copy, _ = copy_of("a.png", saved(picture, "PNG", dpi=(200, 200)))
    after = picture_of(copy)
    for text in (layer_of(copy), read_page(after, 1).text):
        assert found(["fibrillation atriale", "apixaban", *IDENTIFIERS], text) == [
            "fibrillation atriale",
            "apixaban",
        ]
    assert (zxingcpp.read_barcodes(after), is_flat(after, 430, 110, 495, 126)) == ([], True)


@needs_tesseract
def test_a_scanners_own_text_layer_is_not_trusted():
    def page(canvas):
        canvas.drawImage(ImageReader(scan()), 0, 160, 595, 162)
        line = canvas.beginText(50, 20)
        line.setTextRenderMode(3)
        line.textOut("Revu ce jour pour une toux et de la fièvre.")
        canvas.drawText(line)

    layer = layer_of(copy_of("a.pdf", pdf(page, pagesize=SIZE))[0])
    assert found(["apixaban", "toux", *IDENTIFIERS], layer) == ["apixaban"]


@needs_tesseract
def test_a_name_on_a_turned_page_is_hidden_on_the_next():
    def turned(canvas):
        canvas.rotate(90)
        canvas.drawString(20, -50, "Vue par le Dr Yann Kermarrec pour une toux.")

    copy, _ = copy_of(
        "a.pdf", pdf(turned, lambda c: c.drawString(20, 50, "Selon Kermarrec, repos."), pagesize=(200, 300))
    )
    assert layer_of(copy) == "Vue par le Dr [PERSONNE_002] pour une toux. Selon [PERSONNE_002], repos."
    assert "pour une toux" in read_page(picture_of(copy), 1).text
    assert [page.get_width() > page.get_height() for page in pypdfium2.PdfDocument(copy)] == [True, False]


@needs_tesseract
def test_a_copy_on_which_an_identifier_still_shows_is_refused(monkeypatch):
    def nothing_hidden(lines, text, edits):
        return [[Stretch([word], "x", is_hidden=False) for word in line] for line in lines]

    monkeypatch.setattr(build, "rewritten_lines", nothing_hidden)
    with pytest.raises(BlockedError, match=r"page 1 still shows an identifier \(PERSON\)") as refusal:
        copy_of(
            "a.pdf",
            pdf(lambda c: c.drawString(20, 50, "Vue par le Dr Kermarrec pour une toux."), pagesize=(300, 99)),
        )
    assert (refusal.value.code, "Kermarrec" in str(refusal.value)) == ("identifier_shows", False)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (pdf("a")[:-40], "file_damaged"),
        (pdf("a", encrypt="s"), "file_encrypted"),
        (pdf(*"a" * 301), "file_too_large"),
        (pdf(""), "file_empty"),
    ],
    ids=["truncated", "encrypted", "long", "blank"],
)
def test_a_file_that_cannot_be_copied_is_refused_with_its_code(content, code):
    with pytest.raises(InputError) as refusal:
        copy_of("a.pdf", content)
    assert refusal.value.code == code


def test_a_letter_that_ocr_gives_to_the_word_before_is_hidden_with_its_own():
    picture = Image.new("RGB", (400, 60), "white")
    for left in (20, 70, 98, 126, 180):  # A word of one letter, a name of three, and another word.
        picture.paste("black", (left, 10, left + 24, 50))
    areas = Area(20, 10, 94, 50), Area(98, 10, 150, 50), Area(180, 10, 204, 50)
    line = [
        Stretch([PlacedWord("a", area, is_scanned=True)], "[LIEU_001]", rank == 1)
        for rank, area in enumerate(areas)
    ]
    painted = paint(Original(1, 300 / 72, is_scanned=True), Layers(picture, picture), [line]).picture
    assert [painted.getpixel((x, 30)) == (0, 0, 0) for x in (30, 80, 190)] == [True, False, True]


def placed(*lines):
    return [
        [PlacedWord(word, Area(rank, row, rank + 1, row + 1)) for rank, word in enumerate(line.split())]
        for row, line in enumerate(lines)
    ]


def test_a_word_is_hidden_where_it_is_edited_and_wherever_it_cannot_be_placed():
    text = "Mme Hartmann : intervention de Hartmann\n| 75 | 75 |"
    lines = placed("75", "75", "Mme Hartmann : intervention de Hartmann", "absent")
    rewritten = rewritten_lines(lines, text, [(4, 12, "[P]"), (42, 44, "[D]")])
    assert [[(one.text, one.is_hidden) for one in line] for line in rewritten] == [
        [("", True)],
        [("", True)],
        [("Mme", False), ("[P]", True), *((word, False) for word in (":", "intervention", "de", "Hartmann"))],
        [("", True)],
    ]


def test_a_word_that_stays_keeps_its_own_signs():
    rewritten = rewritten_lines(
        placed("7,5", "75", "10^5", "105", "1/ 4"), "| 75 | 7,5 | 105 | 10^5 | 1/4", []
    )
    assert ["".join(one.text for one in line) for line in rewritten] == ["7,5", "75", "10^5", "105", "1/4"]


@given(
    st.lists(
        st.lists(st.sampled_from(["1", "11", "a", "a1", "Roy", "d'Roy", "-"]), min_size=1, max_size=4),
        min_size=1,
        max_size=6,
    ),
    st.data(),
)
def test_no_edited_word_stays_in_whatever_order_the_lines_were_drawn(rows, data):
    lines, text = placed(*map(" ".join, rows)), ""
    edits, edited = [], set()
    for word in (word for line in lines for word in line):
        if word.text != "-" and data.draw(st.booleans()):
            edits.append((len(text), len(text) + len(word.text), "[X]"))
            edited.add(word)
        text += word.text + " "
    rewritten = rewritten_lines(data.draw(st.permutations(lines)), text, edits)
    assert edited <= {word for line in rewritten for one in line if one.is_hidden for word in one.words}
