from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from PIL import Image, ImageFilter
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Table

from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.pdf.reader import PdfLoader
from paravent.connectors.sources.source import Source
from paravent.errors import InputError
from tests.connectors.sources.files import (
    LETTER,
    draw,
    known_of,
    load,
    needs_tesseract,
    pdf,
    saved,
    scan,
    text_of,
)


def test_each_page_is_a_part_and_a_blank_one_is_reported():
    loader = PdfLoader(Source("a.pdf", pdf(LETTER, "", "Fin.")))
    assert [(part.metadata["page"], part.page_content) for part in loader.load()] == [
        (1, LETTER),
        (3, "Fin.\n"),
    ]
    assert loader.notes == ["Page 2 is blank."]


def test_columns_are_read_in_turn_and_tables_by_row_whatever_the_drawing_order():
    left = [
        "Elle est suivie par le docteur Yann",
        "Kermarrec depuis le mois de mars",
        "pour une arythmie bien tolérée.",
    ]
    right = [
        "Le traitement reste le même ce jour",
        "et sera revu dans un an",
        "avec un nouveau bilan sanguin.",
    ]
    title = "Compte rendu de la consultation de cardiologie, adressé au médecin traitant de la patiente"

    def page(canvas):
        draw(canvas, "12\n140\n4,1", 200, 685)
        draw(canvas, "Hb\nNa\nK", 50, 685)
        for rank, (one, other) in enumerate(zip(left, right, strict=True)):
            draw(canvas, other, 320, 760 - 15 * rank)
            draw(canvas, one, 50, 760 - 15 * rank)
        draw(canvas, title, 50, 700)
        draw(canvas, title)

    lines = [line for line in text_of("a.pdf", pdf(page)).splitlines() if line]
    assert lines == [title, *left, *right, title, "Hb\t12", "Na\t140", "K\t4,1"]


def test_text_on_its_side_keeps_its_lines():
    def page(canvas):
        canvas.rotate(90)
        draw(canvas, LETTER, 50, -50)

    assert text_of("a.pdf", pdf(page)) == LETTER


def test_form_fields_annotations_and_properties_are_read():
    def page(canvas):
        draw(canvas, "Fiche")
        canvas.acroForm.textfield(name="nom", value="Guivarch")
        canvas.textAnnotation("Appeler sa fille", Rect=(0, 0, 9, 9))
        canvas.setAuthor("Yann Kermarrec")
        canvas.setTitle("CR_Tanguy")

    [part] = load("a.pdf", pdf(page))
    assert {"nom : Guivarch", "Annotation : Appeler sa fille", "Titre : CR Tanguy"} < {
        *part.page_content.splitlines()
    }
    assert known_of([part]) == {("PERSON", "Guivarch"), ("PERSON", "Yann Kermarrec")}


@needs_tesseract
@pytest.mark.parametrize("angle", [0, 90, 180])
def test_a_scan_is_read_whichever_way_up(angle):
    [part] = load("a.png", saved(scan().rotate(angle, expand=True), "PNG"))
    assert "Mme Odile Vasseur, née le 02/04/1951" in part.page_content
    assert not part.needs_review


@needs_tesseract
def test_a_scan_pasted_on_a_typed_page_is_read_too():
    def page(canvas):
        draw(canvas, "Document reçu par courrier")
        canvas.drawImage(ImageReader(scan()), 20, 300, 550, 150)

    text = text_of("a.pdf", pdf(page))
    assert text.count("Document reçu") == 1
    assert "06 39 98 12 34" in text


@needs_tesseract
def test_a_blurred_page_needs_review():
    _, second = load("a.pdf", pdf(LETTER, scan().filter(ImageFilter.GaussianBlur(4))))
    assert second.needs_review.startswith("Page 2: ")
    assert second.needs_review.code == "poor_scan"


@needs_tesseract
def test_a_photograph_beside_text_and_a_dusty_page_are_reported_and_hold_nothing():
    def illustrated(canvas):
        draw(canvas, LETTER)
        canvas.drawImage(ImageReader(Image.radial_gradient("L")), 100, 200, 300, 300)

    dusty = Image.new("L", (900, 900), 250)
    for place in (200, 450, 610):
        dusty.paste(0, (place, 900 - place, place + 7, 907 - place))
    loader = PdfLoader(Source("a.pdf", pdf(illustrated, dusty)))
    assert [(part.page_content, part.needs_review) for part in loader.load()] == [(LETTER, None)]
    assert loader.notes == ["Page 1 has a picture that gave no text.", "Page 2 is blank."]


def test_several_threads_may_read_at_once():
    content = pdf(*[LETTER] * 5)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: text_of("a.pdf", content), range(12))) == {"\n".join([LETTER] * 5)}


def test_without_tesseract_the_page_and_the_remedy_are_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"Page 2: .*tesseract-ocr-fra"):
        load("a.pdf", pdf(LETTER, scan()))


def test_a_white_image_has_nothing_to_read():
    with pytest.raises(InputError, match="blank"):
        load("a.png", saved(Image.new("L", (600, 600), 255), "PNG"))


@needs_tesseract
def test_a_scan_gives_the_cells_that_ocr_skips_and_reports_the_ink_that_it_cannot_read():
    def page(canvas):
        draw(canvas, LETTER, y=270)
        table = Table(
            [["Médicament", "Matin", "Soir"], ["Furosémide 40 mg", "1", ""], ["Zopiclone 7,5 mg", "", "1"]]
        )
        shaded = [("BACKGROUND", (0, 0), (-1, 0), "#224488"), ("TEXTCOLOR", (0, 0), (-1, 0), "white")]
        table.setStyle([("GRID", (0, 0), (-1, -1), 0.5, "black"), *shaded])
        table.wrapOn(canvas, 0, 0)
        table.drawOn(canvas, 50, 140)
        canvas.drawImage(ImageReader(Image.effect_mandelbrot((90, 90), (-2, -1, 1, 1), 30)), 400, 30, 70, 70)

    picture = pypdfium2.PdfDocument(pdf(page, pagesize=(595, 300)))[0].render(200 / 72).to_pil()
    loader = loader_for(Source("a.png", saved(picture.rotate(0.8, Image.BICUBIC, fillcolor="white"), "PNG")))
    [part] = loader.load()
    assert all(cell in part.page_content for cell in ("Furosémide 40 mg", "Zopiclone 7,5 mg"))
    assert [note[:33] for note in loader.notes] == ["Page 1 has ink that gave no text,"]
