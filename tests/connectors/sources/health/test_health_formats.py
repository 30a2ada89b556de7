import json
from base64 import b64encode

import pytest

from paravent.connectors.sources.loader import SEVERAL_PATIENTS
from tests.connectors.sources.files import LETTER, cda, hl7, known_of, load, pdf

EMBEDDED = b64encode(pdf(LETTER)).decode()


def fhir_patient(key="p1", number="7730512648", family="VASSEUR"):
    return {
        "resourceType": "Patient",
        "id": key,
        "identifier": [
            {"system": "urn:oid:1.2.250.1.213.1.4.8", "value": "251047511512306"},
            {"value": number},
        ],
        "name": [
            {"use": "usual", "family": "TANGUY"},
            {"use": "official", "family": family, "given": ["Odile"]},
        ],
        "birthDate": "1951-04-02",
        "contact": [
            {"name": {"family": "Guivarch"}, "telecom": [{"system": "phone", "value": "0639981234"}]}
        ],
    }


def observation(key, value):
    return {
        "resourceType": "Observation",
        "subject": {"reference": f"Patient/{key}"},
        "code": {"coding": [{"code": "2160-0", "display": "Créatinine"}]},
        "valueQuantity": {"value": value, "unit": "µmol/L"},
    }


def bundle(*resources):
    return json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.hl7", hl7(more=f"OBX|3|ED|X^Courrier||^AP^PDF^Base64^{EMBEDDED}")),
        (
            "a.xml",
            cda(
                f'<nonXMLBody><text mediaType="application/pdf" representation="B64">'
                f"{EMBEDDED}</text></nonXMLBody>"
            ),
        ),
        (
            "a.json",
            bundle(
                fhir_patient(), {"resourceType": "Binary", "contentType": "application/pdf", "data": EMBEDDED}
            ),
        ),
    ],
    ids=["hl7", "cda", "fhir"],
)
def test_the_headers_patient_is_the_subject_of_the_embedded_pdf_too(patient, name, content):
    header, embedded = load(name, content)
    [subject] = header.subjects
    assert embedded.subjects == (subject,)
    assert (subject.id, subject.given_name, subject.birth_date) == (patient.id, "Odile", patient.birth_date)
    assert (subject.birth_name or subject.family_name) == "VASSEUR"
    assert "251047511512306^^^INS" in subject.identifiers
    assert embedded.page_content == LETTER
    assert {("FR_NIR", "251047511512306"), ("PHONE", "0639981234")} < known_of([embedded])


def test_a_subject_is_never_keyed_on_the_nir():
    [part] = load("a.hl7", hl7(number=""))
    assert part.subjects[0].id == "sans-ipp-vasseur-odile-19510402"


@pytest.mark.parametrize(
    "content",
    [hl7().encode(), f"\x0b{hl7()}\x1c\r".encode("cp1252"), hl7().replace("\r", "\r\n").encode("utf-16")],
)
def test_an_hl7_message_gives_its_results_relatives_and_staff(content):
    [part] = load("message", content)
    assert (
        "Créatinine : 88 µmol/L (normale : 45-90) N\nConclusion : Stable\nUrée & sodium normaux"
        in part.page_content
    )
    assert {
        ("PERSON", "Rozenn GUIVARCH"),
        ("PERSON", "Yann Kermarrec"),
        ("FR_RPPS", "10001234567"),
    } < known_of([part])


def test_a_cda_section_keeps_its_table_and_both_family_names_are_known():
    [part] = load("a.xml", cda(
        "<structuredBody><component><section><title>Biologie</title><text><table><tr><td>Hb</td>"
        "<td>1<content>2</content></td></tr></table></text></section></component></structuredBody>"
    ))  # fmt: skip
    assert part.page_content.endswith("Auteur : Yann Kermarrec\n\nBiologie\nHb\t12\n")
    assert {("PERSON", "Odile TANGUY"), ("PERSON", "Odile VASSEUR")} < known_of([part])


def test_batches_and_bundles_are_split_by_patient():
    batch = load("a.hl7", hl7() + hl7("7730588120", "BENALI^Karim"))
    second = fhir_patient("p2", "7730588120", "BENALI")
    split = load("a.json", bundle(fhir_patient(), second, observation("p2", 71), observation("p1", 88)))
    for parts in (batch, split):
        assert [[subject.id for subject in part.subjects] for part in parts] == [
            ["7730512648"],
            ["7730588120"],
        ]
    assert ["88 µmol/L" in part.page_content for part in split] == [True, False]


def test_what_cannot_be_split_needs_review():
    loose = {"resourceType": "Observation", "valueString": "stable"}
    [fhir] = load("a.json", bundle(fhir_patient(), fhir_patient("p2", "7730588120", "BENALI"), loose))
    [document] = load("a.xml", cda("", patients=2))
    assert fhir.needs_review == document.needs_review == SEVERAL_PATIENTS


def test_a_result_about_someone_who_is_not_in_the_bundle_does_not_go_to_its_patient():
    own, other = load("a.json", bundle(fhir_patient(), observation("p1", 88), observation("p9", 71)))
    assert ("71" in own.page_content, other.subjects, other.needs_review) == (False, (), SEVERAL_PATIENTS)


def test_fhir_in_xml_reads_as_in_json():
    xml = (
        '<Patient xmlns="http://hl7.org/fhir"><identifier><value value="42"/></identifier>'
        '<name><family value="Vasseur"/><given value="Odile"/></name></Patient>'
    )
    same = {
        "resourceType": "Patient",
        "identifier": [{"value": "42"}],
        "name": [{"family": "Vasseur", "given": ["Odile"]}],
    }
    [one], [other] = load("a.xml", xml), load("a.json", json.dumps(same))
    assert (one.page_content, one.subjects) == (other.page_content, other.subjects)
    assert one.subjects[0].id == "42"
