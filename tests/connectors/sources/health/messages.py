"""Small health documents about invented people."""

import json

ODILE = "7730512648^^^CHX^PI"
INS = "251047511512306^^^ASIP-SANTE-INS-NIR&1.2.250.1.213.1.4.8&ISO^INS"


def message(*segments, ids=ODILE, name="VASSEUR^Odile", born="19510402", event="ORU^R01", hour=9, charset=""):
    header = f"MSH|^~\\&|LAB|CHX|DPI|CHX|20240312{hour:02}3000||{event}|1|P|2.5|||||FRA|{charset}"
    return "\r".join([header, f"PID|||{ids}||{name}^^^^^L||{born}|F", *segments]) + "\r"


def order(number="D2403"):
    return f"OBR|1||{number}|IONO^Ionogramme|||20240311"


def result(label, value, status="F", kind="NM", unit="mmol/L", usual="", flag=""):
    return f"OBX|1|{kind}|{label.upper()}^{label}||{value}|{unit}|{usual}|{flag}|||{status}"


def clinical_document(text="", entries="", number="v1", header=""):
    return (
        f'<ClinicalDocument xmlns="urn:hl7-org:v3"><id root="1.2.9" extension="{number}"/>'
        '<code displayName="Lettre de sortie"/><effectiveTime value="20240312093000+0100"/>'
        '<recordTarget><patientRole><id root="1.2.3" extension="7730512648"/><patient><name>'
        '<given>Odile</given><family>VASSEUR</family></name><birthTime value="19510402"/></patient>'
        f"</patientRole></recordTarget>{header}<component><structuredBody><component><section>"
        f"<title>Suivi</title><text>{text}</text>{entries}</section></component></structuredBody></component>"
        "</ClinicalDocument>"
    )


def replacing(number):
    parent = f'<parentDocument><id root="1.2.9" extension="{number}"/></parentDocument>'
    return f'<relatedDocument typeCode="RPLC">{parent}</relatedDocument>'


def person(key="p1", number="7730512648", family="VASSEUR", given="Odile", **more):
    return {
        "resourceType": "Patient",
        "id": key,
        "identifier": [{"system": "urn:oid:1.2.3", "value": number}],
        "name": [{"family": family, "given": [given]}],
    } | more


def condition(text, key="c1", status="confirmed", subject=None, **more):
    return {
        "resourceType": "Condition",
        "id": key,
        "subject": subject or {"reference": "Patient/p1"},
        "verificationStatus": {"coding": [{"code": status}]},
        "code": {"text": text},
    } | more


def bundle(*resources):
    return json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]})


def lines(*resources):
    return "".join(json.dumps(each) + "\n" for each in resources)
