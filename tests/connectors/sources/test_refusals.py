import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image

from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.office import archive
from paravent.connectors.sources.source import Source
from paravent.errors import InputError
from tests.connectors.sources.files import (
    LETTER,
    cda,
    hl7,
    load,
    mail,
    pdf,
    saved,
    unzipped,
    word,
    workbook,
    zipped,
)

ENTITY = '<!DOCTYPE a [<!ENTITY e "Vasseur">]>'
PDF, DOCX, XLSX = pdf(LETTER), saved(word()), saved(workbook(a=[["a", "b"], [1, 2]]))


def nested_mail(depth):
    return mail(inner_eml=nested_mail(depth - 1)) if depth else mail()


REFUSED = {
    "empty.txt": (lambda: b"", "empty"),
    "spaces.txt": (lambda: b" \r\n", "empty"),
    "binary.txt": (lambda: bytes(range(256)), "binary"),
    "binary.csv": (lambda: bytes(range(256)), "binary"),
    "unknown.bin": (lambda: bytes(range(256)), "no format that is read"),
    "oversized.txt": (lambda: b"a" * (21 * 2**20), "limit of 20 MiB"),
    "encrypted.pdf": (lambda: pdf(LETTER, encrypt="secret"), "encrypted"),
    "encrypted.docx": (lambda: archive.OLE_SIGNATURE + bytes(600), "encrypted"),
    "encrypted.eml": (lambda: b"Subject: a\nContent-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
    "old.doc": (lambda: archive.OLE_SIGNATURE + bytes(600), "old Office"),
    "truncated.pdf": (lambda: PDF[:-200], "truncated"),
    "truncated.docx": (lambda: DOCX[:-200], "truncated"),
    "truncated.png": (lambda: saved(Image.effect_noise((99, 99), 50), "PNG")[:-999], "truncated"),
    "truncated.rtf": (lambda: rb"{\rtf1 Mme Vasseur {\b va", "truncated"),
    "truncated.eml": (lambda: mail(a_pdf=PDF)[:-200], "truncated"),
    "truncated.xml": (lambda: cda("")[:-30], "truncated"),
    "truncated.json": (lambda: '{"resourceType": "Patient", "name": [{"family": "Vasseur', "truncated"),
    "truncated.jsonl": (lambda: '{"a": 1}\n{"nom": "Vasseur', "Line 2"),
    "text.pdf": (lambda: LETTER, "name says PDF"),
    "garbled.hl7": (lambda: LETTER, "not an HL7"),
    "text.eml": (lambda: LETTER, "no e-mail header"),
    "pdf.txt": (lambda: PDF, "content is PDF"),
    "workbook.docx": (lambda: XLSX, "content is XLSX"),
    "entity.xml": (lambda: cda("&e;").replace("?>", f"?>{ENTITY}"), "entities"),
    "entity.docx": (
        lambda: zipped(unzipped(DOCX) | {"word/document.xml": f"{ENTITY}<a>&e;</a>"}),
        "entities",
    ),
    "entity.xlsx": (lambda: zipped(unzipped(XLSX) | {"xl/sharedStrings.xml": f"{ENTITY}<a/>"}), "entities"),
    "long.pdf": (lambda: pdf(*[""] * 2001), "2,001 pages"),
    "large.png": (lambda: saved(Image.new("1", (10_000, 10_000)), "PNG"), "million pixels"),
    "deep.xml": (lambda: cda("<a>" * 300 + "</a>" * 300), "nested"),
    "deep.json": (lambda: '{"resourceType": "Patient", "a": ' + "[" * 5000 + "]" * 5000 + "}", "nested"),
    "deep.rtf": (lambda: r"{\rtf1" + "{" * 999 + "}" * 1000, "nested"),
    "deep.eml": (lambda: nested_mail(5), "nested"),
    "crowded.zip": (lambda: zipped({f"{n}.txt": "a" for n in range(201)}), "200 files"),
}


CODES = {
    "file_empty": "empty spaces",
    "unsupported_format": "binary unknown entity old",
    "file_too_large": "oversized long large deep crowded",
    "file_encrypted": "encrypted",
    "file_damaged": "truncated garbled",
    "wrong_extension": "text pdf workbook",
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_in_one_line_that_names_the_cause_and_no_value(name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause) as raised:
        load(name, content())
    assert name.partition(".")[0] in CODES[raised.value.code].split()
    assert "Vasseur" not in str(raised.value)
    assert "\n" not in str(raised.value)
    assert raised.value.__cause__ is None


def test_an_archive_that_unpacks_past_the_limit_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more"):
        load("a.docx", zipped(unzipped(DOCX) | {"word/padding.bin": bytes(2**21)}))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such file") as raised:
        loader_for(Source.of(tmp_path / "absent.txt"))
    assert raised.value.code == "file_not_found"


def test_a_scan_is_refused_without_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError) as raised:
        load("a.png", saved(Image.effect_noise((99, 99), 50), "PNG"))
    assert raised.value.code == "ocr_missing"


SAMPLES = {
    "a.xlsx": XLSX,
    "a.hl7": hl7().encode(),
    "a.xml": cda("").encode(),
    "a.eml": mail(),
    "a.csv": b"a;b\n1;2",
}


@settings(max_examples=150)
@given(st.sampled_from(sorted(SAMPLES)), st.floats(0, 1), st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, where, junk):
    place = int(where * len(SAMPLES[name]))
    try:
        assert load(name, SAMPLES[name][:place] + junk + SAMPLES[name][place + 4 :])
    except InputError as error:
        assert str(error).endswith(".")
