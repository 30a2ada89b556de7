"""Flags that `ingest` and `anonymize` share."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import printable

if TYPE_CHECKING:
    from paravent.connectors.sources.tables.rows import Columns
    from paravent.subject import Subject

GivenName = Annotated[str | None, typer.Option(metavar="NAME", help="The subject's given name.")]
FamilyName = Annotated[str | None, typer.Option(metavar="NAME", help="The subject's family name.")]
BirthDate = Annotated[str | None, typer.Option(metavar="DATE", help="As 1951-04-02 or 02/04/1951.")]
ColumnRules = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=RULE",
        help="What a table's column holds: subject, given_name, family_name, birth_date, "
        "an entity type such as PHONE, text, or drop.",
    ),
]


def flagged_subject(subject_id: str, given: str | None, family: str | None, born: str | None) -> "Subject":
    from paravent.connectors.sources.identity import birth_date
    from paravent.subject import Subject

    return Subject(subject_id, given, family, birth_date(born))


def flagged_columns(written: Iterable[str] | None, entities: Iterable[str]) -> "Columns":
    from paravent.connectors.sources.tables.rows import Columns
    from paravent.policies.columns import IDENTITY_ENTITIES

    # "birth_date" is both a field of the subject and an entity type, and the field wins.
    spellings = {rule.lower(): rule for rule in (*entities, *IDENTITY_ENTITIES, "text", "drop")}
    rules = {}
    for name, _, rule in (each.rpartition("=") for each in written or ()):
        if not name or rule.strip().lower() not in spellings:
            raise typer.BadParameter("write a rule as NAME=RULE, such as ipp=subject or tel=PHONE.")
        rules[name] = spellings[rule.strip().lower()]
    return Columns(rules)


def one_line(text: str) -> str:
    """A file's name may hold a line break."""
    return re.sub(r"[\n\t]", " ", printable(text))
