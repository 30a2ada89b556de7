"""Hospitals, employers and other organisations."""

from paravent.detect.names import proper_noun
from paravent.detect.phrases import combined, phrases
from paravent.detect.pieces import TO_FIELD
from paravent.detect.readers.institutions import (
    read_kind_then_name,
    read_letterhead,
    read_listed,
    read_name_then_kind,
)
from paravent.detect.rule import GUESSED, Rule
from paravent.policies.words import word_list

_HOSPITALS = (
    *phrases(
        "hopital, hopitaux, hop, hopital d instruction des armees, "
        "hia, clinique, polyclinique, chu, chr, chru, ch, chi, "
        "chic, chs, chg, chd, gh, ghu, ght, ghi, epsm, ehpad, usld, "
        "ssr, smr, cmp, cmpp, ime, esat, csapa, ssiad, had, clcc, "
        "institut, fondation, hospices, maternite, sanatorium, "
        "dispensaire, infirmerie, pharmacie, laboratoire, "
        "laboratoires, residence autonomie, residence senior, cabinet medical, cabinet de radiologie, centre"
    ),
    *combined(
        "groupe, groupement, centre, pole",
        "hospitalier, hospitalier universitaire, hospitalo universitaire, hospitalier "
        "intercommunal, hospitalier regional, hospitalier specialise, hospitalier departemental",
    ),
    *combined(
        "centre, maison, pole",
        "de sante, medical, medicale, de retraite, de repos, de convalescence, de "
        "reeducation, de readaptation, de dialyse, d imagerie, d imagerie medicale, "
        "de radiologie, de soins, medico psychologique, de lutte contre le cancer",
    ),
)
_ORGANISATIONS = phrases(
    "societe, ste, entreprise, ets, etablissements, compagnie, "
    "cabinet, agence, usine, garage, association, cooperative, "
    "sarl, sas, sasu, eurl, sci, scp, selarl, snc, gaec, earl, "
    "banque, mutuelle, assurances, cpam, caf, msa, mdph, urssaf, "
    "carsat, ccas, udaf, ecole, ecole primaire, ecole maternelle, "
    "ecole elementaire, college, lycee, universite, faculte, "
    "creche, mairie, prefecture, tribunal, tribunal judiciaire, "
    "tribunal de commerce, cour d appel, commissariat, "
    "gendarmerie, caserne, maison d arret, centre penitentiaire, "
    "boulangerie, restaurant, hotel, supermarche, magasin, "
    "transports, chantiers, fonderie, scierie, fromagerie, "
    "menuiserie, imprimerie, papeterie, conserverie, verrerie, club"
)
_WORKS_FOR = combined(
    "travaille, travaillait, travaillant, travaille, employe, "
    "employee, salarie, salariee, embauche, embauchee, "
    "ouvrier, ouvriere, cadre, poste, stage, interimaire, "
    "apprenti, apprentie, retraite, retraitee, assure, assuree",
    "chez, pour, par, aupres de",
) + phrases("works at, works for, employed by, employeur")
EMPLOYER_LABELS = phrases(
    "employeur, entreprise, societe, raison sociale, "
    "denomination sociale, assureur, mutuelle, employer, company"
)
NOT_CUES = phrases(
    "hopital de jour, hopital de semaine, centre de reference, societe francaise, societe europeenne"
)
_ENGLISH_KINDS = phrases(
    "hospital, clinic, medical center, medical centre, health center, infirmary, general, memorial, "
    "institute, health, healthcare, nursing home, cancer center, medical group, health system"
)
_LEGAL_FORMS = phrases(
    "sa, sas, sarl, sasu, eurl, inc, ltd, llc, gmbh, corp, assurances, et fils, et associes"
)

RULES = (
    Rule("HOSPITAL", "", _HOSPITALS, with_cue=True, read=read_kind_then_name),
    Rule("HOSPITAL", "", _ENGLISH_KINDS, with_cue=True, read=read_name_then_kind),
    Rule("HOSPITAL", "", tuple(word_list("hospitals")), score=0.7, with_cue=True, read=read_listed(False)),
    Rule(
        "HOSPITAL",
        rf"{TO_FIELD}(?P<v>)",
        phrases("etablissement, hopital, site, hospital"),
        score=GUESSED,
        read=proper_noun,
    ),
    Rule("ORGANIZATION", "", _ORGANISATIONS, with_cue=True, read=read_kind_then_name),
    Rule("ORGANIZATION", "", _LEGAL_FORMS, score=GUESSED, with_cue=True, read=read_name_then_kind),
    Rule("ORGANIZATION", "", tuple(word_list("employers")), score=0.7, with_cue=True, read=read_listed(True)),
    Rule("ORGANIZATION", r",?\s(?P<v>)(?=[A-Z])", _WORKS_FOR, "cased", read=proper_noun),
    Rule("ORGANIZATION", rf"{TO_FIELD}(?P<v>)", EMPLOYER_LABELS, read=proper_noun),
    Rule(
        "HOSPITAL",
        "",
        phrases("imagerie, imagerie medicale, radiologie, residence"),
        score=GUESSED,
        with_cue=True,
        read=read_letterhead,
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
