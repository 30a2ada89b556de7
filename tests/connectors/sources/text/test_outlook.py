import compressed_rtf
import pytest

from paravent.errors import InputError
from tests.connectors.sources.files import known_of, load, text_of, zipped
from tests.connectors.sources.office.written import compound, mapi, odt, rtf

SUBJECT, BODY, RTF_BODY = 0x37, 0x1000, 0x1009
FIRST, SECOND = "__attach_version1.0_#00000000", "__attach_version1.0_#00000001"
ENDLESS = (
    '<table:table><table:table-row table:number-rows-repeated="999999999">'
    "<table:table-cell><text:p>a</text:p></table:table-cell></table:table-row></table:table>"
)


def forwarded(depth, header=32):
    inner = {FIRST: mapi({}, 8, **{"__substg1.0_3701000D": forwarded(depth - 1, 24)})} if depth else {}
    return mapi({BODY: f"Niveau {depth}."}, header, **inner)


def test_a_message_gives_its_people_its_body_and_its_attachments():
    late_in_march_14 = 133549326000000000  # 23:30 in universal time.
    message = mapi(
        {
            SUBJECT: "Suivi",
            BODY: "Va bien.",
            0xC1A: "Yann Kermarrec",
            0xC1F: "yk@chu.example",
            0x39: late_in_march_14,
        },
        **{
            "__recip_version1.0_#00000000": mapi({0x3001: "Rozenn Tanguy", 0xC15: 2}, 8),
            FIRST: mapi({0x3707: "Vasseur.txt", 0x3701: "Créatinine 88.".encode()}, 8),
            SECOND: mapi({}, 8, **{"__substg1.0_3701000D": forwarded(0, 24)}),
        },
    )
    parts = load("a.msg", compound(message))
    assert parts[0].page_content.splitlines() == [
        "De : Yann Kermarrec", "De : yk@chu.example", "Cc : Rozenn Tanguy", "Date : 15/03/2024",
        "Objet : Suivi", "", "Va bien.",
    ]  # fmt: skip
    assert {(part.page_content.strip(), "attachment" in part.metadata) for part in parts[1:]} == {
        ("Créatinine 88.", True),
        ("Niveau 0.", True),
    }
    assert {("PERSON", "Yann Kermarrec"), ("PERSON", "Rozenn Tanguy")} < known_of(parts)


@pytest.mark.parametrize(
    "body",
    [
        r"{\strike 10}5 mg",
        r"\fromhtml1{\*\htmltag84 <s>}\htmlrtf{\b x\htmlrtf0 10\htmlrtf}\htmlrtf0{\*\htmltag92 </s>}5 mg",
    ],
)
def test_the_rich_body_is_preferred_to_the_plain_one(body):
    text = text_of("a.msg", compound(mapi({BODY: "105 mg", RTF_BODY: compressed_rtf.compress(rtf(body))})))
    assert text.strip() == "[barré : 10] 5 mg"


@pytest.mark.parametrize(
    ("name", "content", "code", "advice"),
    [
        ("a.msg", compound(mapi({0x1A: "IPM.Note.SMIME"})), "file_encrypted", "decrypted"),
        ("a.msg", compound(forwarded(1))[:-600], "file_damaged", "Export it again"),
        ("a.msg", compound(forwarded(6)), "file_too_large", "nested"),
        (
            "a.odt",
            odt("", files={"META-INF/manifest.xml": "<encryption-data/>"}),
            "file_encrypted",
            "password",
        ),
        ("a.odt", odt("<a>" * 300 + "</a>" * 300), "file_too_large", "nested"),
        ("a.odt", odt("", files={"styles.xml": "<!DOCTYPE a><a/>"}), "unsupported_format", "DTD"),
        ("a.odt", odt("")[:-40], "file_damaged", "truncated"),
        ("a.odt", odt(""), "file_empty", "no text"),
        ("a.odt", odt(ENDLESS), "file_too_large", "A table"),
        ("a.docx", odt(""), "wrong_extension", "content is ODT"),
        ("a.html", b"<div>" * 3000 + b"Fin", "file_too_large", "nested"),
        ("a.doc", compound({"WordDocument": b"a"}), "unsupported_format", "DOCX or PDF"),
        ("a.pptx", zipped({"[Content_Types].xml": "", "ppt/a.xml": ""}), "unsupported_format", "as PDF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_office_files_meet_the_same_refusals(name, content, code, advice):
    with pytest.raises(InputError, match=advice) as raised:
        load(name, content)
    assert raised.value.code == code
