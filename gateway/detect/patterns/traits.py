"""Finds professions, nationalities, and descriptions that single a person out."""

import re
from collections.abc import Iterable

from paravent.detect.phrases import any_of, combined, phrases
from paravent.detect.pieces import TO_FIELD
from paravent.detect.readers.traits import (
    UNIONS,
    read_clause,
    read_job,
    read_mandate,
    read_nationality,
    read_only_holder,
    read_only_person,
    read_staff_job,
)
from paravent.detect.rule import Rule
from paravent.policies.words import word_list

_FEMININE = (
    ("teur", "trice"), ("eur", "euse"), ("eur", "eure"), ("er", "ere"), ("en", "enne"), ("an", "anne"),
    ("on", "onne"), ("", "e"),
)  # fmt: skip


def _inflected(words: Iterable[str]) -> tuple[str, ...]:
    forms = set(words)
    for head, space, rest in (word.partition(" ") for word in list(forms)):
        for feminine in _feminines(head):
            forms |= {feminine + space + tail for tail in (rest, *_feminines(rest))}
    return tuple(forms)


def _feminines(word: str) -> list[str]:
    endings = [(old, new) for old, new in _FEMININE if word.endswith(old) and word[-1:] not in "e"]
    return [word, *(word.removesuffix(old) + new for old, new in endings)]


