"""Compares what the readers get from a file with what an independent program shows of it.

    python benchmarks/fidelity.py [--seed N] [--keep FOLDER]

It writes 20 documents and 20 sheets, and has LibreOffice save them in each format. Numbers, units and words
are compared with `pdftotext` on LibreOffice's PDF, or with its CSV for a sheet. These read 10⁵ as 105 and
struck text as any other, so the meaning of such passages is checked apart, against what was written.
"""

import argparse
import random
import re
import subprocess
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.source import Source
from paravent.errors import InputError

DOCUMENTS = 20
DRUGS = [
    "apixaban",
    "bisoprolol",
    "furosémide",
    "zopiclone",
    "warfarine",
    "metformine",
    "ramipril",
    "lévothyroxine",
]
PROSE = [
    "L'examen clinique retrouve un œdème des membres inférieurs, sans signe d'insuffisance cardiaque droite.",
    "La surveillance biologique sera hebdomadaire jusqu'à l'équilibre, puis mensuelle.",
    "Le préavis court à compter de la réception de la lettre recommandée.",
    "Aucun effet indésirable n'a été signalé depuis la dernière consultation.",
    "La kinésithérapie est poursuivie à domicile, avec un bénéfice net sur la marche.",
]
_SPACES = {
    "office": "office", "text": "text", "table": "table", "style": "style", "draw": "drawing",
    "fo": "xsl-fo-compatible", "svg": "svg-compatible",
}  # fmt: skip
_STYLES = {
    "raised": 'style:text-position="super 58%"',
    "lowered": 'style:text-position="sub 58%"',
    "struck": 'style:text-line-through-style="solid" style:text-line-through-type="single"',
    "symbol": 'style:font-name="Symbol"',
    "dingbat": 'style:font-name="Wingdings"',
    "bold": 'fo:font-weight="bold"',
}
Passage = tuple[str, list[str]]  # Its markup, and patterns that a faithful reading matches.


def span(style: str, text: object) -> str:
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def line(text: str) -> str:
    return f"<text:p>{text}</text:p>"


def powers(draw: random.Random) -> Passage:
    power, dose = draw.randint(2, 9), draw.randint(20, 400)
    text = (
        f"Culture à 10{span('raised', power)} UFC/mL le 1{span('raised', 'er')} jour, "
        f"HbA{span('lowered', '1c')} stable, cure à {dose} mg/m{span('raised', 2)} prévue."
    )
    return line(text), [rf"10\^{power} UFC", "1er jour", "HbA1c", rf"{dose} mg/m2"]


def symbols(draw: random.Random) -> Passage:
    dose, floor, drug = draw.randint(12, 200), draw.randint(30, 90), draw.choice(DRUGS)
    micro, at_least = span("symbol", "\uf06d"), span("symbol", "\uf0b3")
    text = f"Prendre {drug} {dose} {micro}g si la clairance est {at_least} {floor} mL/min."
    return line(text), [f"{dose} [µμ]g", f"≥ {floor} mL"]


def strokes(draw: random.Random) -> Passage:
    (old, new), before, after = draw.sample(DRUGS, 2), draw.randint(10, 40), draw.randint(1, 9)
    text = f"Sortie : {span('struck', f'{old} 5 mg')} puis {new} {span('struck', before)}{after} mg."
    return line(text), [rf"\[barré : {old} 5 mg\]", rf"\[barré : {before}\] {after} mg"]


def boxes(draw: random.Random) -> Passage:
    signs = draw.sample([("\uf0fe", "[☑☒]"), ("\uf0a8", "☐")], 2)
    drug = draw.choice(DRUGS)
    text = f"Allergie à {drug} : {span('dingbat', signs[0][0])} oui {span('dingbat', signs[1][0])} non"
    return line(text), [f"{drug} : {signs[0][1]} oui {signs[1][1]} non"]


def fractions(draw: random.Random) -> Passage:
    parts = draw.choice([2, 4])
    share = f"{span('raised', 1)}/{span('lowered', parts)}"
    text = f"Donner {share} comprimé, soit {span('bold', 2)},5 mg ou ½ dose."
    return line(text), [f"Donner 1/{parts} comprimé", "2,5 mg ou ½ dose"]


