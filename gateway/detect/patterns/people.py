"""Names: after a title, a label or a relative, around a given name, and before a birth date or a role."""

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

_HERE = r"(?P<v>)"
_TO_NAME = rf"\.?{SPACE}{_HERE}"
_PLAIN_TITLES = phrases("mme, mmes, mlle, mlles, melle, mle, mrs, dr, drs, dre, mr, prof")
_LONG_TITLES = phrases(
    "madame, monsieur, mademoiselle, messieurs, mesdames, docteur, docteure, docteurs, doctoresse, professeur"
)
# These are also plain words, so the name needs its capital.
_OTHER_TITLES = phrases(
    "professeure, professeurs, maitre, doctor, professor, miss, sir, nurse, sieur, veuve, vve, consorts, "
    "les epoux, des epoux, aux epoux"
)
_SHORT_TITLES = phrases("m, mm, me, ms, pr, prs")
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
    Rule("PERSON", _TO_NAME, _PLAIN_TITLES, score=LABELLED, read=name_in_any_case),
    Rule("PERSON", rf"{SPACE}{_HERE}", _LONG_TITLES, score=LABELLED, read=read_after_long_title),
    Rule("PERSON", rf"{SPACE}{_HERE}", _OTHER_TITLES, score=LABELLED, read=name),
    Rule("PERSON", _TO_NAME, _SHORT_TITLES, read=read_after_short_title),
    Rule("PERSON", rf"{TO_FIELD}{_HERE}", NAME_LABELS, score=LABELLED, read=name_in_any_case),
    Rule("PERSON", rf" {{1,30}}{_HERE}(?=[A-Z])", NAME_LABELS, "cased", read=name),
    Rule("PERSON", rf" {_HERE}(?=[A-Z])", ("famille",), "cased", read=name),
    Rule("PERSON", rf"{TO_FIELD}{_HERE}", ROLE_LABELS, read=name),
    Rule("PERSON", rf"[\s:,]{{1,4}}{_HERE}", _ACTS, score=GUESSED, read=read_after_relative),
    Rule("PERSON", rf"(?:\(e\))?[., ]{{1,3}}{_HERE}(?=[A-Z])", _NAMINGS, "cased", read=read_after_relative),
    Rule("PERSON", rf" {_HERE}(?=[A-Z]{{3}})", phrases("nee, epouse, ep"), "cased", read=name),
    Rule(
        "PERSON",
        rf"[ ,(:\x1f]{{1,4}}{_HERE}(?=[A-Z])",
        _RELATIVES,
        "cased",
        GUESSED,
        read=read_after_relative,
    ),
    Rule(
        "PERSON",
        rf" {_HERE}(?=[a-z])",
        (*_RELATIVES, "epouse", "prenom"),
        "cased",
        GUESSED,
        read=read_given_after_relative,
    ),
    Rule("PERSON", rf" {_HERE}(?=[A-Z][a-z])", _CALLS, "cased", GUESSED, read=read_called),
    # A ward list: "ch 5 lecoq : à jeun", "lecoq ch 5 a vomi".
    Rule(
        "PERSON", r"\.? ?\d{1,3}[a-z]? (?P<v>[a-z][a-z-]{2,25}) ?:", _ROOMS, score=GUESSED, read=read_uncommon
    ),
    Rule("PERSON", r"\.? ?\d{1,3}\b", _ROOMS, score=GUESSED, with_cue=True, read=read_before_room),
    Rule("PERSON", rf"[\s,.]{{1,12}}{_HERE}", _CLOSINGS, read=unannounced_name),
    Rule("PERSON", "", tuple(GIVEN), score=GUESSED, with_cue=True, read=read_around_given),
    Rule(
        "PERSON",
        "",
        phrases("ne le, nee le, ne e le, ne en, nee en, ddn, dob, born, age de, agee de, interne, ide"),
        with_cue=True,
        read=read_before_cue,
    ),
    Rule(
        "PERSON",
        r"[A-Z](?<![A-Za-z0-9.'°/-].)(?:h?\.|-[A-Z]\.?)(?:-?[A-Z]\.){0,2} ?(?=[A-Z][A-Za-z'])",
        view="cased",
        score=GUESSED,
        read=read_after_initial,
    ),
    Rule(
        "PERSON",
        r"""[\s.:]{1,6}(?P<v>[A-Za-z](?:[ -]{1,3}[A-Za-z](?![A-Za-z'])){3,40})""",
        (*_PLAIN_TITLES, *_LONG_TITLES, *NAME_LABELS, "m", "patient", "patiente"),
        "cased",
    ),
    Rule(
        "PERSON",
        r"[A-Z](?<![A-Za-z0-9'].)(?:(?: [A-Z](?![A-Za-z0-9'])){4,40}|(?: [a-z](?![A-Za-z0-9'])){3,40})",
        view="cased",
        score=GUESSED,
        read=read_spaced_letters,
    ),
    # The initials of who dictated and who typed: "Réf. : JD/mb".
    Rule(
        "PERSON",
        rf"{TO_VALUE}(?P<v>[A-Z]{{2,3}}(?: ?/ ?[A-Za-z]{{2,3}}){{1,2}})\b",
        phrases("ref, refs, nos ref, reference"),
        "cased",
    ),
    Rule(
        "PERSON",
        rf"{TO_VALUE}(?P<v>[A-Z](?:[. -]{{0,2}}[A-Z]){{1,3}}\b\.?)",
        phrases("initiales, initials, paraphe"),
        "cased",
    ),
    # Words that OCR has glued: "leDrMartin".
    Rule(
        "PERSON",
        r"(?:Dr|Pr|Mme|Mlle|Mr|Docteur|Madame|Monsieur)(?P<v>[A-Z](?:[a-z]{2,30}|[A-Z]{2,30}))",
        view="cased",
    ),
    Rule(
        "PERSON",
        r" (?:le )?\d[\d/.:h a-]{7,22} par (?P<v>[a-z]{1,20}\.?[a-z]{3,20}\d{0,3})(?![^\n]{0,3}\w)",
        phrases("edite, imprime, saisi, valide, modifie, cree, signe"),
        read=read_login,
    ),
    Rule(
        "PERSON",
        r"[ :]{1,3}(?P<v>(?:[A-Z]{2,3}|[a-z]{2,3})(?: ?/ ?[A-Za-z]{2,3})?)(?= ?(?:[,.;)\n]|le \d|\Z))",
        combined(
            "fait, refait, vu, preleve, dicte, dictee, tape, tapee, frappe, relu, saisi, signe, valide", "par"
        )
        + phrases("frappe, secretaire"),
        "cased",
        read=read_initials,
    ),
    Rule("PERSON", r",(?<=[A-Za-z],) \d{1,3} ans\b", view="cased", score=GUESSED, read=read_before_age),
    Rule(
        "PERSON",
        r"(?m)^[A-Z]{2,3}/(?!ml|dl|kg|min|mm|sem)[a-z]{2,3}\b(?= ?(?:$|[-,]))",
        view="cased",
        score=GUESSED,
    ),
)
