"""PDF copies of the records, printed and scanned: python -m benchmarks.copies DATA [--keep DIR]

DATA holds cases/records/. Each copy is read back by programs that took no part in making it: `pdftotext` for
its text layer, and `pdftoppm` with Tesseract for its pixels.
"""

import argparse
import io
import json
import os
import subprocess
from collections import Counter
from datetime import date
from pathlib import Path

import regex

from benchmarks.readers import FONTS, TITLE, anonymizer, as_pdf, as_scan
from paravent import BlockedError, Subject
from paravent.connectors.sources.source import Source
from paravent.normalise import fold


def piped(command: str, content: bytes) -> bytes:
    return subprocess.run(command.split(), input=content, capture_output=True, check=True).stdout


def seen(pdf: bytes) -> str:
    pages = int(regex.search(rb"Pages: +(\d+)", piped("pdfinfo -", pdf))[1])
    pictures = (piped(f"pdftoppm -r 300 -gray -f {n} -l {n} -", pdf) for n in range(1, pages + 1))
    return "\n".join(piped("tesseract stdin stdout -l fra --psm 4", page).decode() for page in pictures)


def holds(text: str, value: str, slips: int = 0) -> bool:
    pattern = r"\s*".join(map(regex.escape, fold(value).split()))
    return bool(regex.search(rf"(?<![^\W_])(?:{pattern}){{e<={slips}}}(?![^\W_])", fold(text)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="write the copies here, to look at them")
    parser.add_argument("--only", choices=["printed", "scanned"])
    arguments = parser.parse_args()
    folder = arguments.data / "cases/records"
    records = json.loads((folder / "records.json").read_text())
    subjects = {
        each["id"]: Subject(**each | {"birth_date": date.fromisoformat(each["birth_date"])})
        for each in records["subjects"]
    }
    for form, save in {"printed": as_pdf, "scanned": as_scan}.items():
        totals, spent = Counter[str](), 0.0
        for rank, document in enumerate(records["documents"] if arguments.only in (None, form) else ()):
            original = save((folder / document["path"]).read_text(), FONTS[rank % len(FONTS)])
            copy, output = (
                anonymizer(subjects[document["subject"]]).open(Source("a.pdf", original)),
                io.BytesIO(),
            )
            start = cpu_seconds()
            try:
                copy.write(output, ".pdf")
            except BlockedError as error:
                totals["refused"] += 1
                print(f"  {document['path']}: {error}")
                continue
            spent, pdf = spent + cpu_seconds() - start, output.getvalue()
            if arguments.keep:
                (arguments.keep / f"{form}-{rank}.pdf").write_bytes(pdf)
            layer, pixels = piped("pdftotext -raw - -", pdf).decode(), seen(pdf)
            metadata = (piped("pdfinfo -", pdf) + piped("pdfinfo -meta -", pdf)).decode()
            for value in document["direct"]:
                # A surname that is also an eponym is labelled with its title, which may stay.
                bare = (
                    value
                    if holds(" ".join(document["must_keep"]), TITLE.sub("", value))
                    else TITLE.sub("", value)
                )
                shown = {"layer": holds(layer, bare), "pixels": holds(pixels, bare, len(bare) // 8)}
                shown["metadata"] = holds(metadata, bare)
                totals.update({"direct": 1} | {f"direct in {where}": is_in for where, is_in in shown.items()})
                if any(shown.values()):
                    print(f"  {document['path']}: {value!r} shows")
            before = seen(original)
            for value in document["must_keep"]:
                slips = len(value) // 8  # OCR misreads µ, ° and Roman numerals on any page.
                totals.update(clinical=1, in_layer=holds(layer, value), in_pixels=holds(pixels, value, slips))
                totals.update(in_pixels_of_original=holds(before, value, slips))
                if not holds(pixels, value, slips):
                    print(f"  {document['path']}: {value!r} is not read by OCR")
            totals["pages"] += layer.count("\f")
        if totals["pages"]:
            print(f"{form}: {dict(totals)}; {spent / totals['pages']:.1f} s of CPU a page", flush=True)


def cpu_seconds() -> float:
    return sum(os.times()[:4])


if __name__ == "__main__":
    main()