def clauses(draw: random.Random) -> Passage:
    def item(text: str, inner: str = "") -> str:
        return f"<text:list-item>{line(text)}{inner}</text:list-item>"

    inner = f"<text:list>{item('Délai de préavis')}{item(draw.choice(PROSE))}</text:list>"
    markup = f'<text:list text:style-name="clauses">{item("Objet")}{item("Résiliation", inner)}</text:list>'
    return markup, [r"2\.\s?Résiliation", r"1\.\s?Délai"]


def doses(draw: random.Random) -> Passage:
    def cell(text: object, spans: str = "") -> str:
        return f"<table:table-cell {spans}>{line(str(text))}</table:table-cell>"

    rows, expected = ["".join(map(cell, ["Médicament", "Matin", "Midi", "Soir"]))], []
    *plain, tall = draw.sample(DRUGS, 4)
    for drug, column in zip(plain, draw.sample(range(3), 3), strict=True):
        values = [draw.randint(1, 9) if place == column else "" for place in range(3)]
        rows.append("".join(map(cell, [drug, *values])))
        expected.append(r" *[|\t] *".join(map(str, [drug, *values[: column + 1]])))
    rows.append(cell(tall, 'table:number-rows-spanned="2"') + cell(1) + cell("") + cell(""))
    rows.append("<table:covered-table-cell/>" + cell("") + cell("") + cell(3))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    table = f'<table:table><table:table-column table:number-columns-repeated="4"/>{body}</table:table>'
    return table + line(""), [*expected, r"(?:[|\t] *){3}3"]


def footnote(draw: random.Random) -> Passage:
    dose = draw.randint(100, 900)
    body = f"<text:note-body>{line('Selon la tolérance.')}</text:note-body>"
    note = f'<text:note text:note-class="footnote">{body}</text:note>'
    return line(f"La dose maximale est de {dose}{note} par jour."), [
        rf"de {dose}(?!\d)",
        "Selon la tolérance",
    ]


PASSAGES: list[Callable[[random.Random], Passage]] = [
    powers,
    symbols,
    strokes,
    boxes,
    fractions,
    clauses,
    doses,
    footnote,
]


def flat_file(kind: str, body: str, styles: str = "") -> str:
    spaces = " ".join(
        f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in _SPACES.items()
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {spaces} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">{styles}'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def document(draw: random.Random) -> Passage:
    passages = [passage(draw) for passage in draw.sample(PASSAGES, len(PASSAGES))]
    fonts = "".join(
        f'<style:font-face style:name="{font}" svg:font-family="{font}" style:font-charset="x-symbol"/>'
        for font in ("Symbol", "Wingdings")
    )
    spans = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {said}/></style:style>'
        for name, said in _STYLES.items()
    )
    levels = (
        '<text:list-style style:name="clauses">'
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
        '<text:list-level-style-number text:level="2" style:num-format="1" style:num-suffix="."/>'
        "</text:list-style>"
    )
    # Half of the documents have named styles, and half direct formatting.
    named, direct = draw.sample([spans, ""], 2)
    styles = (
        f"<office:font-face-decls>{fonts}</office:font-face-decls><office:styles>{named}</office:styles>"
        f'<office:automatic-styles>{direct}{levels}<style:page-layout style:name="page"/>'
        "</office:automatic-styles>"
        '<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">'
        f"<style:header>{line('Service de médecine interne')}</style:header>"
        f"<style:footer>{line('Document confidentiel')}</style:footer>"
        "</style:master-page></office:master-styles>"
    )
    body = "".join(markup + line(draw.choice(PROSE)) for markup, _ in passages)
    return flat_file("text", body, styles), [pattern for _, patterns in passages for pattern in patterns]


