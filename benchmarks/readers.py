"""The readers, measured: python benchmarks/readers.py DATA [headers] [formats] [scans] [memory] [--errors]

DATA holds public/files/ and cases/records/.
"""

import argparse
import io
import json
import random
import re
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Callable
from datetime import date
from email.message import EmailMessage
from pathlib import Path
from typing import Any

import docx
import pypdfium2
import regex
from PIL import Image, ImageFilter
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from paravent import BlockedError, Policy, Subject
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.loader import joined
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import Columns
from paravent.connectors.sources.tables.writer import write_table
from paravent.evidence.evaluation_rates import interval
from paravent.policies.titles import any_title
from paravent.services.files.copies import FileAnonymizer, FileCopy
from paravent.settings import Settings

FONTS = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono")  # Debian's fonts-dejavu-core.
TITLE = re.compile(rf"^{any_title()}\b\.? ", re.IGNORECASE)
PEAK = """
import re, sys
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.source import Source
parts = sum(1 for _ in loader_for(Source.of(sys.argv[1])).lazy_load())
print(parts, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024)
"""


def anonymizer(subject: Subject | None = None) -> FileAnonymizer:
    return FileAnonymizer(Policy.load("hds"), Settings(), subject, Columns())


def headers(data: Path, errors: bool) -> None:
    folder, totals = data / "public/files", Counter[str]()
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        loader, wanted = loader_for(Source.of(folder / name)), expected["subject"]
        [subject] = joined(loader.lazy_load()).subjects
        found = subject.family_name, subject.given_name, str(subject.birth_date)
        text = FileCopy(anonymizer(), loader).result().text
        left = [value for value in expected["must_hide"] if value in text]
        lost = [value for value in expected["must_keep"] if value not in text]
        totals.update(files=1, subjects=found == (wanted["family"], wanted["given"], wanted["birth_date"]))
        totals.update(to_hide=len(expected["must_hide"]), left=len(left))
        totals.update(to_keep=len(expected["must_keep"]), lost=len(lost))
        if errors and (left or lost):
            print(f"  {name}: left {left}, lost {lost}")
    print("CDA, HL7 v2 and FHIR:", dict(totals))


def as_docx(text: str) -> bytes:
    document, stream = docx.Document(), io.BytesIO()
    for line in text.splitlines():
        paragraph = document.add_paragraph()
        for start in range(0, len(line), 7):  # Runs cut words, as they do in an edited document.
            paragraph.add_run(line[start : start + 7])
    document.save(stream)
    return stream.getvalue()


def as_mail(text: str) -> bytes:
    message = EmailMessage()
    message["Subject"] = "Courrier"
    message.set_content(text, cte="quoted-printable")
    return message.as_bytes()


def as_pdf(text: str, font: str = FONTS[0]) -> bytes:
    pdfmetrics.registerFont(TTFont(font, f"/usr/share/fonts/truetype/dejavu/{font}.ttf"))
    stream = io.BytesIO()
    canvas = Canvas(stream)
    lines = [piece for line in text.splitlines() for piece in textwrap.wrap(line, 85) or [""]]
    for first in range(0, len(lines), 54):
        canvas.setFont(font, 10)
        for rank, line in enumerate(lines[first : first + 54]):
            canvas.drawString(40, 790 - 14 * rank, line)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def as_scan(text: str, font: str) -> bytes:
    """200 dpi, a little askew, blurred and noisy, in JPEG."""
    chance, pages, stream = random.Random(text + font), [], io.BytesIO()
    for page in pypdfium2.PdfDocument(as_pdf(text, font)):
        picture = page.render(200 / 72, grayscale=True).to_pil().convert("L")
        picture = picture.rotate(chance.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255)
        noise = Image.frombytes("L", picture.size, chance.randbytes(picture.width * picture.height))
        pages.append(Image.blend(picture.filter(ImageFilter.GaussianBlur(0.6)), noise, 0.08))
    pages[0].save(stream, "PDF", resolution=200, quality=75, save_all=True, append_images=pages[1:])
    return stream.getvalue()


