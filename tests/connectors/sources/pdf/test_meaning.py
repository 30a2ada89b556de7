"""What a page says by font, position, stroke or box is read as a person reads it."""

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import Annotation, PDFArray, PDFName
from reportlab.platypus import Paragraph, Table

from paravent.connectors.sources.pdf.reader import PdfLoader
from paravent.connectors.sources.source import Source
from tests.connectors.sources.files import LETTER, draw, load, needs_tesseract, pdf, saved, scan, text_of

DOSES = [["Médicament", "Matin", "Midi", "Soir"], ["Ramipril", "1", "", ""], ["Miansérine", "", "", "2"]]
BARS = "| Médicament | Matin | Midi | Soir |\n| Ramipril | 1 |  |  |\n| Miansérine |  |  | 2 |\n"
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
PROSE = (
    "J'ai revu ce jour votre patiente, que je suis avec le docteur\n"
    "Kermarrec depuis le mois de mars pour une arythmie bien\n"
    "tolérée. Le traitement reste le même, et sera revu dans un\n"
    "an avec un nouveau bilan sanguin."
)


def read(page):
    return text_of("a.pdf", pdf(page))


def placed(flowable, x=50):
    def page(canvas):
        flowable.wrapOn(canvas, 480, 700)
        flowable.drawOn(canvas, x, 600)

    return page


def raw(content, font="/BaseFont/Helvetica/Encoding/WinAnsiEncoding", to_unicode=""):
    """Writes a page whose /A is Helvetica and whose /B is `font`."""
    streams = [f"<</Length {len(text)}>>stream\n{text}\nendstream" for text in (content, to_unicode)]
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<<"
        "/A<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
        f"/B<</Type/Font/Subtype/Type1{font}{'/ToUnicode 5 0 R' * bool(to_unicode)}>>>>>>>>",
        *streams,
    ]
    body = "".join(f"{number} 0 obj{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("latin-1")


def mapping(pairs):
    entries = " ".join(f"<{ord(code):02x}> <{ord(meant):04x}>" for code, meant in pairs.items())
    return f"begincmap {len(pairs)} beginbfchar {entries} endbfchar endcmap"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("E. coli 10<super>5</super> UFC/mL", "E. coli 10^5 UFC/mL"),
        ("4 x10<super>9</super>/L", "4 x10^9/L"),
        ("HbA<sub>1c</sub> le 1<super>er</super> mars", "HbA1c le 1er mars"),
        ("1<super>1</super>/<sub>2</sub> comprimé", "1 1/2 comprimé"),
        ("<super>1</super>/<sub>4</sub> de comprimé", "1/4 de comprimé"),
        ("Ramipril <strike>10</strike>5 mg", "Ramipril [barré : 10] 5 mg"),
        ("<strike>Aspirine 75 mg</strike> arrêtée", "[barré : Aspirine 75 mg] arrêtée"),
        ("Ramipril <u>10 mg</u>", "Ramipril 10 mg"),
        ("Dose <font size=7>de</font> 10<font size=14>0</font> mg", "Dose de 100 mg"),
        ("75 <font name=Symbol>µ</font>g si <font name=Symbol>≥</font> 2", "75 µg si ≥ 2"),
    ],
)
def test_a_styled_line_keeps_its_meaning(markup, expected):
    assert read(placed(Paragraph(markup, getSampleStyleSheet()["Normal"]))) == f"{expected}\n"


@pytest.mark.parametrize(
    ("font", "code", "mapped", "expected"),
    [
        ("Symbol", "m", None, "µ"),
        ("Symbol", "m", "m", "µ"),
        ("SymbolMT", "m", "\uf06d", "µ"),
        ("SymbolMT", "³", "³", "≥"),
        ("SymbolMT", "´", "×", "×"),
        ("Wingdings-Regular", "x", "\uf0fd", "☒"),
        ("BAAAAA+OpenSymbol", "a", "\uf06d", "µ"),
        ("BAAAAA+OpenSymbol", "a", "\uf0a8", "☐"),
        ("BAAAAA+OpenSymbol", "a", "m", "µ"),
        ("BAAAAA+OpenSymbol", "a", "³", "≥"),
        ("BAAAAA+OpenSymbol", "a", "±", "±"),
        ("Wingdings-Regular", "o", "o", "☐"),
    ],
)
def test_a_symbol_is_read_whatever_its_font_says_of_it(font, code, mapped, expected):
    content = f"BT 50 700 Td /A 12 Tf (75 ) Tj /B 12 Tf ({code}) Tj /A 12 Tf (g) Tj ET"
    text = text_of(
        "a.pdf",
        raw(
            content,
            f"/BaseFont/{font}/FirstChar 0/Widths[{'600 ' * 256}]",
            mapping({code: mapped}) if mapped else "",
        ),
    )
    assert text.replace("μ", "µ").replace(" ", "") == f"75{expected}g\n"