_STOP = (
    r"(?:non|a|au|aux|et|ou|en|dans|chez|depuis|pendant|pour|"
    r"par|avec|sans|qui|que|est|sur|il|elle|mais|puis|se|ne|n|s|"
    r"presente|consulte|admise?|hospitalisee?|adressee?|"
    r"suivie?|agee?|vit|ayant|souffre|of|at|in|and|who|with)\b"
)
_WORD = rf"(?!{_STOP})[a-z]{{1,25}}+(?:['-][a-z]{{1,25}}+){{0,3}}+"
_JOB = rf"{_WORD}(?: {_WORD}){{0,4}}"
# "peintre en bâtiment", "professeur de piano", "ouvrier agricole"
_SPECIALITY = (
    r"(?:-[a-z]{2,20})?(?:(?:(?<= de)|(?: de| des| du| en)) (?!retraite|"
    r"profession|metier|formation|arret|invalidite|son|sa|la|l')"
    rf"{_WORD}| d'{_WORD}| (?:agricole|routier|forestier|liberale?|"
    r"specialisee?|professionnel(?:le)?|municipale?|scolaire|"
    r"poids lourds?|volontaire|navale?|textile|independante?|"
    r"hospitaliere?|laitiere?|sportif|sportive|anesthesiste))?"
)
# Hospital staff appear in every record, so their jobs count only when said of someone.
_ALSO_STAFF = _inflected(
    phrases(
        "serveur, docker, vendeur, avocat, notaire, plongeur, "
        "infirmier, aide soignant, medecin, pharmacien, sage femme, "
        "kinesitherapeute, dentiste, chirurgien, psychologue, "
        "secretaire, ambulancier, brancardier, pompier, directeur, "
        "technicien, cadre, employe, etudiant, professeur, "
        "facteur, marin, pilote, juge, mineur, commercial, gerant, "
        "agent, conducteur, gardien, assistant, orthophoniste"
    )
)
RELATIVE_OF = re.compile(
    r"\b(?:(?:(?:beau|belle|petite?|grand|demi|ex)[ -])?(?:epouse?|epoux|femme|mari|fils|fille|pere|mere|"
    r"frere|soeur|veuve|veuf|compagne|compagnon|neveu|niece|cousine?|oncle|tante|gendre)"
    r"(?: jumeau| jumelle| aine| ainee)? (?:du |de la |de l'|d'une? |est |etait )"
    r"(?:le |la |l')?)?(?:(?:ancien|ancienne|actuel|actuelle|ex|triple|double)[ -])?\Z"
)
_NOTORIETY = phrases(
    "presse locale, presse regionale, presse nationale, dans "
    "la presse, dans le journal local, dans les journaux, "
    "fait divers, faits divers, mediatise, mediatisee, fait "
    "la une, passe a la television, passee a la television, "
    "connu de tous, connue de tous, tout le village, personnalite locale, figure locale, notoriete, celebre, "
    "a remporte, legion d honneur, jeux olympiques, equipe de "
    "france, tour de france, record du monde, livre des records, "
    "telerealite, emission de television, reportage, cour d "
    "assises, attentat, attentats, prise d otages, naufrage, crash, "
    "tout le monde le connait, tout le monde la connait, connu dans "
    "toute, connue dans toute, connu dans tout, connue dans tout, journal televise, dans les medias, "
    "defraye la chronique, fait le tour des reseaux, fait grand bruit, proces retentissant"
)
_NOTORIETY += combined(
    "condamne, condamnee, juge, jugee, inculpe, inculpee, mis en examen, mise en examen, "
    "implique, impliquee, temoin, acquitte, acquittee, partie civile",
    "dans l affaire, dans le proces, au proces, lors du proces, dans le scandale",
) + combined(
    "a gagne, avait gagne, ayant gagne, remporte, detient",
    "le tour, le championnat, la coupe, le marathon, le prix, le grand prix, le concours, le record, "
    "le titre, le gros lot, au loto, a l euromillions",
)
# Crimes, disasters and public life leave a trace that anyone can look up.
_EVENTS = (
    *phrases(
        "meurtre, assassinat, assassine, assassinee, pour homicide, braquage, kidnappe, kidnappee, "
        "sequestre par, sequestree par, fusillade, captivite, ans de prison, ans de reclusion, "
        "s est evade, s est evadee, "
        "a tue un, a tue une, a tue son, a tue sa, son proces, le scandale, du scandale, lanceur d alerte, "
        "seisme, tremblement de terre, tsunami, tornade, ouragan, cyclone, glissement de terrain, "
        "dans une avalanche, par une avalanche, "
        "deraillement, carambolage, catastrophe aerienne, catastrophe ferroviaire, "
        "a fonde l, a fonde le, a fonde la, a tourne dans, a joue dans le film"
    ),
    *combined(
        "dans, lors de, apres, depuis", "l incendie de, l incendie du, l explosion de l, l explosion du"
    ),
    *combined("a publie, a ecrit, auteur d, autrice d", "un livre, un roman, un recit, une autobiographie"),
    *combined("elections", "municipales, legislatives, cantonales, regionales, europeennes"),
    *combined("decore, decoree, medaille, medaillee", "par le, de l ordre, de la croix, pour"),
)
CLAUSE = (
    r"(?: (?!(?:et|qui|que|est|etait|diabetique|a ete|a une?|a des|a eu|a fait|depuis|pour|"
    r"avec|sous|apres|presente|atteinte?|traitee?|operee?|adressee?|porteu[rs]e?|consulte|"
    r"hospitalisee?|admise?|suivie?|souffre|vient|se)\b)[a-z0-9][a-z0-9'-]{0,30}+){0,9}"
)
_COMMUNITY = (
    r"(?:du|de la|de l'|de sa|de son|de ce|de cette|des|de|au|en|"
    r"dans le|dans la) ?(?:village|commune|ville|canton|departement|"
    r"region|ile|vallee|quartier|bourg|hameau|pays|france|"
    r"europe|monde|entreprise|usine|ecole|lycee|equipe|accident|"
    r"incendie|crash|naufrage|attentat|promotion|regiment|caserne|"
    r"base|phare|club|paroisse|station|port|secteur|coin|chateau)\b"
)
_SHOPS = (
    r"(?:bar|cafe|tabac|[a-z]{3,12}erie|pharmacie|librairie|restaurant|"
    r"hotel|auberge|garage|camping|ferme|usine|ecole)[a-z-]{0,12}"
)
_OFFICES = _inflected(
    phrases(
        "maire, adjoint au maire, premier adjoint, depute, "
        "senateur, prefet, sous prefet, ministre, eveque, archeveque, "
        "conseiller municipal, conseiller regional, conseiller "
        "departemental, procureur, champion, vice champion, "
        "medaille olympique, medaille d or, medaille d argent, "
        "medaille de bronze, recordman, laureat, fondateur, pdg, "
        "presentateur, finaliste, vainqueur, rescape, miss france, "
        "ancienne miss, otage, juge d instruction,  prix nobel, elu local"
    )
)
_LEADERS = _inflected(
    phrases(
        "commandant, responsable, maitre, president, directeur, doyen, capitaine, "
        "patron, proprietaire, gerant, chef, gardien, survivant, victime, entraineur, cure"
    )
)
_ONLY = combined(
    "le, la, l",
    "seul, seule, unique, dernier, derniere, premier, premiere, "
    "plus jeune, plus vieux, plus vieille, plus age, plus agee",
) + phrases("seul, seule, unique, dernier, derniere")
_JOB_HOLDERS = {
    *_inflected(word_list("professions")),
    *_ALSO_STAFF,
    *_inflected(
        phrases(
            "salarie, salariee, apprenti, deleguee, delegue, elu, representant, responsable, femme, homme"
        )
    ),
} - {"facteur"}
_MANDATE = (
    rf"(?: (?:syndicale?|centrale?|titulaire|suppleante?|adjointe?|du personnel|de section|de proximite|"
    rf"(?:du |au )?(?:c\.?s\.?e|cssct|chsct)|(?:de la )?{UNIONS})\b){{1,4}}"
    rf"(?: (?:du |de la |de l'){_WORD})?"
)

