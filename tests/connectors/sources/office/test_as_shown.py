"""Each way that a page says more than its letters, in each format, and in the copy of a Word document."""

import base64
import io
import re

import pytest

from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.office.docx_copy import copy_docx
from paravent.connectors.sources.source import Source
from tests.connectors.sources.files import needs_tesseract, saved, scan, text_of
from tests.connectors.sources.office.written import compound, docx, mapi, odt, paragraph, rtf, run

RAISED, SYMBOL = '<w:vertAlign w:val="superscript"/>', '<w:rFonts w:ascii="Symbol"/>'
WORD_STYLES = (
    f'<w:style w:styleId="Grec"><w:rPr>{SYMBOL}</w:rPr></w:style>'
    '<w:style w:styleId="Unite"><w:basedOn w:val="Grec"/></w:style>'
    '<w:style w:styleId="Arret"><w:rPr><w:dstrike/></w:rPr></w:style>'
    '<w:style w:styleId="Cure"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)
WORD_LISTS = (
    '<w:abstractNum w:abstractNumId="0">'
    '<w:lvl w:ilvl="0"><w:start w:val="3"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Cure %1"/></w:lvl>'
    '<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%2)"/></w:lvl>'
    '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)
ODT_STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text" style:parent-style-name="{parent}">'
    f"<style:text-properties {said}/></style:style>"
    for name, parent, said in [
        ("grec", "", 'style:font-name="Symbol"'),
        ("unite", "grec", ""),
        ("haut", "", 'style:text-position="33% 58%"'),
        ("arret", "", 'style:text-line-through-style="solid"'),
        ("masque", "", 'text:display="none"'),
    ]
) + (
    '<text:list-style style:name="cures"><text:list-level-style-number text:level="1" style:num-format="I" '
    'style:num-prefix="Cure " text:start-value="3"/><text:list-level-style-number text:level="2" '
    'style:num-format="a" style:num-suffix=")"/></text:list-style>'
)
CSS = (
    "<style>.grec {font: 12pt Symbol} p > .haut {vertical-align: super}"
    ".arret {text-decoration: line-through}"
    "#garde {text-decoration: none} ol ol {list-style: lower-alpha}"
    ".coche::before {content: '\\2611  '}</style>"
)
HALF = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
ENCODED = base64.b64encode("Mme Hélène Vasseur".encode()).decode()


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def field(code, data=""):
    steps = [
        f'<w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar>',
        f"<w:instrText>{code}</w:instrText>",
        '<w:fldChar w:fldCharType="end"/>',
    ]
    return "".join(f"<w:r>{step}</w:r>" for step in steps)


def word_row(*cells):
    written = (f"<w:tc><w:tcPr>{said}</w:tcPr>{paragraph(text)}</w:tc>" for text, said in cells)
    return f"<w:tr>{''.join(written)}</w:tr>"


def odt_row(*cells):
    written = (f"<table:table-cell {said}><text:p>{text}</text:p></table:table-cell>" for text, said in cells)
    return f"<table:table-row>{''.join(written)}</table:table-row>"


KINDS = {
    "75 µg": {
        "docx": [
            paragraph("75 ", run("m", '<w:rStyle w:val="Unite"/>'), "g"),
            paragraph("75 ", field(r'SYMBOL 109 \f "Symbol"'), "g"),
        ],
        "rtf": [
            r"75 {\f1 m}g",
            r"75 \f1\u-3987?\plain g",
            r'75 {\field{\*\fldinst SYMBOL 109 \\f "Symbol"}}g',
        ],
        "odt": [f"<text:p>75 {span('unite', 'm')}g</text:p>"],
        "html": ['75 <font face="Symbol">m</font>g', '75 <span class="grec"><b>m</b></span>g'],
    },
    "10^5 UFC": {
        "docx": [paragraph("10", run("5", said), " UFC") for said in (RAISED, '<w:position w:val="8"/>')],
        "rtf": [r"10{\super 5} UFC", r"10\up6 5\up0  UFC"],
        "odt": [f"<text:p>10{span('haut', 5)} UFC</text:p>"],
        "html": [
            "10<sup>5</sup> UFC",
            '<p>10<span class="haut">5</span> UFC',
            '10<span style="position:relative;top:-4.0pt">5</span> UFC',
        ],
    },
    "1 1/2 cp": {
        "docx": [
            paragraph("1", field(r"EQ \f(1;2)"), " cp"),
            paragraph(
                "1",
                "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den>"
                "</m:f></m:oMath>",
                "cp",
            ),
        ],
        "rtf": [
            r"1{\mmath{\*\moMath{\mf{\mfPr{\mctrlPr}}{\mnum{\mr\mscr0 1}}{\mden{\mr 2}}}}"
            r"{\mmathPict x}} cp"
        ],
        "odt": [f"<text:p>1<draw:frame><draw:object>{HALF}</draw:object></draw:frame> cp</text:p>"],
        "html": [f"1{HALF} cp", "1<sup>1</sup>/<sub>2</sub> cp"],
    },
    "[barré : 10] 5 mg": {
        "docx": [
            paragraph(run("10", "<w:strike/>"), run("5 mg", '<w:strike w:val="0"/>')),
            paragraph("10", run("5 mg", '<w:dstrike w:val="0"/>'), properties='<w:pStyle w:val="Arret"/>'),
        ],
        "rtf": [r"\strike 10\strike0 5 mg", r"{\striked1 10}5 mg"],
        "odt": [f"<text:p>{span('arret', 10)}5 mg</text:p>"],
        "html": ["<del>10</del>5 mg", '<b class="arret"><i>10</i></b><b class="arret" id="garde">5 mg</b>'],
    },
    "Dose 5 mg\n": {
        "docx": [paragraph("Dose ", run("10", "<w:vanish/>"), "5 mg")],
        "rtf": [r"Dose {\v 10}5 mg", r"Dose \deleted 10\deleted0 5 mg"],
        "odt": [f"<text:p>Dose {span('masque', 10)}5 mg</text:p>"],
        "html": ['Dose <span style="display:none">10</span>5 mg'],
    },
    "|  | Matin | Soir |\n| Zopiclone |  | 1 |\n| Zopiclone | arrêt | (même cellule) |": {
        "docx": [
            "<w:tbl>"
            + word_row(("", ""), ("Matin", ""), ("Soir", ""))
            + word_row(("Zopiclone", '<w:vMerge w:val="restart"/>'), ("", ""), ("1", ""))
            + word_row(("", "<w:vMerge/>"), ("arrêt", '<w:gridSpan w:val="2"/>'))
            + "</w:tbl>"
        ],
        "rtf": [
            r"\trowd\cellx900\cellx1800\cellx2700\intbl\cell Matin\cell Soir\cell\row"
            r"\trowd\clvmgf\cellx900\cellx1800\cellx2700 Zopiclone\cell\cell 1\cell\row"
            r"\trowd\clvmrg\cellx900\cellx2700\cell arrêt\cell\row\pard"
        ],
        "odt": [
            "<table:table>"
            + odt_row(("", ""), ("Matin", ""), ("Soir", ""))
            + odt_row(("Zopiclone", 'table:number-rows-spanned="2"'), ("", ""), ("1", ""))
            + odt_row(("arrêt", 'table:number-columns-spanned="2"'))
            + "</table:table>"
        ],
        "html": [
            "<table><tr><th><th>Matin<th>Soir<tr><td rowspan=2>Zopiclone<td>&nbsp;<td>1"
            "<tr><td colspan=2>arrêt</table>"
        ],
    },
    "☐ oui ☒ non": {
        "docx": [
            paragraph(
                field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/></w:checkBox>'),
                " oui ",
                '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
                f"<w:sdtContent>{run('T')}</w:sdtContent></w:sdt>",
                " non",
            )
        ],
        "rtf": [
            r"{\f2 \'a8} oui {\field{\*\fldinst FORMCHECKBOX "
            r"{\*\formfield{\ffres25\ffdefres1}}}{\fldrslt}} non"
        ],
        "odt": [
            '<office:forms><form:checkbox form:id="a" form:label="oui"/><form:checkbox form:id="b" '
            'form:label="non" form:current-state="checked"/></office:forms>'
            '<text:p><draw:control draw:control="a"/> <draw:control draw:control="b"/></text:p>'
        ],
        "html": ["<input type=checkbox>oui <label><input type=RADIO checked> non</label>"],
    },
    "Côté gauche\n": {
        "docx": [
            paragraph(
                "Côté ",
                field(
                    "FORMDROPDOWN",
                    '<w:ddList><w:result w:val="1"/><w:listEntry w:val="droit"/><w:listEntry w:val="gauche"/>'
                    "</w:ddList>",
                ),
            )
        ],
        "rtf": [
            r"Côté {\field{\*\fldinst FORMDROPDOWN {\*\formfield{\ffres1{\*\ffl droit}{\*\ffl gauche}}}}}"
        ],
        "odt": [
            '<text:p>Côté <text:drop-down><text:label text:value="droit"/>gauche</text:drop-down></text:p>'
        ],
        "html": ["Côté <select><option>droit<option selected>gauche</select>"],
    },
    "Cure III Bilan\na) Écho\nCure IV Repos": {
        "docx": [
            "".join(
                paragraph(
                    text, properties=f'<w:pStyle w:val="Cure"/><w:numPr><w:ilvl w:val="{depth}"/></w:numPr>'
                )
                for text, depth in [("Bilan", 0), ("Écho", 1), ("Repos", 0)]
            )
        ],
        "rtf": [r"{\listtext Cure III\tab}Bilan\par{\pntext a)\tab}Écho\par{\listtext Cure IV\tab}Repos"],
        "odt": [
            '<text:list text:style-name="cures"><text:list-item><text:p>Bilan</text:p><text:list>'
            "<text:list-item><text:p>Écho</text:p></text:list-item></text:list></text:list-item>"
            "<text:list-item><text:p>Repos</text:p></text:list-item></text:list>"
        ],
    },
    "III. Bilan\na. Écho\nIV. Repos": {
        "html": ["<ol type=I start=3><li>Bilan<ol><li>Écho</ol><li>Repos</ol>"]
    },
    "☑ à jeun": {"html": ['<p class="coche">à jeun'], "rtf": [r"{\listtext\f2 \'fe\tab}à jeun"]},
    "Avant\nAprès": {"html": ["<script src='a'/><p>Avant</p></body></html><p>Après"]},
    "Objet : Mme Hélène Vasseur": {
        "docx": [paragraph(f"Objet : {ENCODED}")],
        "odt": [f"<text:p>Objet : {ENCODED}</text:p>"],
        **{
            name: [f"Objet : {ENCODED}", "Objet : Mme H=C3=A9l=C3=A8ne Vasseur"]
            for name in ("rtf", "html", "txt")
        },
    },
}


def copied(content):
    copy = io.BytesIO()
    copy_docx(Source("a.docx", content), copy, lambda document: [])
    return copy.getvalue()


def files(markup_format, markup):
    """Yields the markup as a file of its format, and as each file that can carry it."""
    if markup_format == "docx":
        yield "a.docx", (content := docx(markup, styles=WORD_STYLES, numbering=WORD_LISTS))
        yield "copy.docx", copied(content)
    elif markup_format == "html":
        page = CSS + markup
        yield "a.html", page
        yield "a.eml", f"Subject: Suivi\nContent-Type: text/html; charset=utf-8\n\n{page}"
        yield "a.mht", f"Content-Type: text/html; charset=utf-8\n\n{page}"
        yield "a.msg", compound(mapi({0x1013: page.encode(), 0x3FDE: 65001}))
    elif markup_format == "odt":
        yield "a.odt", odt(markup, ODT_STYLES)
    else:
        yield f"a.{markup_format}", rtf(markup) if markup_format == "rtf" else markup


@pytest.mark.parametrize(
    ("shown", "markup_format", "markup"),
    [
        pytest.param(shown, name, markup, id=f"{shown[:12]}-{name}-{rank}")
        for shown, formats in KINDS.items()
        for name, markups in formats.items()
        for rank, markup in enumerate(markups)
    ],
)
def test_a_file_is_read_as_its_page_shows_it(shown, markup_format, markup):
    for name, content in files(markup_format, markup):
        assert shown in text_of(name, content), name


def test_a_plain_paragraph_keeps_its_tabs_and_breaks():
    stop = '<w:tabs><w:tab w:val="left" w:pos="99"/></w:tabs>'
    body = paragraph("1", "<w:r><w:tab/></w:r>", "2", "<w:r><w:br/></w:r>", "3", properties=stop)
    assert text_of("a.docx", docx(paragraph("Doses") + body)) == "Doses\n1\t2\n3\n"


def test_a_footnotes_number_is_no_power():
    body = paragraph("Dose de 10", f'<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="7"/></w:r>')
    note = f'<w:footnote w:id="7">{paragraph(" Par jour.")}</w:footnote>'
    frame = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Par jour.</text:p>"
    for name, content in {
        "a.docx": docx(body, footnotes=note),
        "a.rtf": rtf(r"Dose de 10{\super\chftn}{\footnote\chftn  Par jour.}"),
        "a.odt": odt(f"<text:p>Dose de 10{frame}</text:note-body></text:note></text:p>"),
    }.items():
        assert text_of(name, content) == "Dose de 10 [note 1]\n\n[note 1] Par jour.\n"


def test_an_inserted_page_is_in_the_text_and_in_the_copy():
    link = '<Relationship Id="c" Type="http://example.org/aFChunk" Target="/inserted.mht"/>'
    inserted = {
        "word/_rels/document.xml.rels": f"<Relationships>{link}</Relationships>",
        "inserted.mht": "Content-Type: text/html\n\n<p>Seuil de 10<sup>5</sup>.</p>",
    }
    content = docx('<w:altChunk r:id="c"/>', inserted)
    assert (
        text_of("a.docx", content).strip() == text_of("a.docx", copied(content)).strip() == "Seuil de 10^5."
    )


def test_a_diagram_and_a_chart_give_their_text():
    points = "<{0}><pt idx='0'><v>{1}</v></pt></{0}>".format
    series = points("tx", "Poids") + points("cat", "mai") + points("val", 61)
    figures = {
        "word/diagrams/data1.xml": "<d><p><r><t>Chimiothérapie</t></r></p></d>",
        "word/charts/chart1.xml": f"<c><ser>{series}</ser></c>",
    }
    assert text_of("a.docx", docx("", figures)) == "Schéma : Chimiothérapie\nGraphique : Poids\nmai\t61\n"


@needs_tesseract
@pytest.mark.parametrize("name", ["a.docx", "a.odt", "a.rtf", "a.html", "a.txt"])
def test_a_pasted_scan_is_read(name):
    picture = saved(scan(), "PNG")
    content = {
        "a.docx": docx("", {"word/media/image1.png": picture}),
        "a.odt": odt("", files={"Pictures/1.png": picture}),
        "a.rtf": rtf(rf"{{\*\shppict{{\pict\pngblip {picture.hex()}}}}}"),
        "a.html": f'<img src="data:image/png;base64,{base64.b64encode(picture).decode()}">',
        "a.txt": f"Voici :\n{base64.encodebytes(picture).decode()}\nMerci",
    }[name]
    text = text_of(name, content)
    assert "apixaban" in text
    assert "iVBOR" not in text


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("a.docx", docx(paragraph(run("!", '<w:rFonts w:ascii="Webdings"/>'), " Oui")), "symbols"),
        ("a.rtf", rtf(r"Courbe {\pict\wmetafile8 0100090000030000}"), "not read"),
        ("a.html", b'Courbe <img src="courbe.png">', "links to"),
    ],
    ids=["symbol", "drawing", "link"],
)
def test_what_is_not_read_gets_a_note(name, content, note):
    loader = loader_for(Source(name, content))
    loader.load()
    assert note in " ".join(loader.notes)