def test_a_sign_with_no_name_in_a_dose_holds_the_page():
    content = "BT 50 700 Td /A 12 Tf (Prendre 75 ) Tj /B 12 Tf (u) Tj /A 12 Tf (g le matin) Tj ET"
    [part] = load("a.pdf", raw(content, to_unicode=mapping({"u": "\ue123"})))
    assert part.needs_review.code == "garbled_text"


def test_a_symbol_that_cannot_be_drawn_is_not_lost_in_silence():
    content = "BT 50 700 Td /A 12 Tf (75 ) Tj /B 12 Tf (m) Tj /A 12 Tf (g) Tj ET"
    [part] = load("a.pdf", raw(content, f"/BaseFont/ABCDEF+SymbolMT/FirstChar 0/Widths[{'600 ' * 256}]"))
    assert "µg" in part.page_content or part.needs_review.code == "garbled_text"


def test_a_stacked_fraction_is_one_number():
    def page(canvas):
        draw(canvas, "Prendre 1", 50, 700)
        canvas.setFontSize(8)
        draw(canvas, "1\n2", 105, 706, leading=10)
        canvas.line(104, 704, 110, 704)
        canvas.setFontSize(12)
        draw(canvas, "comprimé", 115, 700)

    assert read(page) == "Prendre 1 1/2 comprimé\n"


def test_a_strike_out_annotation_strikes():
    class StrikeOut(Annotation):
        permitted = (*Annotation.permitted, "QuadPoints")

        def Dict(self):
            quad = PDFArray([49, 712, 95, 712, 49, 697, 95, 697])
            return self.AnnotationDict(
                Subtype=PDFName("StrikeOut"), Rect=(49, 697, 95, 712), QuadPoints=quad, Contents=""
            )

    def page(canvas):
        draw(canvas, "Aspirine arrêtée\nRamipril", 50, 700)
        canvas._addAnnotation(StrikeOut())

    assert read(page) == "[barré : Aspirine] arrêtée\nRamipril\n"


def test_accents_drawn_apart_go_back_on_their_letters():
    content = r"BT /A 12 Tf 50 700 Td [(Beno\210) 305 (it Fran\270) 416 (cois, No) (e) 444 (\250) -111 (l, l\264ami)] TJ ET"  # noqa: E501
    assert text_of("a.pdf", raw(content)) == "Benoît François, Noël, l´ami\n"