RULES = (
    Rule(
        name="listed_profession",
        entity="PROFESSION",
        finds="Il est [peintre en bâtiment].",
        spares="Mme Boulanger est sortie.",
        cues=_inflected(word_list("professions")),
        with_cue=True,
        pattern=_SPECIALITY,
        score=0.7,
        read=read_job,
    ),
    Rule(
        name="profession_shared_with_staff",
        entity="PROFESSION",
        finds="Sa femme est [infirmière libérale].",
        spares="L'infirmière passe le matin.",
        cues=_ALSO_STAFF,
        with_cue=True,
        pattern=_SPECIALITY,
        score=0.7,
        read=read_staff_job,
    ),
    Rule(
        name="profession_in_field",
        entity="PROFESSION",
        finds="Profession : [scaphandrier]",
        spares="Profession : sans",
        cues=phrases("profession, metier, emploi, activite professionnelle, occupation, poste occupe, job"),
        pattern=rf"{TO_FIELD}(?P<v>{_JOB})",
    ),
    Rule(
        name="profession_after_working_verb",
        entity="PROFESSION",
        finds="Il travaille comme [scaphandrier].",
        spares="Il travaille depuis un mois.",
        cues=combined(
            "travaille, travaillait, travaillant, exerce, exercait, "
            "employe, employee, embauche, embauchee, engage, engagee",
            "comme, en tant que, en qualite de, en qualite d",
        )
        + combined("le metier, la profession, le poste, au poste, un poste, les fonctions", "de, d")
        + phrases("works as, worked as"),
        pattern=rf"[\s'](?:an? )?(?P<v>{_JOB})",
    ),
    Rule(
        name="listed_nationality",
        entity="NATIONALITY",
        finds="Patiente [sénégalaise].",
        spares="Marche avec deux cannes anglaises.",
        cues=_inflected(word_list("nationalities")),
        with_cue=True,
        pattern="s?",
        score=0.7,
        read=read_nationality,
    ),
    Rule(
        name="nationality_after_label",
        entity="NATIONALITY",
        finds="Nationalité : [andorrane]",
        spares="Nationalité : non précisée",
        cues=phrases("nationalite, nationality, citoyennete, ethnie"),
        pattern=rf"(?:{TO_FIELD}| )(?P<v>{_WORD})",
    ),
    Rule(
        name="public_office_or_award",
        entity="DESCRIPTION",
        finds="Il est [maire de la commune] et a un diabète.",
        spares="Il passe à la mairie.",
        cues=_OFFICES,
        with_cue=True,
        pattern=CLAUSE,
        score=0.75,
    ),
    Rule(
        name="only_one_in_community",
        entity="DESCRIPTION",
        finds="Elle est [seule libraire du canton].",
        spares="C'est la seule lésion de la région.",
        cues=_ONLY,
        with_cue=True,
        pattern=(
            r"(?! (?:dans|a|au|en|depuis|avec|chez)\b)"  # Not "vit seul dans le village".
            rf"(?: [a-z'-]{{1,25}}+){{0,5}}? {_COMMUNITY}{CLAUSE}"
        ),
        score=0.75,
        read=read_only_person,
    ),
    Rule(
        name="leader_of_community",
        entity="DESCRIPTION",
        finds="Il est [président du club de voile].",
        spares="Le germe responsable de la fièvre.",
        cues=_LEADERS,
        with_cue=True,
        pattern=rf" (?:{_COMMUNITY}|(?:du|de l'|de la) ?(?:club|association|"
        rf"federation|conseil|syndicat|comite|chambre)\b){CLAUSE}",
        score=0.75,
    ),
    Rule(
        name="parent_of_many",
        entity="DESCRIPTION",
        finds="Elle est [mère de onze enfants].",
        spares="Elle est mère de deux enfants.",
        cues=phrases("mere, pere, parents"),
        with_cue=True,
        pattern=r" (?:des? )(?:triples|triplees|quadruples|quintuples|(?:[7-9]|"
        r"1\d|sept|huit|neuf|dix|onze|douze|treize|quatorze) enfants)\b" + CLAUSE,
        score=0.75,
    ),
    Rule(
        name="newsworthy_event",
        entity="DESCRIPTION",
        finds="Phobie depuis [le déraillement du train].",
        spares="Elle lit la presse le matin.",
        cues=_NOTORIETY + _EVENTS,
        with_cue=True,
        score=0.75,
        read=read_clause,
    ),
    Rule(
        name="staff_representative",
        entity="SOLE_ROLE",
        finds="Elle est [déléguée syndicale CFDT du dépôt].",
        spares="Un délégué syndical peut vous assister.",
        cues=_inflected(phrases("delegue, deleguee, representant, elu, secretaire, tresorier")),
        with_cue=True,
        pattern=_MANDATE,
        score=0.75,
        read=read_mandate,
    ),
    Rule(
        name="only_holder_of_job",
        entity="SOLE_ROLE",
        finds="Il est notre [unique cariste de nuit].",
        spares="C'est le seul traitement de fond.",
        cues=phrases("seul, seule, unique"),
        with_cue=True,
        pattern=rf" (?:{any_of(_JOB_HOLDERS)})\b(?: (?:de |du |des |de la |de l'|d')?{_WORD}){{0,3}}",
        score=0.75,
        read=read_only_holder,
    ),
    Rule(
        name="shopkeeper",
        entity="DESCRIPTION",
        finds="Elle [tient la boulangerie du bourg].",
        spares="Elle tient la rampe.",
        cues=phrases("tient, tenait, tiennent, dirige, dirigeait, gere, possede"),
        with_cue=True,
        pattern=rf" (?:le |la |l')(?:seule? |unique )?{_SHOPS}{CLAUSE}",
        score=0.75,
    ),
)
