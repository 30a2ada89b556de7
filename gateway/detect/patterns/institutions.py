"""Finds hospitals, employers and other organisations."""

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
    Rule(
        name="hospital_kind_then_name",
        entity="HOSPITAL",
        finds="Admis à la [clinique Kerléna].",
        spares="Examen clinique Normal.",
        cues=_HOSPITALS,
        with_cue=True,
        read=read_kind_then_name,
    ),
    Rule(
        name="hospital_name_then_kind",
        entity="HOSPITAL",
        finds="Admitted to [Maplewood Hospital].",
        spares="Admitted to hospital.",
        cues=_ENGLISH_KINDS,
        with_cue=True,
        read=read_name_then_kind,
    ),
    Rule(
        name="listed_hospital",
        entity="HOSPITAL",
        finds="Suivi à [Cochin].",
        spares="Il fait pitié.",
        cues=tuple(word_list("hospitals")),
        with_cue=True,
        score=0.7,
        read=read_listed(False),
    ),
    Rule(
        name="hospital_in_field",
        entity="HOSPITAL",
        finds="Établissement : [Kerléna]",
        spares="Site : bras gauche",
        cues=phrases("etablissement, hopital, site, hospital"),
        pattern=rf"{TO_FIELD}(?P<v>)",
        score=GUESSED,
        read=proper_noun,
    ),
    Rule(
        name="organisation_kind_then_name",
        entity="ORGANIZATION",
        finds="Salarié de la [société Armorex].",
        spares="Il vit en société sans difficulté.",
        cues=_ORGANISATIONS,
        with_cue=True,
        read=read_kind_then_name,
    ),
    Rule(
        name="organisation_name_then_legal_form",
        entity="ORGANIZATION",
        finds="Facture de [Armorex SARL].",
        spares="Il a créé une SARL.",
        cues=_LEGAL_FORMS,
        with_cue=True,
        score=GUESSED,
        read=read_name_then_kind,
    ),
    Rule(
        name="listed_employer",
        entity="ORGANIZATION",
        finds="Il a quitté [Michelin].",
        spares="Lésion du carrefour aortique.",
        cues=tuple(word_list("employers")),
        with_cue=True,
        score=0.7,
        read=read_listed(True),
    ),
    Rule(
        name="employer_after_working_verb",
        entity="ORGANIZATION",
        finds="Elle travaille chez [Armorex].",
        spares="Elle travaille chez elle.",
        cues=_WORKS_FOR,
        pattern=r",?\s(?P<v>)(?=[A-Z])",
        view="cased",
        read=proper_noun,
    ),
    Rule(
        name="employer_in_field",
        entity="ORGANIZATION",
        finds="Employeur : [Armorex]",
        spares="Employeur : aucun",
        cues=EMPLOYER_LABELS,
        pattern=rf"{TO_FIELD}(?P<v>)",
        read=proper_noun,
    ),
    Rule(
        name="hospital_in_letterhead",
        entity="HOSPITAL",
        finds="[Imagerie Kerléna]\nCompte rendu",
        spares="Avis demandé.\nImagerie Kerléna",
        cues=phrases("imagerie, imagerie medicale, radiologie, residence"),
        with_cue=True,
        score=GUESSED,
        read=read_letterhead,
    ),
    Rule(
        name="hospital_after_department",
        entity="HOSPITAL",
        finds="Admis au service de cardiologie de [Plouharnel].",
        spares="Admis au service de cardiologie de garde.",
        cues=phrases("service, unite, pole"),
        pattern=r" (?:de |d')?[A-Za-z-]{3,30} (?:de |d')(?P<v>)(?=[A-Z][a-z])",
        view="cased",
        score=GUESSED,
        read=proper_noun,
    ),
    Rule(
        name="hospital_after_emergency_service",
        entity="HOSPITAL",
        finds="Vu aux urgences de [Plouharnel].",
        spares="Vu aux urgences de nuit.",
        cues=phrases("urgences, samu, smur, reanimation"),
        pattern=r" (?:de |d')(?P<v>)(?=[A-Z][a-z])",
        view="cased",
        score=GUESSED,
        read=proper_noun,
    ),
)
