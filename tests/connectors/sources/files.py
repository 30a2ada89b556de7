"""Invented files of each format, made as their usual programs make them."""

import io
import os
import shutil
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.source import Source

LETTER = (
    "Cher confrère,\n"
    "J'ai revu Mme Odile Vasseur, née le 02/04/1951, pour sa fibrillation atriale.\n"
    "Le traitement par apixaban est poursuivi à la même dose jusqu'à l'été.\n"
    "Sa fille est joignable au 06 39 98 12 34.\n"
)

needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract") and os.environ.get("CI") != "true",
    reason="apt install tesseract-ocr tesseract-ocr-fra",
)


def load(name, content):
    return loader_for(Source(name, content.encode() if isinstance(content, str) else content)).load()


def text_of(name, content):
    return "\n".join(part.page_content for part in load(name, content))


def known_of(parts):
    return {(item.entity, item.value) for part in parts for item in part.known}


def pdf(*pages, **options):
    """A page is its text, a picture, or a function that draws on the canvas."""
    stream = io.BytesIO()
    canvas = Canvas(stream, **options)
    for page in pages:
        if isinstance(page, str):
            draw(canvas, page)
        elif callable(page):
            page(canvas)
        else:
            canvas.drawImage(ImageReader(page), 20, 300, 550, 550 * page.height / page.width)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def draw(canvas, text, x=50, y=790, leading=15):
    for rank, line in enumerate(text.splitlines()):
        canvas.drawString(x, y - leading * rank, line)


def scan(text=LETTER):
    picture = pypdfium2.PdfDocument(pdf(text))[0].render(200 / 72, grayscale=True).to_pil()
    return picture.crop((0, 0, picture.width, 450))


def saved(thing, *arguments, **options):
    stream = io.BytesIO()
    thing.save(stream, *arguments, **options)
    return stream.getvalue()


def word(text=LETTER):
    document = docx.Document()
    for line in text.splitlines():
        document.add_paragraph(line)
    return document


def busy_word():
    """A name cut across runs, and one in every place that Word has for one."""
    document = word("Bilan de la fibrillation atriale.")
    paragraph = document.add_paragraph("Revue avec Mme Vas")
    paragraph.add_run("seur, au 06 39 ").bold = True
    run = paragraph.add_run("98 12 34, sous apixaban.")
    document.add_comment(run, "À revoir avec le Dr Kermarrec", author="Gwenaëlle Quiniou")
    document.sections[0].header.paragraphs[0].text = "Dr Tiphaine Marchadour"
    document.sections[0].footer.paragraphs[0].text = "Écrire à cardio@hopital.example"
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Créatinine", "88 µmol/L"
    document.add_paragraph("Suite.", document.styles.add_style("Lettre Abgrall", 1))
    document.core_properties.author = "Yannick Abgrall"
    document.element.body.insert(0, docx.oxml.parse_xml(
        f'<w:p {docx.oxml.ns.nsdecls("w")} xmlns:v="urn:schemas-microsoft-com:vml">'
        '<w:bookmarkStart w:id="1" w:name="Vasseur"/><w:bookmarkEnd w:id="1"/>'
        '<w:ins w:id="2" w:author="Loïc Penhoat"><w:r><w:t>Ajout validé.</w:t></w:r></w:ins>'
        '<w:del w:id="3" w:author="Loïc Penhoat"><w:r><w:delText>Vu par M. Guivarch</w:delText></w:r></w:del>'
        '<w:fldSimple w:instr="HYPERLINK mailto:guivarch@hopital.example">'
        '<w:r><w:t> Lien.</w:t></w:r></w:fldSimple>'
        '<w:r><w:pict><v:shape alt="Vasseur"><v:textbox><w:txbxContent><w:p><w:r>'
        "<w:t>Copie au Dr Rozenn Tanguy</w:t></w:r></w:p>"
        "</w:txbxContent></v:textbox></v:shape></w:pict></w:r></w:p>"
    ))  # fmt: skip
    return saved(document)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def mail(body=LETTER, **attachments):
    message = EmailMessage()
    message["From"] = "Gwenaëlle Quiniou <g.quiniou@hopital.example>"
    message["To"] = "Secrétariat cardiologie <cardio@hopital.example>"
    message["Subject"], message["Date"] = "Courrier d'été", "Tue, 12 Mar 2024 09:30:00 +0100"
    message.set_content(body)
    for name, content in attachments.items():
        filename = ".".join(name.rsplit("_", 1))
        message.add_attachment(content, "application", "octet-stream", filename=filename)
    return message.as_bytes()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def hl7(number="7730512648", name="VASSEUR^Odile", born="19510402", nir="251047511512306", more=""):
    numbers = [f"{nir}^^^INS&1.2.250.1.213.1.4.8&ISO^INS", *([f"{number}^^^CHX^PI"] if number else [])]
    return (
        "MSH|^~\\&|LAB|CHX|DPI|CHX|20240312093000||ORU^R01|1|P|2.5\r"
        f"PID|||{'~'.join(numbers)}||{name}^^^^^L||{born}|F|||"
        "4 rue des Tanneurs^^Morlaix^^29600||0639981234\r"
        "NK1|1|GUIVARCH^Rozenn|DAU^Fille\r"
        "OBR|1|||24323-8^Bilan rénal^LN||||||||||||"
        "810001234567^Kermarrec^Yann^^^DR^^^&1.2.250.1.71.4.2.1&ISO\r"
        "OBX|1|NM|2160-0^Créatinine^LN||88|µmol/L|45-90|N\r"
        f"OBX|2|FT|X^Conclusion||Stable\\.br\\Urée \\T\\ sodium normaux\r{more}"
    )


def cda(body, patients=1):
    target = (
        '<recordTarget><patientRole><id root="1.2.250.1.213.1.4.8" extension="251047511512306"/>'
        '<id root="1.2.3" extension="773051264{}"/><telecom value="tel:0639981234"/><patient><name>'
        '<family qualifier="CL">TANGUY</family><family qualifier="BR">VASSEUR</family>'
        "<given>Odile</given></name>"
        '<birthTime value="19510402"/></patient></patientRole></recordTarget>'
    )
    return (
        '<?xml version="1.0"?><ClinicalDocument xmlns="urn:hl7-org:v3"><title>Lettre de liaison</title>'
        + "".join(target.format(8 + rank) for rank in range(patients))
        + "<author><assignedAuthor><assignedPerson><name><given>Yann</given><family>Kermarrec</family></name>"
        f"</assignedPerson></assignedAuthor></author><component>{body}</component></ClinicalDocument>"
    )
