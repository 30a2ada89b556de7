"""Gathers the rules, one file for each family of identifiers. They read the spellings of `Page`."""

from paravent.detect.patterns import contacts, dates, institutions, numbers, people, places, traits
from paravent.detect.rule import Rule

FAMILIES: dict[str, tuple[Rule, ...]] = {
    "people": people.RULES,
    "contacts": contacts.RULES,
    "numbers": numbers.RULES,
    "dates": dates.RULES,
    "places": places.RULES,
    "institutions": institutions.RULES,
    "traits": traits.RULES,
}
# Longer phrases that disarm the cue they start with.
NOT_CUES = (*people.NOT_CUES, *places.NOT_CUES, *institutions.NOT_CUES)
