"""Replacing findings as the policy says."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from paravent.alias_format import OLD_AGE
from paravent.dates import parse_date
from paravent.errors import BlockedError
from paravent.finding import Action, Finding
from paravent.normalise import fold
from paravent.policies.public import WELL_KNOWN_DAYS, may_be_public_day
from paravent.policies.schema import Policy
from paravent.spans import range_of
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable, is_birth_date
from paravent.transform.cues import cues_before, patient_sex


@dataclass(frozen=True)
class Rewritten:
    """Holds unverified text. `ends` has where each replacement ends, here and in the original."""

    text: str = field(repr=False)
    ends: list[tuple[int, int]]

    def original_offset(self, offset: int) -> int:
        """Maps an offset that lies outside the replacements back to the original."""
        end, original_end = self.ends[bisect_right(self.ends, offset, key=lambda pair: pair[0]) - 1]
        return original_end + offset - end


def rewrite(
    text: str,
    findings: Sequence[Finding],
    policy: Policy,
    table: AliasTable,
    subject: Subject | None,
    fixed: Mapping[Finding, str] | None = None,
) -> Rewritten:
    """Replaces the findings, which are sorted and do not overlap. `fixed` has those already replaced."""
    given = dict(fixed or {})
    hidden = [finding for finding in findings if finding.action != "keep"]
    _refuse_blocked(hidden, policy)
    _note_public_days(text, hidden, table)
    names = [f for f in hidden if f.entity == "PERSON" and f.action == "alias" and f not in given]
    if names:
        mentions = [(text[name.start : name.end], cues_before(text, name.start)) for name in names]
        aliases = table.aliases_for_people(
            mentions, policy.entities["PERSON"].label, subject, patient_sex(text)
        )
        given |= {name: f"[{alias}]" for name, alias in zip(names, aliases, strict=True)}

    pieces: list[str] = []
    ends = [(0, 0)]
    for finding in hidden:
        length, copied = ends[-1]
        if finding.start < copied:
            raise BlockedError(
                "Blocked: two findings overlap, which is a fault in Paravent. Please report it."
            )
        written = text[finding.start : finding.end]
        pieces += (
            text[copied : finding.start],
            given.get(finding)
            or replacement_for(written, finding.entity, finding.action, policy, table, subject),
        )
        ends.append((length + len(pieces[-2]) + len(pieces[-1]), finding.end))
    return Rewritten("".join([*pieces, text[ends[-1][1] :]]), ends)


def _note_public_days(text: str, hidden: Sequence[Finding], table: AliasTable) -> None:
    dates = [finding for finding in hidden if finding.entity == "DATE"]
    folded = fold(text) if dates else ""
    for start, end in map(range_of, dates):
        day = parse_date(text[start:end])
        if day and (day in WELL_KNOWN_DAYS or may_be_public_day(folded, start, end)):
            table.make_public(day)


def _refuse_blocked(findings: Sequence[Finding], policy: Policy) -> None:
    if blocked := Counter(finding.entity for finding in findings if finding.action == "block"):
        listed = ", ".join(f"{count} {entity}" for entity, count in blocked.items())
        raise BlockedError(
            f'Blocked: the text carries {listed}; policy "{policy.name}" blocks it. Remove it from the text.'
        )


def replacement_for(
    written: str,
    entity: str,
    action: Action,
    policy: Policy,
    table: AliasTable,
    subject: Subject | None = None,
) -> str:
    if action == "mask":
        return policy.mask
    if action == "generalise":
        return _generalise(written, entity) or policy.mask
    day = parse_date(written) if entity in ("DATE", "BIRTH_DATE") else None
    if day and action == "shift":
        # A public day would give the shift away.
        return policy.mask if table.is_public(day) else f"{table.shifted(day):%d/%m/%Y}"
    alias = table.alias_for(entity, policy.entities[entity].label, written)
    # A birth date's distance from the other dates would be an exact age, whatever it was detected as.
    # A public day's would give them all away.
    has_interval = day and entity == "DATE" and not (is_birth_date(written, subject) or table.is_public(day))
    return f"[{alias} {table.interval(day)}]" if day and has_interval else f"[{alias}]"


def _generalise(written: str, entity: str) -> str | None:
    if entity == "AGE":
        return OLD_AGE
    if entity == "POSTCODE":
        postcode = re.fullmatch(r"([0-9]{2}) ?[0-9]{3}", written)
        return f"[{postcode[1]}xxx]" if postcode else None
    if day := parse_date(written):
        return f"[{day.year}]"
    year = re.search(r"\b(?:19|20)[0-9]{2}\b", written)
    return f"[{year[0]}]" if year else None
