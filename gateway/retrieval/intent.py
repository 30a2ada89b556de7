"""What a question asks for besides its topic: the latest value, the first, all of them, or a summary."""

import re
from typing import Literal

from paravent.dates import MONTHS
from paravent.retrieval.words import unaccented

Intent = Literal["fact", "latest", "first", "series", "summary"]

_SUMMARY = (
    r"(?:resum\w+|synthese|synthetis\w+|recap\w*|fai\w+ (?:le|un) point|presente[rz]?|histoire|parcours)"
    r"(?:[ -]moi)?(?: \w+){0,2}? (?:l'|d')?"
    r"(?:dossier|patiente?|cas|situation|histoire|parcours|medicale?|clinique)\W*\Z"
    r"|(?:resum\w+|synthese|synthetis\w+)(?:[ -]moi)? (?:du|le|ce|son|de son) dossier\b"
    r"|(?:resume[rz]?|synthese|recap\w*)\W*\Z"
)
_SERIES = (
    r"evolu\w+|historique|chronologi\w+|cinetique|courbe|tendance|variations?|successi\w+"
    r"|au (?:fil|cours) du temps|list\w+|tou(?:te)?s (?:les|ses)|l'ensemble|differente?s"
    r"|combien de fois|nombre d[e']|compar\w+|recapitul\w+|lignes de|entre .{3,30} et"
    r"|(?:\d|deux|trois|quatre|cinq) dernier\w+|precedent\w*|precedemment|auparavant|anterieurement"
    r"|avant(?![ -]hier)|deja (?:essaye|recu|pris|prescrit|eu)e?s"
)
_LATEST = (
    r"dernier\w*|actuel\w*|recent\w*|recemment|maintenant|en ce moment|du moment|en cours|a ce jour"
    r"|aujourd'hui|a present|desormais|toujours|encore|a jour|ou en (?:est|sont)|prochaine?s?|habituel\w*"
    r"|last|latest|current\w*"
)
_FIRST = (
    r"premier\w*|1 ?ere?|initia\w+|au (?:tout )?debut|au depart|au diagnostic|a l'origine|inaugural\w*"
    r"|plus ancien\w*|depuis (?:quand|combien de temps)|debute\w*|commence\w*|introdui\w+|instaur\w+|first"
)
_INTENTS: dict[Intent, re.Pattern[str]] = {
    "summary": re.compile(rf"\b(?:{_SUMMARY})"),
    "series": re.compile(rf"\b(?:{_SERIES})\b"),
    "latest": re.compile(rf"\b(?:{_LATEST})\b"),
    "first": re.compile(rf"\b(?:{_FIRST})\b"),
}
# "L'an dernier" is a period, and "premier trimestre" a stage of pregnancy.
_NO_INTENT = re.compile(
    rf"\b(?:an|annee|mois|semaine|ete|hiver|automne|printemps|{'|'.join(MONTHS)}) derniere?\b"
    r"|\bderniere?s (?:jours|semaines|mois|annees)\b|\b(?:premier|1er|dernier) (?:tri|se)mestre"
)
_FOLLOWS_UP = re.compile(
    r"\A\W*(?:et|puis|mais|donc|alors|ok|pourquoi|quand|combien|depuis quand|(?:a|de|par|avec) qu\w+"
    r"|lequel|laquelle|lesquel\w+)\b"
    r"|\b(?:l'a|l'ont|l'avait|en (?:a|prend|est)|ca|cela|celui|celle|cet(?:te)?|ce(?! moment| jour| qu))\b"
)
_TYPES = {
    "compte rendu d'hospitalisation": r"hospit\w*|sejours?|crh|hopital",
    "compte rendu opératoire": r"cro|oper\w+|interventions?|chirurgi\w+",
    "urgences": r"urgences|sau",
    "consultation": r"consult\w*|cs|visites?|rdv",
    "biologie": r"bio|biologi\w+|bilans?|labo\w*",
    "imagerie": r"imageries?",
    "anatomopathologie": r"anapath\w*|anatomopath\w+|histolog\w+",
    "ordonnance": r"ordo|ordonnances?|prescriptions?",
    "transmissions": r"transmissions?|infirmier\w*|ide",
    "rcp": r"rcp",
    "courrier": r"courriers?|lettres?",
    "courriel": r"courriels?|mails?",
    "certificat": r"certificats?",
}


def read_intent(question: str) -> Intent:
    text = _NO_INTENT.sub(" ", _plain(question))
    found = [intent for intent, words in _INTENTS.items() if words.search(text)]
    if "latest" in found and "first" in found:
        return "series"
    # "Liste des traitements actuels" and "dernier INR avant l'opération" want the latest of something.
    if found[:2] == ["series", "latest"] and not re.search(
        r"evolu|histori|dernieres|derniers|compar|avant.dernier", text
    ):
        return "latest"
    return found[0] if found else "fact"


def follows_up(question: str) -> bool:
    """Tells whether the words of a question lean on what was said before it."""
    return bool(_FOLLOWS_UP.search(_plain(question).replace("est-ce", "")))


def type_named(word: str) -> str | None:
    """Returns the type of the documents that report what this word names."""
    return next((kind for kind, words in _TYPES.items() if re.fullmatch(words, word)), None)


def _plain(question: str) -> str:
    return " ".join(unaccented(question).lower().split())
