import pytest

from tests.connectors.sources.files import load
from tests.policies.test_columns import hidden_in_text

HEADER = "MSH|^~\\&|A|B|C|D|20240314103000||ADT^A01|1|P|2.5\nPID|1||4521^^^H^PI||KAYA^EMRE||19710405|F\n"


def segment(name, number, value):
    return name + "|" * number + value


@pytest.mark.parametrize(
    ("name", "number", "field", "value", "entity"),
    [
        ("MRG", 7, "quennec^soizic", "quennec", "PERSON"),
        ("MRG", 1, "48213^^^H", "48213", "OTHER_ID"),
        ("PD1", 4, "^quennec^soizic", "quennec", "PERSON"),
        ("OBX", 16, "^quennec^soizic", "quennec", "PERSON"),
        ("OBR", 32, "&quennec&soizic", "quennec", "PERSON"),
        ("TXA", 9, "^quennec^soizic", "quennec", "PERSON"),
        ("NK1", 32, "^^kerfany", "kerfany", "LOCATION"),
        ("GT1", 7, "^PRN^PH^^^^4821377", "4821377", "PHONE"),
        ("IN1", 49, "48213", "48213", "OTHER_ID"),
        ("PV1", 19, "48213", "48213", "STAY_ID"),
    ],
)
def test_a_field_is_an_identifier_in_a_file_and_in_a_text(name, number, field, value, entity):
    message = HEADER + segment(name, number, field)
    (document,) = load("a.hl7", message)
    assert entity in {known.entity for known in document.known if value in known.value}
    assert hidden_in_text(message).get(value) == entity


def test_a_message_pasted_on_one_line_is_still_read():
    assert {"KAYA", "4521", "20240314103000"} <= set(hidden_in_text(HEADER.replace("\n", " ")))


def test_a_result_keeps_its_value():
    message = HEADER + "OBX|1|NM|2160-0^Créatinine^LN||112|umol/L|45-84|H"
    assert hidden_in_text(message) == hidden_in_text(HEADER)


@pytest.mark.parametrize("row", ["|TXA|1 g||IV|bolus|", "SPM|2 jours|3 cycles", "|IPC|12|14||16|"])
def test_a_clinical_acronym_that_opens_a_row_is_no_segment(row):
    assert not hidden_in_text(row)
