"""Hospitals, employers and other organisations."""

import re

from paravent.detect.names import proper_noun
from paravent.detect.page import Page
from paravent.detect.patterns.pieces import TO_FIELD
from paravent.detect.rule import GUESSED, Extent, Reader, Rule, combined, phrases
from paravent.detect.vocabulary import is_common, is_everyday
from paravent.policies.eponyms import is_eponym
from paravent.policies.words import word_list

_HOSPITALS = (
    *phrases(
        "hopital, hopitaux, hop, hopital d instruction des armees, hia, clinique, polyclinique, chu, chr, chru, ch, chi, "
        "chic, chs, chg, chd, gh, ghu, ght, ghi, epsm, ehpad, usld, ssr, smr, cmp, cmpp, ime, esat, csapa, ssiad, had, clcc, "
        "institut, fondation, hospices, maternite, sanatorium, dispensaire, infirmerie, pharmacie, laboratoire, "
        "laboratoires, residence autonomie, residence senior, cabinet medical, cabinet de radiologie, centre"
    ),
    *combined(
        "groupe, groupement, centre, pole",
        "hospitalier, hospitalier universitaire, hospitalo universitaire, hospitalier intercommunal, hospitalier regional, hospitalier specialise, hospitalier departemental",
    ),
    *combined(
        "centre, maison, pole",
        "de sante, medical, medicale, de retraite, de repos, de convalescence, de reeducation, de readaptation, de dialyse, d imagerie, d imagerie medicale, de radiologie, de soins, medico psychologique, de lutte contre le cancer",
    ),
)
_ORGANISATIONS = phrases(
    "societe, ste, entreprise, ets, etablissements, compagnie, cabinet, agence, usine, garage, association, cooperative, "
    "sarl, sas, sasu, eurl, sci, scp, selarl, snc, gaec, earl, banque, mutuelle, assurances, cpam, caf, msa, mdph, urssaf, "
    "carsat, ccas, udaf, ecole, ecole primaire, ecole maternelle, ecole elementaire, college, lycee, universite, faculte, "
    "creche, mairie, prefecture, tribunal, tribunal judiciaire, tribunal de commerce, cour d appel, commissariat, "
    "gendarmerie, caserne, maison d arret, centre penitentiaire, boulangerie, restaurant, hotel, supermarche, magasin, "
    "transports, chantiers, fonderie, scierie, fromagerie, menuiserie, imprimerie, papeterie, conserverie, verrerie, club"
)
_WORKS_FOR = combined(
    "travaille, travaillait, travaillant, travaille, employe, employee, salarie, salariee, embauche, embauchee, "
    "ouvrier, ouvriere, cadre, poste, stage, interimaire, apprenti, apprentie, retraite, retraitee, assure, assuree",
    "chez, pour, par, aupres de",
) + phrases("works at, works for, employed by, employeur")
EMPLOYER_LABELS = phrases(
    "employeur, entreprise, societe, raison sociale, denomination sociale, assureur, mutuelle, employer, company"
)
NOT_CUES = phrases(
    "hopital de jour, hopital de semaine, centre de reference, societe francaise, societe europeenne"
)
_CLINICAL = re.compile(
    r"\b(?:examen|tableau|signes?|etat|cas|evolution|histoire|plan|suivi|contexte|chef|cheffe|amelioration|"
    r"presentation|surveillance|diagnostic|resume|essai|recherche|stade|forme|bilan|observation|synthese)\s(?:de\s)?\Z"
)
_ENGLISH_KINDS = phrases(
    "hospital, clinic, medical center, medical centre, health center, infirmary, general, memorial, institute, health, healthcare, nursing home, cancer center, medical group, health system"
)
_LEGAL_FORMS = phrases(
    "sa, sas, sarl, sasu, eurl, inc, ltd, llc, gmbh, corp, assurances, et fils, et associes"
)
_NAME_BEFORE = re.compile(r"(?<![A-Za-z])(?:(?:[A-Z][A-Za-z'-]{1,24}+|St\.|Mt\.|&) ){1,4}\Z")


