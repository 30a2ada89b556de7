"""Says what kind of word a folded word is."""

import re

from paravent.detect.phrases import phrases
from paravent.policies.words import word_list

GIVEN = word_list("given")
ORDINARY = word_list("ordinary")
_COMMON = word_list("common")
_DRUGS = word_list("drugs")

PARTICLES = frozenset(
    phrases(
        "de, du, des, d, le, la, l, van, von, der, den, ter, ten, da, das, dos, do, di, del, della, el, al, "
        "ben, bin, ibn, ait, ould, abd, abou, mac, mc, o, saint, st"
    )
)
# Surnames too, but after a whole name they open a role or a field.
FIELD_HEADS = frozenset(
    phrases("chef, cadre, garde, chambre, centre, ville, page, bureau, salle, lit, porte, note, bloc, fait")
)

_DRUG_ENDING = re.compile(
    r"(?:cilline?|[mc]ycine?|micine?|oxacine?|cycline|azole|[aio]lol|pril|sartan|statine?|dipine|parine?|"
    r"xaban|gatran|[uiz]mab|tinib|[ao]vir|azepam|zolam|oxetine|pramine?|setron|triptan|gliptine?|glutide|"
    r"flozine?|platine?|taxel|rubicine?|o?caine|[io]sone|olone|thiazide|penem|coxib|profene?|dronate)\Z"
)
_LEARNED_ENDING = re.compile(
    r"(?:[ats]tions?|ctions?|[sx]sions?|usions?|logies?|"
    r"logues?|iques?|[oa]tomies?|ctomies?|stomies?|scopies?|"
    r"graphies?|grammes?|plasties?|pathies?|therapies?|algies?|emies?|penies?|plasies?|[il]ements?|"
    r"[st]ements?|[li]ites|ilite|ivite|atoires?|ulaires?|ismes?|cytes?|cytose|coques?|pedie|iatrie|inomes?)\Z"
)


def is_drug(word: str) -> bool:
    return word in _DRUGS or (len(word) > 6 and word not in GIVEN and bool(_DRUG_ENDING.search(word)))


def is_common(word: str, *, by_ending: bool = True) -> bool:
    """Says whether the word is never a name, whatever its case. A compound is common if all its parts are."""
    if word in _COMMON:
        return True
    if word in GIVEN or word in ORDINARY:
        return False
    if "-" in word:
        return word in _DRUGS or all(is_common(part) or not part for part in word.split("-"))
    if len(word) > 4 and word[-1] in "sx" and word[:-1] in _COMMON:
        return True
    return is_drug(word) or (by_ending and len(word) > 7 and bool(_LEARNED_ENDING.search(word)))


def is_everyday(word: str, *, by_ending: bool = True) -> bool:
    """Says whether this is a word of the language, which may or may not also be a name."""
    return (
        word in ORDINARY
        or is_common(word, by_ending=by_ending)
        or (word[-1:] == "s" and word[:-1] in ORDINARY)
    )


def is_given(word: str) -> bool:
    return word in GIVEN or word.partition("-")[0] in GIVEN
