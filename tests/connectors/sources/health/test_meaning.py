from base64 import b64encode
from datetime import date

import pytest

from paravent.connectors.sources.health.fhir import FhirLoader
from paravent.connectors.sources.loader import SEVERAL_PATIENTS
from paravent.errors import InputError
from tests.connectors.sources.files import LETTER, cda, load, pdf, text_of
from tests.connectors.sources.health.messages import (
    INS,
    bundle,
    clinical_document,
    condition,
    lines,
    message,
    order,
    person,
    result,
)

ENCODED = b64encode(pdf(LETTER)).decode()


@pytest.mark.parametrize(
    ("segment", "line"),
    [
        (
            result("Ferritine", ">1500", kind="ST", unit="µg/L", usual="<200", flag="HH"),
            "Ferritine : >1500 µg/L (normale : <200) HH",
        ),
        (
            result("Culot", "P^positif", kind="CWE", unit="", usual="négatif", flag="A"),
            "Culot : positif (normale : négatif) A",
        ),
        (result("Avis", "Plaquettes 90 x10^9/L", kind="FT", unit=""), "Avis : Plaquettes 90 x10^9/L"),
        (result("Plaquettes", "90", unit="10^9/L"), "Plaquettes : 90 10^9/L"),
        (result("Plaquettes", "90", unit="10\\S\\9/L^giga par litre"), "Plaquettes : 90 10^9/L"),
        ("NTE|||Dose de 75 mg/m^2, germes 10^5", "Commentaire : Dose de 75 mg/m^2, germes 10^5"),
        ("NTE|||Stable.\\X000d\\Revoir l'\\X00E9\\t\\XC3A9\\.", "Commentaire : Stable.\nRevoir l'été."),
        (result("Sodium", "131", "P"), "Sodium : 131 mmol/L (provisoire)"),
        (result("Sodium", "", "X"), "Sodium : (non réalisé)"),
        ("ORC|DC|12", "Statut : arrêté"),
        ("RXA|0|1|||V^Vaccin" + "|" * 15 + "RE", "Statut : refusé"),
    ],
)
def test_hl7_says_what_its_sender_meant(segment, line):
    assert f"\n{line}\n" in text_of("a.hl7", message(segment))


@pytest.mark.parametrize("encoding", ["iso8859_15", "utf-8"])
def test_hl7_is_read_in_the_character_set_that_it_declares(encoding):
    content = message("NTE|||Œdème, ½ vu".replace("½", "sœur"), name="LEBŒUF^Zoé", charset="8859/15")
    [part] = load("a.hl7", content.encode(encoding))
    assert (part.subjects[0].family_name, "Œdème, sœur" in part.page_content) == ("LEBŒUF", True)


def test_each_message_of_a_batch_has_its_own_character_set():
    first = message("NTE|||cœur", charset="8859/15").encode("iso8859_15")
    text = text_of("a.hl7", first + message("NTE|||½ comprimé", charset="8859/1").encode("latin-1"))
    assert "cœur" in text
    assert "½ comprimé" in text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.hl7", message(f"OBX|1|ED|CR^Courrier||^^^^{ENCODED}")),
        ("a.hl7", message(f"OBX|1|ED|CR^Courrier||{ENCODED}")),
        ("a.hl7", message(f"OBX|1|TX|CR^Courrier||{ENCODED}")),
        ("a.xml", cda(f"<nonXMLBody><text>{ENCODED}</text></nonXMLBody>")),
        ("a.json", bundle(person(), {"resourceType": "Binary", "data": ENCODED})),
    ],
    ids=range(5),
)
def test_base64_that_is_not_declared_is_decoded(name, content):
    header, embedded = load(name, content)
    assert (embedded.page_content, ENCODED[:20] in header.page_content) == (LETTER, False)


@pytest.mark.parametrize(
    ("narrative", "text"),
    [
        ("Germes 10<sup>4</sup>/mL, HbA<sub>1c</sub> 7 %", "Germes 10^4/mL, HbA1c 7 %"),
        (
            '<content revised="delete">40</content><content revised="insert">4</content> mg',
            "[barré : 40] 4 mg",
        ),
        ('<list><item styleCode="xStrike">Aspirine</item><item>Fer</item></list>', "[barré : Aspirine]\nFer"),
        (
            "<table><thead><tr><th/><th>Matin</th><th>Soir</th></tr></thead><tbody>"
            '<tr><td rowspan="2">Fer</td><td/><td>1</td></tr><tr><td colspan="2">2</td></tr></tbody></table>',
            "|  | Matin | Soir |\n| Fer |  | 1 |\n| Fer | 2 | (même cellule) |",
        ),
        ("<paragraph>Un\n  mot<br/>deux</paragraph>", "Un mot\ndeux"),
    ],
)
def test_cda_narrative_keeps_its_meaning(narrative, text):
    assert text_of("a.xml", clinical_document(narrative)).endswith(f"Suivi\n{text}\n")


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        (
            '<observation negationInd="true"><value displayName="Phlébite"/></observation>',
            "Phlébite (absent, écarté)",
        ),
        ('<observation negationInd="false"><value displayName="Phlébite"/></observation>', "Phlébite"),
        (
            '<substanceAdministration negationInd="true"><code displayName="Héparine"/>'
            '<entryRelationship typeCode="RSON"><observation><value displayName="Saignement"/></observation>'
            "</entryRelationship></substanceAdministration>",
            "Héparine (non réalisé, non administré)\nMotif : Saignement",
        ),
        (
            '<act><code displayName="Fer"/></act>'
            '<act><statusCode code="nullified"/><code displayName="Or"/></act>',
            "Fer",
        ),
    ],
)
def test_a_cda_entry_keeps_its_negation(entry, text):
    assert text_of("a.xml", clinical_document(entries=f"<entry>{entry}</entry>")).endswith(f"Suivi\n{text}\n")