def _kind_then_name(page: Page, start: int, end: int) -> Extent | None:
    if _CLINICAL.search(page.before(start)) or page.cased[start:end] in ("ch", "had", "sas", "ete"):
        return None
    quoted = re.match(r""" (?:« ?|")[A-Z][^"»\n]{1,50}(?:»|")""", page.cased[end : end + 60])
    if quoted:
        return start, end + quoted.end()
    if re.match(r" d'[A-Z]{2}", page.cased[end : end + 5]) and page.cased[start].islower():
        return None  # "suspicion clinique d'AVC"
    extent = proper_noun(page, end + (page.folded[start : end + 1] == "hop."), end)
    wrapped = extent and "\n" in page.folded[end : extent[0]] and page.starts_sentence(start)
    return (start, extent[1]) if extent and not wrapped and extent[1] - extent[0] > 1 else None


def _letterhead(page: Page, start: int, end: int) -> Extent | None:
    return _kind_then_name(page, start, end) if not page.before(start, 200).strip() else None


def _name_then_kind(page: Page, start: int, end: int) -> Extent | None:
    found = _NAME_BEFORE.search(page.cased, max(0, start - 100), start)
    if not found or page.cased[start].islower() or page.cased[start:end] == "Sa":
        return None
    words = found[0].split()
    while words and is_common(words[0].lower()):
        words.pop(0)
    return (start - len(" ".join(words)) - 1, end) if words else None


def _listed(needs_capital: bool) -> Reader:
    def read(page: Page, start: int, end: int) -> Extent | None:
        word = page.folded[start:end]
        small = page.cased[start:end].islower() and (
            needs_capital or word.endswith(("pitie", "tenon", "begin"))
        )
        opening = (is_everyday(word) or word in ("begin", "carrefour")) and page.starts_sentence(start)
        return None if small or opening or is_eponym(page.folded, start, end) else (start, end)

    return read


RULES = (
    Rule("HOSPITAL", "", _HOSPITALS, with_cue=True, read=_kind_then_name),
    Rule("HOSPITAL", "", _ENGLISH_KINDS, with_cue=True, read=_name_then_kind),
    Rule("HOSPITAL", "", tuple(word_list("hospitals")), score=0.7, with_cue=True, read=_listed(False)),
    Rule(
        "HOSPITAL",
        rf"{TO_FIELD}(?P<v>)",
        phrases("etablissement, hopital, site, hospital"),
        score=GUESSED,
        read=proper_noun,
    ),
    Rule("ORGANIZATION", "", _ORGANISATIONS, with_cue=True, read=_kind_then_name),
    Rule("ORGANIZATION", "", _LEGAL_FORMS, score=GUESSED, with_cue=True, read=_name_then_kind),
    Rule("ORGANIZATION", "", tuple(word_list("employers")), score=0.7, with_cue=True, read=_listed(True)),
    Rule("ORGANIZATION", r",?\s(?P<v>)(?=[A-Z])", _WORKS_FOR, "cased", read=proper_noun),
    Rule("ORGANIZATION", rf"{TO_FIELD}(?P<v>)", EMPLOYER_LABELS, read=proper_noun),
    Rule(
        "HOSPITAL",
        "",
        phrases("imagerie, imagerie medicale, radiologie, residence"),
        score=GUESSED,
        with_cue=True,
        read=_letterhead,
    ),
    Rule(
        "HOSPITAL",
        r" (?:de |d')?[A-Za-z-]{3,30} (?:de |d')(?P<v>)(?=[A-Z][a-z])",
        phrases("service, unite, pole"),
        "cased",
        GUESSED,
        read=proper_noun,
    ),
    Rule(
        "HOSPITAL",
        r" (?:de |d')(?P<v>)(?=[A-Z][a-z])",
        phrases("urgences, samu, smur, reanimation"),
        "cased",
        GUESSED,
        read=proper_noun,
    ),
)
