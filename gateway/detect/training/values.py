"""The slots that reshape other slots: a name in capitals, a number with its digits spaced."""

from collections.abc import Callable
from random import Random

from paravent.detect.training.grammar import Grammar
from paravent.detect.training.vocabulary import Vocabulary, as_login


def build_grammar(vocabulary: Vocabulary, random: Random) -> Grammar:
    slots = vocabulary.slots()
    grammar = Grammar(random, slots)

    def reshaped(source: str, change: Callable[[str], str]) -> Callable[[], str]:
        return lambda: change(grammar.text(source))

    def separated(text: str) -> str:
        """Puts one separator in place of every "~", as a writer keeps to one."""
        return text.replace("~", grammar.text("{separator}"))

    def dated(text: str) -> str:
        return text.replace("~", grammar.text("{date_separator}"))

    def split(word: str) -> str:
        place = random.randint(1, max(1, len(word) - 1))
        return f"{word[:place]} {word[place:]}"

    for name in (
        "first",
        "last",
        "town",
        "heading",
        "word",
        "brand",
        "street",
        "month",
        "any_word",
        "maker",
        "substance",
        "abbreviation",
        "clinical_term",
        "clipped",
        "label",
        "goods",
        "firm",
        "coined_firm",
        "topic",
    ):
        slots[f"{name}_capitals"] = reshaped(f"{{{name}}}", str.upper)
    titled = "word heading month substance any_word disease abbreviation clinical_term clipped label"
    for name in (
        *titled.split(),
        "english_word",
        "everyday_word",
        "rare_word",
        "participle",
        "named_thing",
        "stem",
    ):
        slots[f"{name}_title"] = reshaped(f"{{{name}}}", lambda text: text[:1].upper() + text[1:])
    for name in "first", "last", "town", "brand":
        slots[f"{name}_lower"] = reshaped(f"{{{name}}}", as_login)
    for name in "french_first", "commune", "firm", "goods":
        slots[f"{name}_typed"] = reshaped(f"{{{name}}}", str.lower)
    slots["dotted_acronym"] = reshaped("{short_acronym}", lambda letters: ".".join(letters) + ".")
    slots["stem"] = reshaped("{word}", lambda word: word[: random.randint(4, 7)].rstrip("aeéiou") or word)
    slots["cut_word"] = reshaped("{disease_word}", lambda word: word[: random.randint(4, 7)])
    for name in "first", "last", "last_capitals":
        slots[f"split_{name}"] = reshaped(f"{{{name}}}", split)
    slots["initial"] = reshaped("{french_first}", lambda name: name[0])
    slots["initial_lower"] = reshaped("{french_first}", lambda name: as_login(name)[:1])
    for name in "phone", "nir", "id":
        slots[f"separated_{name}"] = reshaped(f"{{{name}_groups}}", separated)
    slots["boxed_nir"] = reshaped("{1|2}{#2}{01-12}{#10}", " ".join)
    slots["boxed_date"] = reshaped("{01-31}{01-12}{birth_year}", " ".join)
    slots["numeric_date"] = reshaped("{date_groups}", dated)
    slots["numeric_birth_date"] = reshaped("{birth_groups}", dated)
    return grammar
