"""paravent ingest"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import BLOCKED, Data, Json, PolicyName, open_gateway, print_json, progress, say
from paravent.cli.files import (
    BirthDate,
    ColumnRules,
    FamilyName,
    GivenName,
    flagged_columns,
    flagged_subject,
    one_line,
    warn_of_unused,
)

if TYPE_CHECKING:
    from paravent.connectors.sources.listing import Entry
    from paravent.services.ingest_files import FileResult
    from paravent.subject import Subject

Paths = Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files or folders.")]
Subjects = Annotated[
    list[str] | None,
    typer.Option("--subject", metavar="ID", help="Whose the files are. Repeat it for a shared document."),
]
Manifest = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table or JSON file that says whose each file is.")
]
Reference = Annotated[
    bool, typer.Option("--reference", help="The files are about nobody, such as protocols.")
]


def ingest(
    paths: Paths = None,
    subject: Subjects = None,
    given_name: GivenName = None,
    family_name: FamilyName = None,
    birth_date: BirthDate = None,
    manifest: Manifest = None,
    reference: Reference = False,
    column: ColumnRules = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Pseudonymise, verify and index files. Run it again to resume, or after files have changed."""
    from paravent.services.ingest_files import ingest_files

    if not (paths or manifest):
        raise typer.BadParameter("give files, folders or --manifest.")
    if (given_name or family_name or birth_date) and len(subject or ()) != 1:
        raise typer.BadParameter("a name or a birth date goes with one --subject.")
    if reference and (subject or manifest):
        raise typer.BadParameter("--reference is for files about nobody, so it takes no subject.")
    subjects = tuple(flagged_subject(each, given_name, family_name, birth_date) for each in subject or ())
    entries = _entries(paths or [], manifest, subjects)

    results = []
    with open_gateway(data, policy, create=True) as gateway, progress() as bars:
        columns = flagged_columns(column, gateway._context.policy.entities)
        settled = ingest_files(gateway._context, entries, reference=reference)
        for result in bars.track(settled, total=len(entries), description="Files"):
            results.append(result)
            say(_line(result))
    counts = _counts(results)
    say(", ".join(f"{count} {status}" for status, count in counts.items()) + ".")
    if as_json:
        print_json({**counts, "files": [asdict(result) for result in results]})
    raise typer.Exit(1 if warn_of_unused(columns) else _exit_status(results))


def _entries(paths: Sequence[Path], manifest: Path | None, subjects: tuple["Subject", ...]) -> list["Entry"]:
    from paravent.connectors.sources.listing import list_files
    from paravent.connectors.sources.manifest import read_manifest

    if manifest:
        return read_manifest(manifest)
    return [replace(entry, subjects=subjects) for entry in list_files(paths)]


def _line(result: "FileResult") -> str:
    return one_line(f"{result.status:9}  {result.name}" + (f": {result.reason}" if result.reason else ""))


def _counts(results: Iterable["FileResult"]) -> dict[str, int]:
    counts = Counter(result.status for result in results)
    return {status: counts[status] for status in ("indexed", "unchanged", "held", "rejected")}


def _exit_status(results: Sequence["FileResult"]) -> int:
    if any(result.status == "rejected" and not result.blocked for result in results):
        return 1
    return BLOCKED if any(result.status in ("held", "rejected") for result in results) else 0
