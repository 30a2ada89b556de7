"""Tells a person from a role, a department or a program, where a file has one field for them all."""

import re

from paravent.normalise import folded_words
from paravent.policies.titles import CIVIL, DOCTOR, LAWYER, any_title

_TITLE = re.compile(rf"(?:{any_title(CIVIL | DOCTOR | LAWYER | {'maître'})}\b\.?\s*)+", re.I)
_NOT_A_PERSON = re.compile(
    r"(?:secretariat|secretaire|service|pole|unite|centre|cabinet|clinique|hopital|laboratoire|pharmacie|accueil"
    r"|urgence|equipe|direction|contact|support|info|noreply|admin\w*|user|utilisateur|auteur|author|anonym\w+"
    r"|unknown|inconnue?|microsoft|office|word|python|scan\w*|speaker|locuteur|locutrice|intervenante?|orateur"
    r"|participante?|interviewer|enqueteur|enquetrice|animateur|animatrice|medecin|interne|infirmiere?|ide"
    r"|soignante?|patiente?|cliente?|conseill\w+|agent|operateur|operatrice|appelante?|psy\w*|chirurgien|kine\w*"
    r"|sage|mere|pere|fils|fille|epou\w+|mari|femme|homme|enfant|voix|question|reponse|note|\w+logue|\w+logie"
    r"|\w+iatr(?:e|ie))s?"
)


def person_name(written: str) -> str | None:
    """Returns the name without its title or what follows in brackets, or None when it is not a name."""
    name = re.split(r"[(<\[|]| [-–] ", written)[0].strip()
    name = name[title.end() :] if (title := _TITLE.match(name)) else name
    words = folded_words(name)
    if not 0 < len(words) <= 6 or any(_NOT_A_PERSON.fullmatch(word) or word.isdigit() for word in words):
        return None
    return name if "@" not in name and len(name) > 2 else None