def sheet(draw: random.Random) -> Passage:
    def cell(value: object) -> str:
        kind = f'"float" office:value="{value}"' if isinstance(value, int | float) else '"string"'
        return f"<table:table-cell office:value-type={kind}>{line(str(value))}</table:table-cell>"

    rows, expected = [["médicament", "matin", "soir", "remarque"]], []
    for drug in draw.sample(DRUGS, 5):
        dose, power, old = draw.randint(1, 400) / 4, draw.randint(2, 9), draw.randint(10, 40)
        remark, pattern = draw.choice(
            [
                (f"seuil 10{span('raised', power)} UFC", rf"10\^{power} UFC"),
                (f"dose {span('struck', old)}{power} mg", rf"\[barré : {old}\] {power} mg"),
                (f"dose {old} {span('symbol', chr(0xF06D))}g", f"{old} [µμ]g"),
            ]
        )
        rows.append([drug, "" if len(rows) % 2 else 1, dose, remark])  # type: ignore[list-item]
        expected += pattern, f"soir : {dose:g}"
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spans = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {said}/></style:style>'
        for name, said in _STYLES.items()
    )
    styles = (
        '<office:font-face-decls><style:font-face style:name="Symbol" svg:font-family="Symbol"/>'
        f"</office:font-face-decls><office:automatic-styles>{spans}</office:automatic-styles>"
    )
    return flat_file("spreadsheet", f'<table:table table:name="Doses">{body}</table:table>', styles), expected


def convert(files: list[Path], target: str) -> None:
    folder = files[0].parent
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", target, "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True)


def tokens(text: str) -> tuple[Counter[str], Counter[str]]:
    """Returns the numbers, and the words and units, once the marks that the other reader lacks are gone."""
    text = re.sub(r"\[barré : ([^\]]*)\](?: (?=\d))?", r"\1", text)
    text = re.sub(r" ?\[note (\d+)\]", r"\1", text)
    text = unicodedata.normalize("NFKC", re.sub(r"[\^_]\(([^)]*)\)|\^", r"\1", text).replace("\uf06d", "µ"))
    return Counter(re.findall(r"\d+(?:[.,]\d+)?", text)), Counter(re.findall(r"[^\W\d_]+", text))


def compare(name: str, files: list[Path], shown: list[str], expected: list[list[str]]) -> None:
    total = Counter[str]()
    for file, reference, patterns in zip(files, shown, expected, strict=True):
        try:
            text = "\n".join(part.page_content for part in loader_for(Source.of(file)).lazy_load())
        except InputError as error:
            text = ""
            print(f"  {file.name}: {error}")
        (numbers, words), (our_numbers, our_words) = tokens(reference), tokens(text)
        wrong = [pattern for pattern in patterns if not re.search(pattern, text)]
        lost, added, missed = numbers - our_numbers, our_numbers - numbers, words - our_words
        total.update(numbers=numbers.total(), lost=lost.total(), added=added.total(), words=words.total())
        total.update(missed=missed.total(), passages=len(patterns), wrong=len(wrong))
        if lost or added or missed or wrong:
            print(f"  {file.name}: lost {[*lost, *missed]}, added {[*added]}, misread {wrong}")
    print(
        f"{name}: of {total['numbers']} numbers, {total['lost']} lost and {total['added']} added; "
        f"{1 - total['missed'] / total['words']:.2%} of {total['words']} words and units; "
        f"{total['passages'] - total['wrong']} of {total['passages']} passages keep their meaning"
    )


def run(folder: Path, seed: int) -> None:
    draw = random.Random(seed)
    for write, source, shown, formats in (
        (document, "fodt", "pdf", ["docx", "rtf", "odt", "html", "pdf"]),
        (sheet, "fods", "csv:Text - txt - csv (StarCalc):9,,76", ["xlsx", "ods", "xls"]),
    ):
        written = [write(draw) for _ in range(DOCUMENTS)]
        files = [folder / f"{source}-{rank:02}.{source}" for rank in range(DOCUMENTS)]
        for file, (markup, _) in zip(files, written, strict=True):
            file.write_text(markup, encoding="utf-8")
        for target in dict.fromkeys([shown, *formats]):
            if not files[-1].with_suffix(f".{target.partition(':')[0]}").exists():
                convert(files, target)
        references = [_shown(file) for file in files]
        for name in formats:
            converted = [file.with_suffix(f".{name}") for file in files]
            compare(name.upper(), converted, references, [patterns for _, patterns in written])


def _shown(file: Path) -> str:
    if file.suffix == ".fods":
        return file.with_suffix(".csv").read_text(encoding="utf-8")
    command = ["pdftotext", "-layout", str(file.with_suffix(".pdf")), "-"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder that keeps one seed's files for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        run(folder, arguments.seed)
