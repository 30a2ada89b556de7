"""paravent ingest"""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import BLOCKED, Data, Json, PolicyName, open_context, print_json, progress, say
from paravent.cli.files import (
    BirthDate,
    ColumnRules,
    FamilyName,
    GivenName,
    flagged_columns,
    flagged_subject,
    one_line,
)
from paravent.errors import InputError

if TYPE_CHECKING:
    from paravent.services import FileResult, SyncReport

_SOURCE_URL = "PARAVENT_SOURCE_URL"
_SHOWN = ("name", "status", "reason", "code", "subjects", "parts", "notes")

Paths = Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files or folders.")]
Subjects = Annotated[
    list[str] | None,
    typer.Option("--subject", metavar="ID", help="Whose the files are. Repeat it for a shared document."),
]
Units = Annotated[
    list[str] | None,
    typer.Option("--unit", metavar="NAME", help="A unit that cares for the files' subjects."),
]
Manifest = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table or JSON file that says whose each file is.")
]
Reference = Annotated[
    bool, typer.Option("--reference", help="The files are about nobody, such as protocols.")
]
ByFolder = Annotated[
    bool, typer.Option("--by-folder", help="Each subfolder's name is a subject's id, whatever it looks like.")
]
Sql = Annotated[
    str | None,
    typer.Option(metavar="QUERY", help="Ingest this query's rows from the database at PARAVENT_SOURCE_URL."),
]
Replace = Annotated[
    bool,
    typer.Option("--replace", help="Remove the rows that an export or a query had before and no longer has."),
]
Sync = Annotated[
    bool, typer.Option("--sync", help="Also follow the files that were deleted, renamed or moved.")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="With --sync: say what would go, and change nothing.")
]
AllowDeletions = Annotated[
    int, typer.Option(metavar="N", min=0, help="With --sync: accept up to N deletions, whatever their share.")
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help='Share the files among a Ray cluster: HOST:PORT or "local".'),
]