@pytest.mark.parametrize(
    "style",
    [
        [],
        [GRID],
        [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
        [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEBEFORE", (0, 0), (-1, -1), 1, "black")],
        [("ALIGN", (0, 0), (-1, 0), "CENTER")],
        [("ALIGN", (0, 0), (-1, 0), "CENTER"), ("ALIGN", (1, 1), (-1, -1), "RIGHT")],
        [("ALIGN", (0, 0), (-1, -1), "CENTER")],
    ],
)
@pytest.mark.parametrize("width", [None, 110])
def test_an_evening_dose_stays_under_its_heading(style, width):
    assert read(placed(Table(DOSES, width, style=style))) == BARS


def test_a_table_lined_up_with_spaces_keeps_its_columns():
    def page(canvas):
        canvas.setFont("Courier", 10)
        draw(canvas, "\n".join("".join(cell.ljust(14) for cell in row) for row in DOSES))

    assert read(page) == BARS


def test_a_table_on_a_page_on_its_side_is_still_a_table():
    def page(canvas):
        canvas.rotate(90)
        canvas.translate(0, -800)
        placed(Table(DOSES, style=[GRID]))(canvas)

    assert read(page) == BARS


def test_a_table_with_an_empty_corner_keeps_its_names_out_of_the_first_column():
    text = read(placed(Table([["", "Matin", "Midi", "Soir"], ["Miansérine", "", "", "2"]], 80)))
    assert text == "|  | Matin | Midi | Soir |\n| Miansérine |  |  | 2 |\n"


def test_merged_cells_cover_their_rows_and_columns():
    rows = [DOSES[0], ["Insuline", "10", "", ""], ["", "", "4 si besoin", ""]]
    table = Table(rows, 70, style=[GRID, ("SPAN", (0, 1), (0, 2)), ("SPAN", (2, 2), (3, 2))])
    assert read(placed(table)).splitlines()[1:] == [
        "| Insuline | 10 |  |  |",
        "| Insuline |  | 4 si besoin | (même cellule) |",
    ]


def test_a_lab_report_with_no_rule_between_its_rows_keeps_them():
    rows = [["Analyse", "Valeur", "Unité"], ["Sodium", "140", "mmol/L"], ["INR", "2,4", ""]]
    style = [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEBEFORE", (0, 0), (-1, -1), 1, "black")]
    text = read(placed(Table(rows, 90, style=[*style, ("LINEBELOW", (0, 0), (-1, 0), 1, "black")])))
    assert text.splitlines()[1:] == ["| Sodium | 140 | mmol/L |", "| INR | 2,4 |  |"]


@pytest.mark.parametrize("kind", ["checkbox", "radio", "drawn", "crossed"])
def test_a_check_box_stands_by_its_label(kind):
    def page(canvas):
        draw(canvas, "Allergie :", 50, 700)
        for x, label in ((110, "oui"), (160, "non")):
            draw(canvas, label, x + 15, 700)
            if kind == "checkbox":
                canvas.acroForm.checkbox(name=f"c{x}", x=x, y=698, size=11, checked=label == "non")
            elif kind == "radio":
                canvas.acroForm.radio(name="r", value=label, x=x, y=698, size=11, selected=label == "non")
            else:
                canvas.rect(x, 698, 11, 11)
        if kind == "drawn":
            canvas.lines([(160, 698, 171, 709), (160, 709, 171, 698)])
        elif kind == "crossed":
            draw(canvas, "X", 161.5, 699.5)

    assert read(page).split() == ["Allergie", ":", "☐", "oui", "☒", "non"]


@pytest.mark.parametrize("x", [20, 500])
@pytest.mark.parametrize("by_line", [False, True])
def test_a_side_bar_on_the_same_baselines_is_not_woven_into_the_body(x, by_line):
    staff = "Pr Abgrall\nDr Tanguy\nDr Quiniou\nSecrétariat"

    def page(canvas):
        for rank, lines in enumerate(zip(staff.splitlines(), PROSE.splitlines(), strict=True)):
            for line, left in zip(lines, (x, 130), strict=True) if by_line else ():
                draw(canvas, line, left, 790 - 15 * rank)
        if not by_line:
            draw(canvas, staff, x)
            draw(canvas, PROSE, 130)

    assert {*read(page).strip().split("\n\n")} == {staff, PROSE}


def test_two_address_blocks_stay_apart_and_the_table_under_them_stays_whole():
    sender = ["Dr Yann Kermarrec", "2 quai de Léon", "29600 Morlaix"]
    addressee = ["Mme Odile Vasseur", "4 rue des Lilas", "29200 Brest"]

    def page(canvas):
        for rank, (one, other) in enumerate(zip(sender, addressee, strict=True)):
            draw(canvas, one, 50, 790 - 15 * rank)
            draw(canvas, other, 350, 790 - 15 * rank)
        placed(Table(DOSES, 100))(canvas)

    assert read(page) == "\n\n".join(["\n".join(sender), "\n".join(addressee), BARS])


def test_a_lab_table_beside_a_side_bar_stays_whole():
    rows = [["Sodium", "140", "mmol/L"], ["Potassium", "4,1", "mmol/L"], ["Créatinine", "88", "µmol/L"]]

    def page(canvas):
        canvas.setFontSize(7)
        draw(canvas, "Pr Abgrall\nDr Tanguy\nDr Quiniou\nDr Penhoat\nSecrétariat\nAccueil", 20, 646, 8.5)
        placed(Table(rows, 90), 130)(canvas)

    assert "\n".join(map("\t".join, rows)) in read(page)


def test_drugs_stay_beside_their_instructions():
    rows = [
        ["Ramipril 5 mg", "un comprimé le matin, pendant trois mois"],
        ["Miansérine 10 mg", "deux comprimés le soir, avant le coucher"],
        ["Paracétamol 1 g", "un comprimé si douleur, trois fois par jour"],
    ]
    assert read(placed(Table(rows, 150))).splitlines() == list(map("\t".join, rows))


@needs_tesseract
def test_a_scan_under_a_long_typed_footer_is_read():
    def page(canvas):
        sheet = Image.new("L", (1654, 2339), 255)
        sheet.paste(scan(), (0, 500))
        canvas.drawImage(ImageReader(sheet), 0, 0, 595, 842)
        draw(canvas, PROSE, y=70)

    text = read(page)
    assert "06 39 98 12 34" in text
    assert text.count("Kermarrec") == 1


@needs_tesseract
@pytest.mark.parametrize("skew", [0, 0.8])
def test_a_scanned_table_keeps_its_rows_and_columns(skew):
    rows = [
        DOSES[0],
        ["Ramipril", "10 mg", "", ""],
        ["Sertraline", "", "", "25 mg"],
        ["Aspirine", "", "75 mg", ""],
    ]

    def page(canvas):
        draw(canvas, PROSE)
        placed(Table(rows, 110))(canvas)

    picture = pypdfium2.PdfDocument(pdf(page))[0].render(3, grayscale=True).to_pil().crop((0, 0, 1700, 850))
    text = text_of("a.png", saved(picture.rotate(skew, Image.BICUBIC, fillcolor=255), "PNG"))
    assert "\n".join(f"| {' | '.join(row)} |" for row in rows) in text


def test_a_scan_with_its_own_text_layer_is_not_read_twice(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    def page(canvas):
        canvas.drawImage(ImageReader(scan()), 0, 680, 595, 162)
        hidden = canvas.beginText(50, 790)
        hidden.setTextRenderMode(3)
        hidden.setLeading(15)
        hidden.textLines(LETTER)
        canvas.drawText(hidden)

    assert read(page) == LETTER


@needs_tesseract
def test_a_small_pasted_picture_is_read_and_a_logo_is_reported():
    def page(canvas):
        draw(canvas, PROSE, y=650)
        canvas.drawImage(
            ImageReader(scan("Kaliémie à 6,1 ce matin").crop((100, 90, 700, 180))), 50, 400, 216, 32
        )
        canvas.drawImage(ImageReader(Image.radial_gradient("L")), 20, 770, 50, 50)

    loader = PdfLoader(Source("a.pdf", pdf(page)))
    assert "Kaliémie à 6,1 ce matin" in loader.load()[0].page_content
    assert "logo" in loader.notes[0]


def garbled(pairs):
    lines = "".join(f"({line}) Tj T* " for line in LETTER.splitlines())
    footer = "/A 9 Tf 0 -500 Td (Ce document est couvert par le secret de la profession et de la loi) Tj"
    return raw(f"BT 50 700 Td 15 TL /B 12 Tf {lines} {footer} ET", to_unicode=mapping(pairs))


LETTERS = sorted(set(filter(str.isalpha, LETTER)))
WRONG_MAPS = {
    "shifted": {letter: chr(ord(letter) - 29) for letter in LETTERS if letter.isascii()},
    "shuffled": dict(zip(LETTERS, LETTERS[7:] + LETTERS[:7], strict=True)),
    "private": {letter: chr(0xE000 + ord(letter)) for letter in LETTERS},
    "foreign": {letter: chr(0x4E00 + ord(letter)) for letter in LETTERS},
    "accents": {"é": "Ø", "è": "Ł", "ê": "Œ"},
}


@needs_tesseract
@pytest.mark.parametrize("fault", WRONG_MAPS)
def test_a_font_that_names_the_wrong_letters_is_read_by_ocr(fault):
    [part] = load("a.pdf", garbled(WRONG_MAPS[fault]))
    assert "Mme Odile Vasseur, née le 02/04/1951" in part.page_content
    assert not part.needs_review


def test_a_garbled_page_is_held_when_ocr_cannot_run(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    [part] = load("a.pdf", garbled(WRONG_MAPS["shifted"]))
    assert part.needs_review.code == "garbled_text"


def test_the_labels_of_a_form_do_not_head_the_table_under_it():
    form = [["Nom", ": Vasseur", "Dossier", ": 12"], ["Sexe", ": F", "NIR", ": 251047511512306"]]
    assert read(placed(Table([*form, *DOSES]))) == "".join("\t".join(row) + "\n" for row in form) + BARS
