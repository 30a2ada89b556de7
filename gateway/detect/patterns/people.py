"""Names: after a title, a label or a relative, around a given name, and before a birth date or a role."""

import re

from paravent.detect.names import full_name, name, name_in_any_case
from paravent.detect.page import Page
from paravent.detect.patterns.pieces import SPACE, TO_FIELD, TO_VALUE
from paravent.detect.rule import GUESSED, LABELLED, Extent, Rule, combined, phrases
from paravent.detect.vocabulary import GIVEN, PARTICLES, TITLES, is_common, is_drug, is_everyday, is_given
from paravent.policies.eponyms import is_eponymous_name, may_be_eponym

_HERE = r"(?P<v>)"
_TO_NAME = rf"\.?{SPACE}{_HERE}"
_PLAIN_TITLES = phrases("mme, mmes, mlle, mlles, melle, mle, mrs, dr, drs, dre, mr, prof")
_LONG_TITLES = phrases(
    "madame, monsieur, mademoiselle, messieurs, mesdames, docteur, docteure, docteurs, doctoresse, professeur"
)
# These are also plain words, so the name needs its capital.
_OTHER_TITLES = phrases(
    "professeure, professeurs, maitre, doctor, professor, miss, sir, nurse, sieur, veuve, vve, consorts"
)
_SHORT_TITLES = phrases("m, mm, me, ms, pr, prs")

NAME_LABELS = (
    *combined(
        "nom, noms, prenom, prenoms",
        ", de naissance, d usage, usuel, marital, de famille, de jeune fille, d epouse, patronymique, utilise, complet, "
        "du patient, de la patiente, patient, de l enfant, de l assure, du medecin, du pere, de la mere, du salarie, "
        "et prenom, prenom, et prenoms, nom, et nom",
    ),
    *phrases(
        "surname, first name, last name, full name, patient name, given name, family name, maiden name, identite"
    ),
)
ROLE_LABELS = phrases(
    "patient, patiente, name, family, given, enfant, bebe, resident, residente, assure, assuree, beneficiaire, titulaire, "
    "salarie, salariee, client, cliente, souscripteur, locataire, bailleur, victime, temoin, conducteur, demandeur, "
    "medecin, medecin traitant, medecin referent, medecin responsable, medecin prescripteur, prescripteur, operateur, "
    "operateurs, chirurgien, anesthesiste, aide, aide operatoire, interne, internes, externe, senior, radiologue, "
    "biologiste, pathologiste, infirmier, infirmiere, ide, iade, ibode, cadre, cadre de sante, sage femme, kine, "
    "kinesitherapeute, psychologue, dieteticienne, assistante sociale, secretaire, chef de service, chef de clinique, "
    "praticien, responsable, referent, correspondant, destinataire, expediteur, auteur, redacteur, signataire, "
    "signature, gestionnaire, expert, contact, interlocuteur, personne de confiance, personne a prevenir, tuteur, "
    "tutrice, curateur, accompagnant, aidant, presents, participants, copie, copie a, cc, ioa, iao, mt,  concerne, attending, physician, author"
)
_ACTS = (
    *combined(
        "signe, signee, signe electroniquement, valide, validee, dicte, redige, redigee, relu, saisi, tape, vu, vue, revu, "
        "revue, suivi, suivie, opere, operee, adresse, adressee, realise, realisee, preleve, prescrit, accompagne, "
        "accompagnee, represente, representee, etabli, edite, imprime, examine, examinee, recu, recue, transmis",
        "par",
    ),
    *phrases("signed by, seen by, referred by, a l attention de, au nom de, de la part de"),
)
_NAMINGS = phrases(
    "soussigne, soussignee, prenomme, prenommee, denomme, denommee, nomme, nommee, surnomme, s appelle, m appelle, "
    "se nomme, se prenomme, named, name is, nom est, prenom est, signe, ep, epouse, nee, alias, divorcee, dit, dite"
)
_RELATIVES = phrases(
    "fils, fille, filles, pere, mere, papa, maman, frere, soeur, epoux, mari, femme, conjoint, conjointe, compagnon, "
    "compagne, concubin, concubine, oncle, tante, neveu, niece, cousin, cousine, gendre, ami, amie, voisin, voisine, "
    "enfant, enfants, bebe, jumeau, jumelle, aine, ainee, cadet, cadette, petit, petite, jeune, patient, patiente, "
    "collegue, infirmiere, infirmier, interne, ide, kine, cher, chere, bonjour, bonsoir, salut, merci, dear, hi, hello, "
    "daughter, wife, husband, mother, father, brother, sister"
)
_CLOSINGS = phrases(
    "cordialement, confraternellement, amicalement, bien a vous, bien a toi, salutations, regards, sincerely"
)
NOT_CUES = phrases(
    "nom du medicament, nom commercial, nom du produit, nom de l examen, maitre d ouvrage, maitre d oeuvre"
)