def places(value: str, text: str, slips: int) -> list[range]:
    pattern = r"\s+".join(map(regex.escape, value.split()))
    found = regex.finditer(rf"(?e)(?<![^\W_])(?:{pattern}){{e<={slips}}}(?![^\W_])", text)
    return [range(*match.span()) for match in found]


def missed(values: list[str], text: str, findings: list[Any], misread: bool) -> list[str]:
    """Hidden means found, and every letter and digit replaced at each place, apart from a title."""
    hidden = {place for f in findings if f.action != "keep" for place in range(f.start, f.end)}

    def shows(span: range) -> bool:
        title = TITLE.match(text[span.start : span.stop].replace("\n", " "))
        return any(text[p].isalnum() and p not in hidden for p in span[title.end() if title else 0 :])

    def occurrences(value: str) -> list[range]:
        tries = (places(value, text, slips) for slips in range(min(len(value) // 4, 4) * misread + 1))
        return next(filter(None, tries), [])

    return [value for value in values if not (spans := occurrences(value)) or any(map(shows, spans))]


def letters(data: Path, title: str, forms: list[tuple[str, Callable[[str], bytes]]], errors: bool) -> None:
    folder, totals = data / "cases/records", Counter[str]()
    records = json.loads((folder / "records.json").read_text())
    subjects = {
        each["id"]: Subject(**each | {"birth_date": date.fromisoformat(each["birth_date"])})
        for each in records["subjects"]
    }
    for document in records["documents"]:
        for name, save in forms:
            loader = loader_for(Source(name, save((folder / document["path"]).read_text())))
            parts = loader.load()
            loader.lazy_load = lambda parts=parts: iter(parts)  # So that Tesseract runs once.
            try:
                result = FileCopy(anonymizer(subjects[document["subject"]]), loader).result()
            except BlockedError as error:
                totals["stopped"] += 1
                print(f"  {document['path']}: {error}")
                continue
            text, flat = joined(parts).page_content, " ".join(result.text.split())
            for kind in ("direct", "quasi"):
                left = missed(document[kind], text, result.findings, misread=title == "scans")
                totals.update({kind: len(document[kind]), f"{kind} hidden": len(document[kind]) - len(left)})
                if errors and left and kind == "direct":
                    print(f"  {document['path']}: {left}")
            totals.update(
                clinical=len(document["must_keep"]), kept=sum(s in flat for s in document["must_keep"])
            )
    low, high = interval(totals["direct hidden"], totals["direct"])
    print(f"{title}: {dict(totals)}; direct hidden, 95 % interval {low:.1%} to {high:.1%}")


def formats(data: Path, errors: bool) -> None:
    for name, save in {"a.txt": str.encode, "a.docx": as_docx, "a.pdf": as_pdf, "a.eml": as_mail}.items():
        letters(data, name[2:], [(name, save)], errors)


def scans(data: Path, errors: bool) -> None:
    letters(data, "scans", [("a.pdf", lambda text, font=font: as_scan(text, font)) for font in FONTS], errors)


def memory(data: Path, errors: bool) -> None:
    """The peak of a process that only reads."""
    line = "Le traitement est poursuivi sans changement, avec un contrôle dans trois mois"
    with tempfile.TemporaryDirectory() as scratch:
        for suffix, size in [
            (".pdf", 50),
            (".pdf", 500),
            *((s, n) for s in (".csv", ".xlsx") for n in (10_000, 100_000)),
        ]:
            path = Path(scratch, f"long{suffix}")
            if suffix == ".pdf":
                path.write_bytes(as_pdf("\n".join(f"{n} {line}" for n in range(54 * size))))
            else:
                write_table(
                    path, ["ipp", "nom", "note"], ([f"p{n}", f"Nom{n}", f"{line} {n}"] for n in range(size))
                )
            done = subprocess.run(
                [sys.executable, "-c", PEAK, path], capture_output=True, text=True, check=True
            )
            print("{} in {} parts: {} MiB".format(suffix, *done.stdout.split()))


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (headers, formats, scans, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", help=", ".join(measures))
    parser.add_argument("--errors", action="store_true", help="list what was missed")
    arguments = parser.parse_args()
    for chosen in arguments.measures or measures:
        measures[chosen](arguments.data, arguments.errors)