@pytest.mark.parametrize(
    "text",
    [
        "Hydroxychloroquine anticonstitutionnellement",
        "ACGT" * 60,
        "/Dossiers/Cardiologie/Courriers/Sortie" * 5,
    ],
    ids=["words", "gene", "path"],
)
def test_what_only_looks_like_base64_is_kept(text):
    assert text_of("a.txt", text) == text


def test_a_declared_encoding_is_followed():
    assert text_of("a.html", '<meta charset="ISO-8859-15">M. Lebœuf'.encode("iso-8859-15")) == "M. Lebœuf\n"


def test_more_than_is_not_taken_for_a_quotation():
    text = text_of("a.eml", "Subject: Bilan\n\nFerritine :\n> 2000 ng/L\n\n> Vu.\n> 3 jours.\n> >38 °C")
    assert text.endswith("> 2000 ng/L\n\nVu.\n3 jours.\n>38 °C\n")


def test_identifiers_are_hidden_in_any_notation_and_the_notation_stays(paravent, tmp_path):
    body = paragraph(
        "Vu par M", run("me", RAISED), " Odile Vasseur", run("1", RAISED), ", née le 02/04/1951",
        run("2", RAISED), ", puis ", run("le Dr Kermarrec au 06 39 98 12 34", "<w:strike/>"), ". Bisoprolol ",
        run("10", "<w:strike/>"), "5 mg, 75 ", run("m", SYMBOL), "g, 10", run("5", RAISED), " UFC. Avis ",
        run("du Dr Penhoat", RAISED), ".",
    )  # fmt: skip
    cells = word_row(("Dr Rozenn Tanguy", ""), ("Loïc Abgrall", ""))
    content = docx(
        f"{body}<w:tbl>{cells}</w:tbl>{paragraph('Dr Yann Guivarch')}",
        footer1=paragraph("Tiphaine Marchadour"),
    )
    (tmp_path / "a.docx").write_bytes(content)
    for copy in (tmp_path / "b.txt", tmp_path / "b.docx"):
        assert paravent("anonymize", str(tmp_path / "a.docx"), "--out", str(copy))[0] == 0
        text = text_of(copy.name, copy.read_bytes())
        assert not re.search("Vasseur|02/04|Kermarrec|98 12|Penhoat|Tanguy|Abgrall|Guivarch|Marchadour", text)
        assert "Bisoprolol [barré : 10] 5 mg, 75 µg, 10^5 UFC" in text
        assert re.search(r"\]\^1, .*\^2, puis \[barré : le Dr \[", text)
        assert len(set(re.findall(r"\[PERSONNE_\w+\]", text))) == 7, text