def test_a_refuted_condition_says_so_on_its_own_line():
    text = text_of("a.json", bundle(person(), condition("Phlébite", status="refuted")))
    assert [line for line in text.split("\n") if "Phlébite" in line] == ["Phlébite : écarté, réfuté"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(
            ("a.hl7", message(order(), result("Lithium", "2.4", status), "NTE|||Lithium", result("Fer", "9")))
            for status in "WD"
        ),
        ("a.json", bundle(person(), condition("Lithium", status="entered-in-error"), condition("Fer", "c2"))),
    ],
    ids=["W", "D", "fhir"],
)
def test_what_its_sender_withdraws_is_left_out(name, content):
    text = text_of(name, content)
    assert ("Lithium" in text, "Fer" in text, "annulé" in text) == (False, True, True)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.hl7", message(order().replace("0311", "0312")), "Ionogramme"),
        ("a.xml", clinical_document("Toux."), "Lettre de sortie"),
        ("a.json", bundle(person(), condition("Toux", recordedDate="2024-03-12T23:00:00+01:00")), None),
    ],
    ids=["hl7", "cda", "fhir"],
)
def test_a_header_gives_the_documents_day_and_type(name, content, kind):
    [part] = load(name, content)
    assert (part.day, part.kind) == (date(2024, 3, 12), kind)


def test_every_patient_number_is_kept_with_its_authority_but_no_stay_or_insureds_number():
    ids = f"{INS}~88^^^CHX^VN~900077^^^LABO&1.2.5&ISO^PI~0000^^^X^PI~180017505600103^^^CPAM^SS"
    [subject] = load("a.hl7", message(order(), ids=ids))[0].subjects
    assert subject.id == "900077"
    assert subject.identifiers == ("900077^^^LABO", "900077^^^1.2.5", "251047511512306^^^INS")


def test_an_old_fhir_identifier_is_kept_and_is_not_the_id():
    identifiers = [{"use": "old", "value": "110011"}, {"value": "220022"}]
    [subject] = load("a.json", bundle(person(identifier=identifiers)))[0].subjects
    assert (subject.id, subject.identifiers) == ("220022", ("110011",))


@pytest.mark.parametrize("number", ["7730512648", "999999"])
@pytest.mark.parametrize("is_conditional", [False, True])
def test_a_reference_by_identifier_is_followed(number, is_conditional):
    subject = {"identifier": {"system": "urn:oid:1.2.3", "value": number}}
    if is_conditional:
        subject = {"reference": f"Patient?identifier=urn:oid:1.2.3%7C{number}"}
    parts = load("a.json", bundle(person(), condition("Goutte", subject=subject)))
    [part] = [each for each in parts if "Goutte" in each.page_content]
    assert (part.subjects[0].id, part.needs_review) == (
        number,
        SEVERAL_PATIENTS if number == "999999" else None,
    )


def test_a_contained_patient_may_be_referred_to_on_another_server():
    elsewhere = {"reference": "Patient/far"}
    [part] = load(
        "a.json", bundle(condition("Zona", contained=[person()]), condition("Otite", "c2", subject=elsewhere))
    )
    assert (part.subjects[0].id, part.needs_review) == ("7730512648", None)


def test_a_bulk_export_finds_its_patients_in_the_file_beside(tmp_path):
    (tmp_path / "1.Patient.ndjson").write_text(lines(person(), person("p2", "7730588120", "BENALI", "Karim")))
    others = [
        condition(text, subject={"reference": f"Patient/{key}"})
        for text, key in (("Zona", "p2"), ("Otite", "p9"))
    ]
    (tmp_path / "Condition.ndjson").write_text(lines(condition("Goutte"), *others))
    parts = FhirLoader(tmp_path / "Condition.ndjson").load()
    assert [[each.id for each in part.subjects] for part in parts] == [["7730512648"], ["7730588120"], []]
    assert ["Zona" in part.page_content for part in parts] == [False, True, False]
    assert parts[2].needs_review == SEVERAL_PATIENTS


def test_fhir_takes_no_ambiguous_birth_date_and_writes_no_missing_value():
    with pytest.raises(InputError, match="as FHIR does"):
        load("a.json", bundle(person(birthDate="4/2/1951")))
    empty = condition("Goutte", valueQuantity={"value": None, "unit": "mg"})
    assert "None" not in text_of("b.json", bundle(person(), empty))
