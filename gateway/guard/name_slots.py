"""Finds the names that a hurried question gives with no title and no capital: "même traitement que benali ?"

It goes by the place of a word in the sentence, never by who is a patient. Otherwise the prompt would tell
whether a name is in the store.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache
from pathlib import Path

from paravent.detect.vocabulary import ORDINARY, PARTICLES, is_common, is_everyday, is_given
from paravent.normalise import fold, folded_words
from paravent.policies.eponyms import is_eponym
from paravent.policies.titles import TITLES
from paravent.retrieval.vocabulary import clinical_vocabulary
from paravent.spans import Range, overlapping

_SHORT_TEXT = 200  # A longer one is read only on the lines that ask something.
_LONGEST_QUESTION = 2000

_WORD = r"[^\W\d_]{2,}(?:(?:-(?!(?:t-)?(?:il|elle|on|ce)s?\b)|')[^\W\d_]{2,})*(?![\w'])"
_NAME = rf"(?P<name>(?:(?:le|la|el|al|ben|da|de|di|van) )?(?P<word>{_WORD}))"
_START = r"(?:^|[.?!;] )\s{0,3}"
_OF = r"(?:de |d')"
_ENDS = r"(?= ?(?:[?!.,;:)]|$))"
_DOES = (
    r"(?:a|est|avait|etait|va|prend|prenait|recoit|doit|peut|fait|fume|boit|mange|dort|marche|pese|"
    r"presente|sort|rentre|vit|habite|souffre|tolere|supporte|refuse|revient|suit)"
)
_BELONGINGS = (
    r"(?:dossier|(?<!en )cas|traitement|ttt|ordonnance|ordo|allergie|antecedent|atcd|bilan|resultat|"
    r"protocole|courrier|lettre|"
    r"rendu|cr|crh|chambre|lit|voisine?|famille|fille|fils|mere|pere|frere|soeur|mari|femme|epouse|medecin|"
    r"sortie|entree|sejour|age|etat|nouvelle|situation|histoire|celui|celle|ceux|place|rdv|rendez-vous|"
    r"vaccin|resume|synthese)s?"
)
_DONE = r"(?:\w{3,20}(?:ee?|ue)|(?:re)?faite?|(?:re)?(?:mis|pris)e?|prevu|vu|ok)s?"
_CURRENT = r"(?: (?:actuel|habituel|en cours|de sortie)\w{0,3})?"
_WHEN = r"(?:\d|(?:hier|ce|cette|depuis|en|du|le|avant|apres|a jour|svp|stp)\b)"
# Here stands a person, so even a surname that is also a plain word is hidden.
_SURE_SLOTS = {
    "at someone's": rf"\bchez {_NAME}",
    "the same as": rf"\b(?:memes?|pareil(?:le)?s?|idem|autant)\b[^?.]{{0,60}}?\b(?:que |qu')"
    rf"(?:pour |a )?{_NAME}",
    "someone's record": rf"\b(?:dossier|celui|celle|ceux|celles|voisine?) {_OF}{_NAME}",
    "someone's opinion": rf"\bqu'en (?:pens|di|conclu)\w{{1,4}} {_NAME}{_ENDS}",
    "asks about someone": rf"{_START}(?:et )?{_NAME} {_DOES}-(?:t-)?(?:il|elle)\b",
}
_SLOTS = {
    "like": rf"\b(?:comme|idem|versus|vs|plutot que|concernant|(?:rapport|contrairement|quant) a) {_NAME}",
    "more than": rf"\b(?:plus|moins|aussi|mieux|pire)\b[^?.]{{0,40}}?\b(?:que |qu'){_NAME}",
    "done to": rf"\b(?:compar|confon|prescri|donn|administr|fait|transmi|arriv|echang|invers)\w{{0,6}}"
    rf"(?: [\w'-]{{1,20}}){{0,4}}? (?:a|avec|et) {_NAME}",
    "for someone": rf"\bpour {_NAME}(?= ?(?:[?!.,;:]|$)| aussi\b| et\b)",
    "and someone": rf"{_START}(?:et|sinon|pas) {_NAME}(?= ?[?,]| aussi\b| alors\b)",
    "someone's": rf"\b{_BELONGINGS}{_CURRENT} {_OF}{_NAME}",
    "someone acts": rf"(?:{_START}|\b(?:que|si|quand|pourquoi|et|mais) |\bqu'){_NAME} (?:aussi )?{_DOES}\b",
    "acts someone": rf"\b(?:que|comment|ou|quand|combien|quel\w{{0,3}} \w{{1,20}}) {_DOES} {_NAME}{_ENDS}",
    "this one or that": rf"\b(?:c'est|qui de) {_NAME} (?:ou|qui)\b",
    "them too": rf" {_NAME} aussi\b",
    "called": rf"\b(?:patiente?|residente?|nommee?|appelle|bien|pas plutot) {_NAME}{_ENDS}",
    "telegraphic": rf"\b{_BELONGINGS}{_CURRENT} {_NAME}(?:{_ENDS}| {_WHEN})",
    "done for someone": rf"^\w{{3,30}} {_NAME} {_DONE} ?\?",
    "before someone": rf"\b(?:avant|apres|difference avec) {_NAME} ?\?",
    "heads the question": rf"^{_NAME} ?[:,] (?=.*\?)",
}
_PATTERNS = [(re.compile(slot), True) for slot in _SURE_SLOTS.values()]
_PATTERNS += [(re.compile(slot), False) for slot in _SLOTS.values()]
_MEASURE_OF = re.compile(rf"(?<![\w'])(?:[ld]')?(?P<measure>\w{{2,30}}) {_OF}{_NAME}")  # "INR de benali".
# As typed in a search box: "dernière TSH lecomte ?", "lecomte dernière TSH".
_MEASURE_THEN = re.compile(
    rf"(?<![\w'])(?=(?:[ld]')?(?P<measure>\w{{2,30}}) (?:\w{{4,30}} )?{_NAME}(?:{_ENDS}| {_WHEN}))"
)
_THEN_MEASURE = re.compile(rf"^{_NAME} (?:(?:derni|premi)\w{{2,4}} )?(?P<measure>\w{{2,30}})\b")
_MEASURES = frozenset(["biologie", "imagerie", "constantes", "poids", "ECG", "endoscopie", "score"])
_NEXT_WORD = re.compile(rf" (?P<word>{_WORD})")

# Endings that French surnames seldom have. Not -ier, -et, -ant or -eau, which many do.
_PLAIN_ENDING = re.compile(
    r"(?:[^i]ees?|ment|ables?|ibles?|[st]ifs?|[st]ives?|euses?|[ae]nces?|ites?|oses?|omes?|ales|aux|aires?|"
    r"metries?|iques?|[st]ions?|aisons?|ures?|ages|ismes?|iennes?|[eiu]ise|(?:is|[uia]t|ul|in|ill|ss|[ae]nt|ag|ch|ifi)er)\Z"
)
# A clinical qualifier: "postprandiale", "préop", "transvaginal", "fémorale".
_QUALIFIER = re.compile(
    r"(?:post|trans|intra|extra|inter|anti|hyper|hypo|peri|neo|endo|retro|supra|infra|sous-|multi|poly)[\w-]{4}"
    r"|(?:pre|per|post)-?op|\w{5,}(?:ale|ile|aque|oide|gene)s?\Z"
)


def likely_names(text: str, known_words: Container[str] = ()) -> list[Range]:
    """Returns the unknown words that stand where a person would. `known_words` are folded, and no names."""
    folded, found = fold(text).replace("’", "'"), set()
    for line in re.finditer(r".+", folded):
        if len(text) <= _SHORT_TEXT or ("?" in line[0] and len(line[0]) <= _LONGEST_QUESTION):
            for start, end in _names_in(line[0], known_words):
                found.add((line.start() + start, line.start() + end))
    names: list[Range] = []
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if not names or start >= names[-1][1]:
            names.append((start, end))
    return names


def trimmed(text: str, span: Range, names: Sequence[Range]) -> Range:
    """Cuts a span down to the likely name in it if the rest is plain, as a model reads "TSH Castaing"."""
    start, end = span
    for low, high in overlapping(names, start, end, key=lambda name: name):
        if start <= low and high <= end and _is_no_name(f"{text[start:low]} {text[high:end]}"):
            return low, high
    return span


def _is_no_name(words: str) -> bool:
    return all(
        (is_common(word) or word in _plain_words() or clinical_vocabulary().knows(word))
        and not (is_given(word) or word in ORDINARY or word in PARTICLES)
        for word in folded_words(words)
    )


def _names_in(line: str, known_words: Container[str]) -> Iterator[Range]:
    slots = [(match, is_sure) for pattern, is_sure in _PATTERNS for match in pattern.finditer(line)]
    for pattern in (_MEASURE_OF, _MEASURE_THEN, _THEN_MEASURE):
        slots += [(match, False) for match in pattern.finditer(line) if _is_measure(match["measure"])]
    for match, is_sure in slots:
        (start, end), word = match.span("name"), match["word"]
        # After "le" or "la" comes a noun, except in a sure place: "même dose que le goff".
        has_article = match["name"].startswith(("le ", "la ", "de "))
        if word.startswith(("l'", "d'", "qu'")) or (has_article and not is_sure):
            continue
        if not _may_be_name(word, known_words, is_sure and not has_article) or is_eponym(line, start, end):
            continue
        if clinical_vocabulary().starts_name(line[match.start("word") :][:80]):
            continue
        following = _NEXT_WORD.match(line, end)
        if following and "'" not in following["word"] and _may_be_name(following["word"], known_words, False):
            end = following.end()
        yield start, end


def _may_be_name(word: str, known_words: Container[str], is_sure: bool) -> bool:
    if len(word) < 3 or word in known_words or word in TITLES or word in PARTICLES:
        return False
    if (
        is_common(word)
        or clinical_vocabulary().knows(word)
        or {word, word.removesuffix("s")} & _plain_words()
    ):
        return False
    if word in ORDINARY:
        return is_sure
    if len(word) > 8 and word.endswith("ment"):
        return False
    return is_sure or not (is_everyday(word) or _PLAIN_ENDING.search(word) or _QUALIFIER.match(word))


@cache
def _plain_words() -> frozenset[str]:
    listed = Path(__file__).with_name("plain_words.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", listed).split())


def _is_measure(word: str) -> bool:
    return bool(re.fullmatch(f"{_BELONGINGS}|doses?|posologie", word)) or not _MEASURES.isdisjoint(
        clinical_vocabulary().in_text(word)
    )
