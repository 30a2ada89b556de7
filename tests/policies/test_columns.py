import pytest

from paravent.evidence.tables.roles import role_of
from tests.connectors.sources.files import load
from tests.detect.sentences import detector


def hidden_in_text(text):
    return {text[found.start : found.end]: found.entity for found in detector().find(text)}


@pytest.mark.parametrize(
    ("title", "value", "entity", "role"),
    [
        ("Patronyme", "quennec", "PERSON", "name"),
        ("Nom d'épouse", "quennec", "PERSON", "name"),
        ("Anesthésiste", "quennec", "PERSON", "name"),
        ("Médecin prescripteur", "quennec", "PERSON", "name"),
        ("forename", "quennec", "PERSON", "name"),
        ("id_sujet", "48213", "PATIENT_ID", "person"),
        ("stay_id", "48213", "STAY_ID", "direct"),
        ("N° d'hospitalisation", "48213", "STAY_ID", "direct"),
        ("Tél. domicile", "48213", "PHONE", "direct"),
        ("N° ADELI", "48213", "FR_ADELI", "direct"),
        ("N° de passeport", "48213", "ID_DOCUMENT", "direct"),
        ("dt_naiss", "19510402", "BIRTH_DATE", "birth"),
        ("Naissance (JJ/MM/AAAA)", "02041951", "BIRTH_DATE", "birth"),
        ("Localité", "kerfany", "LOCATION", "quasi"),
        ("Commune de résidence", "kerfany", "LOCATION", "quasi"),
    ],
)
def test_a_title_means_the_same_in_a_file_in_a_text_and_to_the_assessment(title, value, entity, role):
    table = f"rang;{title};note\nun;{value};stable\n"
    (row,) = load("a.csv", table)
    assert [found for _, _, found in row.fields] == [entity]
    assert hidden_in_text(table).get(value) == entity
    assert role_of(title) == role


@pytest.mark.parametrize(
    "table",
    [
        "Examen;NE;Référence\nNFS;4.52;1.50-7.00\n",
        "Médicament;cp;Durée\nKardégic;120;trois mois\n",
        "Antécédent;Père;Mère\nCardiaque;IDM;ACFA\n",
        "Jour;Mobile;MEL\nlundi;120 m;200 mg\n",
    ],
)
def test_a_clinical_table_in_a_text_keeps_its_values(table):
    assert not hidden_in_text(table)


def test_a_row_whose_cells_read_like_titles_does_not_end_its_table():
    assert "quennec" in hidden_in_text("nom;lien;ligne\nkaya;docteur;fax\nquennec;voisin;fixe\n")
