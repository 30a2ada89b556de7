"""Finds names: after a title, a label or a relative, around a given name, before a birth date or a role."""

from paravent.detect.names import name, name_in_any_case, unannounced_name
from paravent.detect.phrases import combined, phrases
from paravent.detect.pieces import SPACE, TO_FIELD, TO_VALUE
from paravent.detect.readers.people import (
    read_after_initial,
    read_after_long_title,
    read_after_relative,
    read_after_short_title,
    read_around_given,
    read_before_age,
    read_before_cue,
    read_before_room,
    read_called,
    read_given_after_relative,
    read_initials,
    read_login,
    read_spaced_letters,
    read_uncommon,
)
from paravent.detect.rule import GUESSED, LABELLED, Rule
from paravent.detect.vocabulary import GIVEN
from paravent.policies import titles

_HERE = r"(?P<v>)"
_TO_NAME = rf"\.?{SPACE}{_HERE}"
_PLAIN_TITLES = titles.TITLES - titles.IN_FULL - titles.PLAIN_WORDS - titles.AMBIGUOUS
_LONG_TITLES = titles.IN_FULL | {"doctoresse"}
# These announce a name as a title does. They are also plain words, so the name needs its capital.
_OTHER_TITLES = titles.PLAIN_WORDS.union(
    phrases("professeurs, nurse, sieur, veuve, vve, consorts, les epoux, des epoux, aux epoux")
)
_GLUED_TITLE = titles.any_title(title.capitalize() for title in titles.USUAL - {"m", "professeur"})
NAME_LABELS = (
    *combined(
        "nom, noms, prenom, prenoms",
        ", de naissance, d usage, usuel, marital, de famille, de "
        "jeune fille, d epouse, patronymique, utilise, complet, "
        "du patient, de la patiente, patient, de l enfant, de "
        "l assure, du medecin, du pere, de la mere, du salarie, "
        "et prenom, prenom, et prenoms, nom, et nom",
    ),
    *phrases(
        "surname, first name, last name, full name, patient "
        "name, given name, family name, maiden name, identite"
    ),
)
ROLE_LABELS = phrases(
    "patient, patiente, name, family, given, enfant, bebe, "
    "resident, residente, assure, assuree, beneficiaire, titulaire, "
    "salarie, salariee, client, cliente, souscripteur, "
    "locataire, bailleur, victime, temoin, conducteur, demandeur, "
    "medecin, medecin traitant, medecin referent, medecin "
    "responsable, medecin prescripteur, prescripteur, operateur, "
    "operateurs, chirurgien, chirurgiens, anesthesiste, anesthesistes, medecins, excuses, aide, aide "
    "operatoire, interne, internes, externe, senior, radiologue, "
    "biologiste, pathologiste, infirmier, infirmiere, ide, "
    "iade, ibode, instrumentiste, manipulateur, manipulatrice, preleveur, interprete, "
    "cadre, cadre de sante, sage femme, kine, "
    "kinesitherapeute, psychologue, dieteticienne, assistante "
    "sociale, secretaire, chef de service, chef de clinique, "
    "praticien, responsable, referent, correspondant, "
    "destinataire, expediteur, auteur, redacteur, signataire, "
    "signature, gestionnaire, expert, contact, interlocuteur, "
    "personne de confiance, personne a prevenir, tuteur, "
    "tutrice, curateur, accompagnant, aidant, presents, participants, copie, "
    "copie a, cc, ioa, iao, mt,  concerne, attending, physician, author"
)
_ACTS = (
    *combined(
        "signe, signee, signe electroniquement, valide, validee, "
        "dicte, redige, redigee, relu, saisi, tape, vu, vue, revu, "
        "revue, suivi, suivie, opere, operee, adresse, adressee, "
        "realise, realisee, preleve, prescrit, accompagne, "
        "accompagnee, represente, representee, etabli, edite, "
        "imprime, examine, examinee, recu, recue, transmis",
        "par",
    ),
    *phrases("signed by, seen by, referred by, a l attention de, au nom de, de la part de"),
)
_NAMINGS = phrases(
    "soussigne, soussignee, prenomme, prenommee, denomme, "
    "denommee, nomme, nommee, surnomme, s appelle, m appelle, "
    "se nomme, se prenomme, named, name is, nom est, prenom "
    "est, signe, ep, epouse, nee, alias, divorcee, dit, dite"
)
_RELATIVES = phrases(
    "fils, fille, filles, pere, mere, papa, maman, frere, "
    "soeur, epoux, mari, femme, conjoint, conjointe, compagnon, "
    "compagne, concubin, concubine, oncle, tante, neveu, niece, "
    "cousin, cousine, gendre, bru, filleul, filleule, parrain, marraine, ami, amie, voisin, voisine, "
    "enfant, enfants, bebe, jumeau, jumelle, aine, ainee, "
    "cadet, cadette, petit, petite, jeune, patient, patiente, "
    "collegue, infirmiere, infirmier, interne, ide, kine, cher, "
    "chere, bonjour, bonsoir, salut, merci, dear, hi, hello, "
    "daughter, wife, husband, mother, father, brother, sister"
)
_CALLS = phrases(
    "appele, appeler, rappele, rappeler, prevenu, prevenir, contacte, contacter, joindre, bipe, biper, "
    "vu avec, voir avec, vois avec, discute avec, parle a, parler a, dit a, dis a, dire a, demande a, "
    "demander a, confie a, confiee a, transmis a"
)
_ROOMS = phrases("ch, chb, chambre, lit, box")
_CLOSINGS = phrases(
    "cordialement, confraternellement, amicalement, bien a vous, bien a toi, salutations, regards, sincerely"
)
NOT_CUES = phrases(
    "nom du medicament, nom commercial, nom du produit, nom de l examen, maitre d ouvrage, maitre d oeuvre"
)