_CAPITALISED = r"[A-Z][A-Za-z]{1,30}+(?:['-]{1,2}[A-Za-z]{1,30}+){0,3}+"
_COMPOUND = re.compile(r"[a-z-]{1,40}")
_LEADS_TO_NAME = re.compile(
    r"(?:\A|[^a-z0-9 ]|  |\d\d |\b(?:par|de|et|avec|a|pour|selon|ide|interne|patiente?|by|and) ) ?\Z"
)
_WORDS_BEFORE = re.compile(
    rf"(?<![A-Za-z0-9'-])(?:(?:{_CAPITALISED}|de|du|le|van|da|el|ben)[ \x1f]{{1,2}}){{0,3}}{_CAPITALISED}(?=[ ,(\x1f-]{{1,12}}\Z)"
)


def _after_long_title(page: Page, start: int, end: int) -> Extent | None:
    """ "Le docteur examine" has no name in it."""
    word = _COMPOUND.match(page.folded, start)
    careless = not re.search(r"[DMP][a-z]{4,12} \Z", page.cased[max(0, start - 14) : start])
    small = word is not None and (
        is_given(word[0]) or (careless and not word[0].endswith(("e", "a", "it", "ent", "nd", "et")))
    )
    return name(page, start, end, small=small)


def _after_short_title(page: Page, start: int, end: int) -> Extent | None:
    """ "M." is also a metre and "PR" an interval, so these titles need their usual spelling."""
    lead = page.cased[max(0, start - 40) : start]
    title = re.search(
        r"(?<![A-Za-z/'-])(?<!\d )(?<!\d)(?:M|MM(?=\.)|Me|Ms|Prs?|PR|m(?=\.)|pr)\.?\s{0,30}\Z", lead
    )
    if not title or (not title[0][-1:].isspace() and not title[0].endswith(".")):
        return None
    return (
        name(page, start, end, small=title[0][:2] in ("Pr", "M.", "m."))
        if not re.search(r"(?:espace|intervalle|segment|une|sa|de) PR", lead)
        else None
    )


def _after_relative(page: Page, start: int, end: int) -> Extent | None:
    extent = name(page, start, end)
    if not extent:
        return None
    words = re.findall(r"[A-Za-z-]+", page.cased[slice(*extent)])
    if any(is_given(word.lower()) for word in words):
        return extent
    # Alone, an acronym or a disease is more likely than a name: "patient BPCO", "mère Alzheimer".
    doubtful = is_eponymous_name(words[0].lower()) or is_everyday(words[0].lower()) or words[0].isupper()
    return None if words[0].islower() or (doubtful and len(words) == 1) else extent


def _surname_before(page: Page, position: int) -> int:
    """Where the capitalised words that end at `position` start, common words aside."""
    found = _WORDS_BEFORE.search(page.cased, max(0, position - 90), position)
    start = position
    for word in reversed([*re.finditer(r"[^\s]+", found[0])] if found else []):
        folded = word[0].lower()
        particle = folded in PARTICLES and word[0][0].isupper() and start < position
        if folded in TITLES or (is_common(folded) and not particle) or word[0].islower():
            break
        start = found.start() + word.start()  # type: ignore[union-attr]
    return start


def _around_given(page: Page, start: int, end: int) -> Extent | None:
    word = _COMPOUND.match(page.folded, start)[0]  # type: ignore[index]
    if re.search(r"(?:\bsainte?|\bste?)[ -]\Z|[a-z][-@.]\Z", page.before(start, 8)):
        return None
    if is_drug(word) and not full_name(page, start, end):
        return None
    if page.cased[start].islower():
        extent = None if is_everyday(word) or len(word) < 4 else name(page, start, end, small=True)
        return None if not extent or may_be_eponym(page.folded, *extent) else extent
    first = _surname_before(page, start)
    surname = page.cased[first:start].strip()
    # At the head of a sentence any word has a capital, so only a line of fields says it is a surname.
    fields = re.match(r" ?(?:[|,(\n-]|\d|nee? |\Z)", page.folded[end : end + 5]) and not is_everyday(
        surname.lower()
    )
    opens_sentence = page.starts_sentence(first) and not surname.isupper() and not fields
    if surname.endswith(("(", "-")) or (surname.endswith(",") and not surname.isupper()) or opens_sentence:
        first = start
    extent = name(page, start, end)
    if not extent or may_be_eponym(page.folded, start, end) or may_be_eponym(page.folded, *extent):
        return None
    if first == start and extent[1] == end:
        doubtful = is_everyday(word) or (page.cased[start:end].isupper() and len(word) < 5)
        inside_sentence = not page.starts_sentence(start) and page.cased[start:end].istitle()
        if doubtful and not (inside_sentence and re.match(r"[,.)]| [a-z]", page.cased[end : end + 2])):
            return None
    return first, extent[1]


def _login(page: Page, start: int, end: int) -> Extent | None:
    return None if is_everyday(page.folded[start:end]) else (start, end)