def ingest(
    paths: Paths = None,
    subject: Subjects = None,
    given_name: GivenName = None,
    family_name: FamilyName = None,
    birth_date: BirthDate = None,
    manifest: Manifest = None,
    by_folder: ByFolder = False,
    reference: Reference = False,
    sql: Sql = None,
    column: ColumnRules = None,
    replace: Replace = False,
    unit: Units = None,
    sync: Sync = False,
    dry_run: DryRun = False,
    allow_deletions: AllowDeletions = 0,
    ray: Ray = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Pseudonymise, verify and index files. Run it again to resume, or after files have changed."""
    from paravent.connectors.sources.batch import gather, require_named_columns
    from paravent.connectors.sources.identity import KEYED_ON_NIR, is_nir
    from paravent.connectors.sources.tables.sql import SqlLoader
    from paravent.services import FolderSync, backfill, ingest_files, ingest_query
    from paravent.subject import unit_names

    if not (paths or manifest or sql):
        raise typer.BadParameter("give files, folders, --manifest or --sql.")
    if (given_name or family_name or birth_date) and len(subject or ()) != 1:
        raise typer.BadParameter("a name or a birth date goes with one --subject.")
    if reference and (subject or manifest or by_folder):
        raise typer.BadParameter("--reference is for files about nobody, so it takes no subject.")
    if (dry_run or allow_deletions) and not sync:
        raise typer.BadParameter("--dry-run and --allow-deletions go with --sync.")
    if sync and (sql or not paths):
        raise typer.BadParameter("--sync follows folders. Give one, and no --sql.")
    if ray and sql:
        raise typer.BadParameter("--ray shares out files. Run --sql without it.")
    # An address holds a password, which every user could read on a command line.
    if sql and not os.environ.get(_SOURCE_URL):
        raise typer.BadParameter(
            f"set {_SOURCE_URL} to the database's address, as postgresql://user@host/name."
        )
    if unit and reference:
        raise typer.BadParameter("--reference is for files about nobody, so it takes no --unit.")
    units = unit_names(unit or ())
    subjects = tuple(flagged_subject(each, given_name, family_name, birth_date) for each in subject or ())
    if any(is_nir(each.id) for each in subjects):
        raise InputError(KEYED_ON_NIR, code=KEYED_ON_NIR.code)
    entries = [
        dataclasses.replace(each, replaces=replace, units=units)
        for each in gather(paths or [], manifest, subjects)
    ]

    results = []
    with open_context(data, policy, create=not dry_run) as context, progress() as bars:
        columns = flagged_columns(column, context.policy.entities)
        query = SqlLoader(os.environ[_SOURCE_URL], sql, columns) if sql else None
        require_named_columns(columns, entries, query)
        folders = FolderSync(context, paths or [], entries, allow_deletions) if sync else None
        if folders and (dry_run or folders.preview().refusal):
            raise typer.Exit(_said_plan(folders.preview(), as_json))
        entries = folders.begin() if folders else entries
        files, parts = bars.add_task("Files", total=len(entries)), count(1)

        def on_part() -> None:
            bars.update(files, description=f"Files ({next(parts):,} steps)")

        run = partial(backfill, address=ray) if ray else partial(ingest_files, on_part=on_part)
        for result in run(context, entries, reference=reference, by_folder=by_folder, columns=columns):
            bars.advance(files)
            results.append(_said(result))
        if query:
            result = ingest_query(
                context, query, subjects, reference=reference, replaces=replace, units=units, on_part=on_part
            )
            results.append(_said(result))
        followed = _said_gone(folders.finish(results)) if folders else {}
    counts = _counts(results)
    say(", ".join(f"{total} {status}" for status, total in counts.items()) + ".")
    for hint in _hints(results):
        say(hint)
    if as_json:
        shown = [{key: getattr(each, key) for key in _SHOWN} for each in results]
        print_json({**counts, "files": shown, **followed})
    raise typer.Exit(_exit_status(results))


def _said(result: "FileResult") -> "FileResult":
    owners = ", ".join(result.subjects[:3]) + (", ..." if result.subjects[3:] else "")
    details: list[str] = [result.reason] if result.reason else []
    if len(result.parts) > 1:
        details.append("Its parts: " + ", ".join(f"{n} {status}" for status, n in result.parts.items()) + ".")
    line = f"{result.status:11}  {result.name}" + (f" ({owners})" if owners else "")
    say(one_line(f"{line}: {' '.join([*details, *result.notes])}".removesuffix(": ")))
    return result


def _said_gone(report: "SyncReport") -> dict[str, object]:
    for gone in report.gone:
        name = (gone.name or "a held file") + (f" ({gone.subject})" if gone.subject else "")
        say(
            one_line(f"{gone.status:11}  {name}: " + (f"now {gone.moved_to}" if gone.moved_to else "deleted"))
        )
    counts = Counter(gone.status for gone in report.gone)
    say("Gone from the folder: " + (", ".join(f"{n} {each}" for each, n in counts.items()) or "none") + ".")
    return {"gone": [dataclasses.asdict(gone) for gone in report.gone]}


def _said_plan(report: "SyncReport", as_json: bool) -> int:
    for name in report.new:
        say(one_line(f"{'new':11}  {name}"))
    gone = _said_gone(report)
    say(f"{report.refusal} The flag is --allow-deletions." if report.refusal else "Nothing was changed.")
    if as_json:
        print_json({**gone, "new": report.new, "refusal": report.refusal})
    return 1 if report.refusal else 0


def _hints(results: Sequence["FileResult"]) -> Iterator[str]:
    """Names the flags that the causes call for, once for the whole run."""
    if any(result.code == "no_subject" for result in results):
        yield (
            "To say whose a file is, give --subject, --manifest, --by-folder, --column NAME=subject "
            "or --reference."
        )
    if any(result.earlier_rows_kept for result in results):
        yield "If an export corrects the earlier one, run again with --replace to remove the rows kept."


def _counts(results: Iterable["FileResult"]) -> dict[str, int]:
    counts = Counter(result.status for result in results)
    return {status: counts[status] for status in ("indexed", "unchanged", "quarantined", "rejected")}


def _exit_status(results: Sequence["FileResult"]) -> int:
    if any(result.status == "rejected" and not result.blocked for result in results):
        return 1
    return BLOCKED if any(result.status in ("quarantined", "rejected") for result in results) else 0