RULES = (
    Rule(
        name="person_after_title",
        entity="PERSON",
        finds="Vu par le Dr [Le Goff] ce matin.",
        spares="Le Dr prescrit un bilan.",
        cues=_PLAIN_TITLES,
        pattern=_TO_NAME,
        score=LABELLED,
        read=name_in_any_case,
    ),
    Rule(
        name="person_after_title_in_full",
        entity="PERSON",
        finds="Madame [Vasseur] sort demain.",
        spares="Le docteur examine la plaie.",
        cues=_LONG_TITLES,
        pattern=rf"{SPACE}{_HERE}",
        score=LABELLED,
        read=read_after_long_title,
    ),
    Rule(
        name="person_after_title_that_is_a_word",
        entity="PERSON",
        finds="Acte reçu par Maître [Quéméner].",
        spares="Le maître nageur est intervenu.",
        cues=_OTHER_TITLES,
        pattern=rf"{SPACE}{_HERE}",
        score=LABELLED,
        read=name,
    ),
    Rule(
        name="person_after_short_title",
        entity="PERSON",
        finds="Revoir M. [Tanguy] dans un mois.",
        spares="Périmètre de marche de 200 M. Tanguy le confirme.",
        cues=titles.AMBIGUOUS,
        pattern=_TO_NAME,
        read=read_after_short_title,
    ),
    Rule(
        name="person_in_name_field",
        entity="PERSON",
        finds="Nom de naissance : [Kowalczyk]",
        spares="Nom du médicament : Zorvex",
        cues=NAME_LABELS,
        pattern=rf"{TO_FIELD}{_HERE}",
        score=LABELLED,
        read=name_in_any_case,
    ),
    Rule(
        name="person_after_name_label",
        entity="PERSON",
        finds="Prénom [Yuna]",
        spares="Son prénom lui échappe.",
        cues=NAME_LABELS,
        pattern=rf" {{1,30}}{_HERE}(?=[A-Z])",
        view="cased",
        read=name,
    ),
    Rule(
        name="person_after_family",
        entity="PERSON",
        finds="La famille [Kermarec] est prévenue.",
        spares="La famille souhaite un entretien.",
        cues=("famille",),
        pattern=rf" {_HERE}(?=[A-Z])",
        view="cased",
        read=name,
    ),
    Rule(
        name="person_in_role_field",
        entity="PERSON",
        finds="Chirurgien : [Abgrall]",
        spares="Chirurgien : à désigner",
        cues=ROLE_LABELS,
        pattern=rf"{TO_FIELD}{_HERE}",
        read=name,
    ),
    Rule(
        name="person_after_act",
        entity="PERSON",
        finds="Compte rendu validé par [Odile Fabre].",
        spares="Patient adressé par SAMU.",
        cues=_ACTS,
        pattern=rf"[\s:,]{{1,4}}{_HERE}",
        score=GUESSED,
        read=read_after_relative,
    ),
    Rule(
        name="person_after_naming",
        entity="PERSON",
        finds="Je soussigné [Loïc Huet], certifie.",
        spares="Il présente le signe Babinski.",
        cues=_NAMINGS,
        pattern=rf"(?:\(e\))?[., ]{{1,3}}{_HERE}(?=[A-Z])",
        view="cased",
        read=read_after_relative,
    ),
    Rule(
        name="person_after_maiden_name_cue",
        entity="PERSON",
        finds="Odile Vasseur née [LEMOINE]",
        spares="Elle est née prématurée.",
        cues=phrases("nee, epouse, ep"),
        pattern=rf" {_HERE}(?=[A-Z]{{3}})",
        view="cased",
        read=name,
    ),
    Rule(
        name="person_after_relative",
        entity="PERSON",
        finds="Sa fille [Soizic] est rassurée.",
        spares="Antécédents : mère Alzheimer.",
        cues=_RELATIVES,
        pattern=rf"[ ,(:\x1f]{{1,4}}{_HERE}(?=[A-Z])",
        view="cased",
        score=GUESSED,
        read=read_after_relative,
    ),
    Rule(
        name="given_name_in_lower_case_after_relative",
        entity="PERSON",
        finds="vient avec sa fille [claire]",
        spares="bébé rose et tonique",
        cues=(*_RELATIVES, "epouse", "prenom"),
        pattern=rf" {_HERE}(?=[a-z])",
        view="cased",
        score=GUESSED,
        read=read_given_after_relative,
    ),
    Rule(
        name="person_called",
        entity="PERSON",
        finds="Prévenir [Meunier] avant midi.",
        spares="Prévenir Cardiologie avant midi.",
        cues=_CALLS,
        pattern=rf" {_HERE}(?=[A-Z][a-z])",
        view="cased",
        score=GUESSED,
        read=read_called,
    ),
    # A ward list: "ch 5 lecoq : à jeun", "lecoq ch 5 a vomi".
    Rule(
        name="person_after_room",
        entity="PERSON",
        finds="ch 5 [lecoq] : à jeun",
        spares="ch 5 fenêtre : à jeun",
        cues=_ROOMS,
        pattern=r"\.? ?\d{1,3}[a-z]? (?P<v>[a-z][a-z-]{2,25}) ?:",
        score=GUESSED,
        read=read_uncommon,
    ),
    Rule(
        name="person_before_room",
        entity="PERSON",
        finds="[lecornu] ch 6 a vomi",
        spares="foley ch 16 en place",
        cues=_ROOMS,
        with_cue=True,
        pattern=r"\.? ?\d{1,3}\b",
        score=GUESSED,
        read=read_before_room,
    ),
    Rule(
        name="person_after_closing",
        entity="PERSON",
        finds="Cordialement,\n[Anne Rouault]",
        spares="Cordialement,\nLe secrétariat",
        cues=_CLOSINGS,
        pattern=rf"[\s,.]{{1,12}}{_HERE}",
        read=unannounced_name,
    ),
    Rule(
        name="person_around_given_name",
        entity="PERSON",
        finds="Entretien avec [Hélène Gourmelon] ce jour.",
        spares="Il est porteur d'un Gilbert.",
        cues=tuple(GIVEN),
        with_cue=True,
        score=GUESSED,
        read=read_around_given,
    ),
    Rule(
        name="person_before_birth_or_role",
        entity="PERSON",
        finds="[KERVELLA Maïwenn], née le 3 mars 1961",
        spares="Patiente née le 3 mars 1961",
        cues=phrases("ne le, nee le, ne e le, ne en, nee en, ddn, dob, born, age de, agee de, interne, ide"),
        with_cue=True,
        read=read_before_cue,
    ),
    Rule(
        name="person_after_initial",
        entity="PERSON",
        finds="Relu par [A. Sahraoui].",
        spares="Ancienne hépatite B. Guérie depuis.",
        pattern=(
            r"[A-Z](?<![A-Za-z0-9.'°/-].)"  # A capital that opens a word.
            r"(?:h?\.|-[A-Z]\.?)(?:-?[A-Z]\.){0,2}"  # "A.", "Ph.", "J-P", "A.-L."
            r" ?(?=[A-Z][A-Za-z'])"
        ),
        view="cased",
        score=GUESSED,
        read=read_after_initial,
    ),
    Rule(
        name="spaced_letters_after_title",
        entity="PERSON",
        finds="Monsieur [L E F E V R E] est sorti.",
        spares="Monsieur a vu le chirurgien.",
        cues=(*_PLAIN_TITLES, *_LONG_TITLES, *NAME_LABELS, "m", "patient", "patiente"),
        pattern=r"""[\s.:]{1,6}(?P<v>[A-Za-z](?:[ -]{1,3}[A-Za-z](?![A-Za-z'])){3,40})""",
        view="cased",
    ),
    Rule(
        name="spaced_letters",
        entity="PERSON",
        finds="Dossier de [K E R B R A T]",
        spares="Grille A B C D E",
        pattern=(
            r"[A-Z](?<![A-Za-z0-9'].)(?:"
            r"(?: [A-Z](?![A-Za-z0-9'])){4,40}"  # K E R B R A T
            r"|(?: [a-z](?![A-Za-z0-9'])){3,40}"  # K e r b r a t
            r")"
        ),
        view="cased",
        score=GUESSED,
        read=read_spaced_letters,
    ),
    # The initials of who dictated and who typed: "Réf. : JD/mb".
    Rule(
        name="initials_in_reference",
        entity="PERSON",
        finds="Réf. : [PB/cl]",
        spares="Réf. : protocole/annexe",
        cues=phrases("ref, refs, nos ref, reference"),
        pattern=rf"{TO_VALUE}(?P<v>[A-Z]{{2,3}}(?: ?/ ?[A-Za-z]{{2,3}}){{1,2}})\b",
        view="cased",
    ),
    Rule(
        name="initials_after_label",
        entity="PERSON",
        finds="Initiales : [JLM]",
        spares="Les doses initiales sont maintenues.",
        cues=phrases("initiales, initials, paraphe"),
        pattern=rf"{TO_VALUE}(?P<v>[A-Z](?:[. -]{{0,2}}[A-Z]){{1,3}}\b\.?)",
        view="cased",
    ),
    # Words that OCR has glued: "leDrMartin".
    Rule(
        name="person_glued_to_title",
        entity="PERSON",
        finds="vu par leDr[Martin]",
        spares="Drainage retiré.",
        pattern=rf"{_GLUED_TITLE}(?P<v>[A-Z](?:[a-z]{{2,30}}|[A-Z]{{2,30}}))",
        view="cased",
    ),
    Rule(
        name="login_in_print_footer",
        entity="PERSON",
        finds="Édité le 12/03/2024 10:42 par [jkerbrat]",
        spares="Édité le 12/03/2024 10:42 par courrier",
        cues=phrases("edite, imprime, saisi, valide, modifie, cree, signe"),
        pattern=r" (?:le )?\d[\d/.:h a-]{7,22} par (?P<v>[a-z]{1,20}\.?[a-z]{3,20}\d{0,3})(?![^\n]{0,3}\w)",
        read=read_login,
    ),
    Rule(
        name="initials_after_act",
        entity="PERSON",
        finds="Pansement refait par [SL].",
        spares="Pansement refait par IDE.",
        cues=combined(
            "fait, refait, vu, preleve, dicte, dictee, tape, tapee, frappe, relu, saisi, signe, valide", "par"
        )
        + phrases("frappe, secretaire"),
        pattern=(
            r"[ :]{1,3}(?P<v>(?:[A-Z]{2,3}|[a-z]{2,3})(?: ?/ ?[A-Za-z]{2,3})?)"
            r"(?= ?(?:[,.;)\n]|le \d|\Z))"  # The clause ends, or a date follows.
        ),
        view="cased",
        read=read_initials,
    ),
    Rule(
        name="person_before_age",
        entity="PERSON",
        finds="[NGUYEN Thi Lan], 43 ans, consulte.",
        spares="Patiente, 43 ans, consulte.",
        pattern=r",(?<=[A-Za-z],) \d{1,3} ans\b",
        view="cased",
        score=GUESSED,
        read=read_before_age,
    ),
    Rule(
        name="signature_on_its_own_line",
        entity="PERSON",
        finds="Bonne réception.\n[P. Calme]",
        spares="Plan\nB. Résultats",
        pattern=r"(?m)^[GHJ-UWYZ]\.(?:-?[A-Z]\.)? [A-Z][A-Za-z-]{2,25}(?= ?\s{0,4}\Z)",
        view="cased",
        score=GUESSED,
    ),
    Rule(
        name="initials_on_their_own_line",
        entity="PERSON",
        finds="[JD/mb]\nCher confrère,",
        spares="UI/ml\nValeurs usuelles",
        pattern=r"(?m)^[A-Z]{2,3}/(?!ml|dl|kg|min|mm|sem)[a-z]{2,3}\b(?= ?(?:$|[-,]))",
        view="cased",
        score=GUESSED,
    ),
)