def _initials(page: Page, start: int, end: int) -> Extent | None:
    return (
        None
        if page.folded[start:end]
        in (
            "moi",
            "lui",
            "eux",
            "sms",
            "fax",
            "irm",
            "tdm",
            "pcr",
            "ecg",
            "ide",
            "non",
            "oui",
            "sp",
            "mt",
            "as",
            "mar",
            "ett",
            "eto",
            "tep",
        )
        else (start, end)
    )


def _before_cue(page: Page, start: int, _: int) -> Extent | None:
    first = _surname_before(page, start)
    written = page.cased[first:start].rstrip(" ,(-\x1f")
    return (first, first + len(written)) if " " in written else None


def _before_age(page: Page, start: int, end: int) -> Extent | None:
    return _before_cue(page, start + 2, end)


def _after_initial(page: Page, start: int, end: int) -> Extent | None:
    """A letter and a full stop also end a sentence: "hépatite B. Guérie"."""
    led = _LEADS_TO_NAME.search(page.before(start, 16))
    extent = full_name(page, start + 3 * page.cased.startswith("M. ", start), end) if led else None
    last = page.folded[slice(*extent)].replace(".", " ").split()[-1] if extent else ""
    return extent if len(last) > 2 and not (is_everyday(last) and page.starts_sentence(start)) else None


def _spaced_letters(page: Page, start: int, end: int) -> Extent | None:
    word = page.folded[start:end].replace(" ", "")
    return None if is_common(word) or word in "abcdefghijklmnop" else (start, end)


RULES = (
    Rule("PERSON", _TO_NAME, _PLAIN_TITLES, score=LABELLED, read=name_in_any_case),
    Rule("PERSON", rf"{SPACE}{_HERE}", _LONG_TITLES, score=LABELLED, read=_after_long_title),
    Rule("PERSON", rf"{SPACE}{_HERE}", _OTHER_TITLES, score=LABELLED, read=name),
    Rule("PERSON", _TO_NAME, _SHORT_TITLES, read=_after_short_title),
    Rule("PERSON", rf"{TO_FIELD}{_HERE}", NAME_LABELS, score=LABELLED, read=name_in_any_case),
    Rule("PERSON", rf" {{1,30}}{_HERE}(?=[A-Z])", NAME_LABELS, "cased", read=name),
    Rule("PERSON", rf" {_HERE}(?=[A-Z])", ("famille",), "cased", read=name),
    Rule("PERSON", rf"{TO_FIELD}{_HERE}", ROLE_LABELS, read=name),
    Rule("PERSON", rf"[\s:,]{{1,4}}{_HERE}", _ACTS, score=GUESSED, read=_after_relative),
    Rule("PERSON", rf"(?:\(e\))?[., ]{{1,3}}{_HERE}(?=[A-Z])", _NAMINGS, "cased", read=_after_relative),
    Rule("PERSON", rf" {_HERE}(?=[A-Z]{{3}})", phrases("nee, epouse, ep"), "cased", read=name),
    Rule("PERSON", rf"[ ,(:\x1f]{{1,4}}{_HERE}(?=[A-Z])", _RELATIVES, "cased", GUESSED, read=_after_relative),
    Rule("PERSON", rf"[\s,.]{{1,12}}{_HERE}", _CLOSINGS, read=full_name),
    Rule("PERSON", "", tuple(GIVEN), score=GUESSED, with_cue=True, read=_around_given),
    Rule(
        "PERSON",
        "",
        phrases("ne le, nee le, ne e le, ne en, nee en, ddn, dob, born, age de, agee de, interne, ide"),
        with_cue=True,
        read=_before_cue,
    ),
    Rule(
        "PERSON",
        r"[A-Z](?<![A-Za-z0-9.'°/-].)(?:h?\.|-[A-Z]\.?)(?:-?[A-Z]\.){0,2} ?(?=[A-Z][A-Za-z'])",
        view="cased",
        score=GUESSED,
        read=_after_initial,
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
        read=_spaced_letters,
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
        read=_login,
    ),
    Rule(
        "PERSON",
        r"[ :]{1,3}(?P<v>(?:[A-Z]{2,3}|[a-z]{2,3})(?: ?/ ?[A-Za-z]{2,3})?)(?= ?(?:[,.;)\n]|le \d|\Z))",
        combined(
            "fait, refait, vu, preleve, dicte, dictee, tape, tapee, frappe, relu, saisi, signe, valide", "par"
        )
        + phrases("frappe, secretaire"),
        "cased",
        read=_initials,
    ),
    Rule("PERSON", r",(?<=[A-Za-z],) \d{1,3} ans\b", view="cased", score=GUESSED, read=_before_age),
    Rule(
        "PERSON",
        r"(?m)^[A-Z]{2,3}/(?!ml|dl|kg|min|mm|sem)[a-z]{2,3}\b(?= ?(?:$|[-,]))",
        view="cased",
        score=GUESSED,
    ),
)
