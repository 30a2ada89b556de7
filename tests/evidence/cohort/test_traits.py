import pytest

from paravent.evidence.cohort.traits import Trait, TraitReader, stem

READER = TraitReader()


def profile(*texts, reader=READER):
    return reader.profile(texts, [mention for text in texts for mention in reader.mentions(text, [])])


def shown(kind, *texts):
    return {trait.value for trait in profile(*texts).traits if trait.kind == kind}


@pytest.mark.parametrize(
    ("text", "age"),
    [
        ("Patiente de 72 ans, diabétique depuis 12 ans.", 72),
        ("Tabagisme depuis 30 ans chez un homme âgé de 58 ans.", 58),
        ("Opéré à l'âge de 12 ans. [PERSONNE_001] (41 ans) consulte.", 41),
        ("Accompagnée de sa fille de 9 ans, [PERSONNE_001], 36 ans.", 36),
        ("Elle a 64 ans.", 64),
        ("Appendicectomie à 15 ans.", None),
        ("Une jeune fille de 16 ans.", 16),
        ("Vit avec son fils, [PERSONNE_002], 2 ans.", None),
        ("ÂGE : 27", 27),
        ("Âge (ans) : 27", 27),
        ("Nourrisson de 14 mois.", "1-1 14m"),
        ("Résident âgé de [plus de 89 ans].", "90-130"),
        ("Homme de soixante-dix-huit ans.", 78),
        ("Quatre-vingt-un ans, autonome.", 81),
        ("Âgée de 68, 30 ans de tabagisme.", 68),
        ("Patiente de 68\u00a0ans.", 68),
        ("Stérilet valable 5 ans. Dose à maintenir deux ans.", None),
        ("[PERSONNE_001] - 9 ans", 9),
        ("Enfant de trois ans.", 3),
        ("Patient de [60-69 ans].", "60-69"),
        ("Contrôle dans 2 ans, puis tous les 5 ans.", None),
    ],
)
def test_the_age_is_the_subjects_own(text, age):
    assert shown("age", text) == (set() if age is None else {age if isinstance(age, str) else f"{age}-{age}"})


@pytest.mark.parametrize(
    ("text", "sex"),
    [
        ("Patient : [PERSONNE_001], née le [NAISSANCE_001].", {"F"}),
        ("Homme de 50 ans, vu avec Mme [PERSONNE_002].", {"M"}),
        ("M. [PERSONNE_001] va mieux.", {"M"}),
        ("Sexe : F. Opérée à l'âge de 12 ans.", {"F"}),
        ("[PERSONNE_001] a été hospitalisée hier.", {"F"}),
        ("[PERSONNE_001] a été opéré hier.", {"M"}),
        ("Hémogramme normal.", set()),
    ],
)
def test_the_sex_comes_from_agreements_then_titles(text, sex):
    assert shown("sex", text) == sex


@pytest.mark.parametrize(
    ("text", "diseases"),
    [
        ("Suivi pour MUCOVISCIDOSE.", {"mucoviscidose"}),
        ("Patient hémophile.", {"hemophilie"}),
        ("Maladie de Gaucher, chez un patient gaucher.", {"maladie de gaucher"}),
        ("Syndrome de Guillain-Barré.", {"guillain-barre"}),
        ("Syndrome de Wolfram.", {"wolfram"}),
        ("Maladie de Parkinson et syndrome de sevrage.", set()),
        ("Pas d'amylose. Myasthénie écartée.", set()),
    ],
)
def test_rare_diseases(text, diseases):
    assert shown("rare_disease", text) == diseases


def test_a_site_can_add_rare_diseases():
    reader = TraitReader([("Ectopie thyroïdienne", "95712")])
    assert profile("ectopie thyroidienne", reader=reader).traits == {Trait("rare_disease", "95712")}


def test_a_condition_that_is_denied_is_not_the_subjects():
    assert profile("Sérologie VIH négative. Pas de diabète. Asthme ancien.").conditions == {"asthme"}


@pytest.mark.parametrize(
    "pair", [("Infirmières", "infirmier"), ("pharmacienne", "pharmacien"), ("agricultrice", "agriculteur")]
)
def test_a_profession_is_one_trait_in_either_gender(pair):
    assert stem(pair[0]) == stem(pair[1]) != stem("maçon")
