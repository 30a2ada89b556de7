"""The slots that are drawn from the lexicons and from Faker, or made up."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from random import Random

import regex
from faker import Faker

from paravent.detect.training.lexicons import Lexicons
from paravent.normalise import fold

_LOCALES = (
    "fr_FR fr_BE fr_CA fr_CH fr_DZ en_US en_GB en_IE en_IN en_KE en_NG en_PK yo_NG ig_NG ha_NG sw tw_GH "
    "zu_ZA es_ES es_MX pt_PT pt_BR it_IT de_DE nl_NL pl_PL ro_RO cs_CZ hr_HR hu_HU tr_TR sv_SE fi_FI "
    "id_ID vi_VN"
)
_ROMANISED = "ja_JP", "zh_CN"
_LATIN = regex.compile(r"[\p{Latin}' -]{2,}")
_SMALL_WORDS = re.compile(r"(?<=[ -])(De|Du|Des|La|Le|Les|Sur|En|Et|D|L)(?=[ '-])")


class Vocabulary:
    def __init__(self, lexicons: Lexicons, prose_words: Sequence[str], random: Random) -> None:
        self._random = random
        self._lexicons = lexicons
        self._prose_words = prose_words
        self._first_name = self._weighted(lexicons.first_names, 0.55)
        self._surname = self._weighted(lexicons.surnames, 0.6)
        self._commune = self._weighted(lexicons.communes, 0.75)
        self._fakers = [Faker(locale) for locale in (*_LOCALES.split(), *_ROMANISED)]
        for faker in self._fakers:
            faker.seed_instance(random.getrandbits(32))

    def slots(self) -> dict[str, Callable[[], str]]:
        choice, lexicons = self._random.choice, self._lexicons
        french, english = self._fakers[0], self._fakers[_LOCALES.split().index("en_US")]
        labels = " ".join(lexicons.clinical_terms + lexicons.rare_diseases)
        disease_words = sorted(set(re.findall(r"(?<= )[a-zà-ÿ]{5,}\b", labels)))
        first_words = {brand.split()[0] for brand in lexicons.brands}
        namelike = sorted(first_words & lexicons.first_names.keys()) or sorted(first_words)
        return {
            "namelike_brand": lambda: choice(namelike).title(),
            "french_first": lambda: self._first_name().title(),
            "french_last": lambda: self._surname().title(),
            "foreign_first": self._pool("first_name", "first_romanized_name"),
            "foreign_last": self._pool("last_name", "last_romanized_name"),
            "english_first": english.first_name,
            "english_last": english.last_name,
            "english_word": english.word,
            "everyday_word": french.word,
            "invented": self._invented,
            "commune": self._commune,
            "any_country": french.country,
            "listed_hospital": lambda: self._recased(choice(lexicons.hospitals)),
            "brand": lambda: choice(lexicons.brands).split()[0].title(),
            "full_brand": lambda: self._recased(choice(lexicons.brands)),
            "listed_substance": lambda: choice(lexicons.substances).split(" (")[0].lower(),
            "abbreviation": lambda: choice(lexicons.abbreviations),
            "clinical_term": lambda: choice(lexicons.clinical_terms),
            "disease_word": lambda: choice(disease_words),
            "rare_disease": lambda: _in_sentence(choice(lexicons.rare_diseases)),
            "word": lambda: choice(self._prose_words if self._random.random() < 0.65 else disease_words),
        }

    def _weighted(self, counts: Mapping[str, int], power: float) -> Callable[[], str]:
        """Returns a draw that favours common entries, but less than life does."""
        entries, weights = list(counts), list(accumulate(count**power for count in counts.values()))
        return lambda: self._random.choices(entries, cum_weights=weights)[0]

    def _pool(self, method: str, romanised: str) -> Callable[[], str]:
        names: set[str] = set()
        for faker in self._fakers:
            draw = getattr(faker, romanised if faker.locales[0] in _ROMANISED else method)
            names.update(filter(_LATIN.fullmatch, (draw() for _ in range(400))))
        return partial(self._random.choice, sorted(names))

    def _invented(self) -> str:
        head, tail = self._surname(), self._random.choice((self._surname, self._first_name))()
        return (head[: self._random.randint(2, 5)] + tail[-self._random.randint(2, 5) :]).title()

    def _recased(self, capitals: str) -> str:
        if self._random.random() < 0.3:
            return capitals
        first, space, rest = _SMALL_WORDS.sub(lambda word: word[0].lower(), capitals.title()).partition(" ")
        return (first.upper() if len(first) <= 4 else first) + space + rest


def _in_sentence(label: str) -> str:
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def as_login(name: str) -> str:
    return re.sub(r"[^a-z-]", "", fold(name))
