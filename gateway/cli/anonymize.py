"""paravent anonymize"""

import json
import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import BLOCKED, Json, PolicyName, SubjectId, printable, progress, say
from paravent.cli.files import (
    BirthDate,
    ColumnRules,
    FamilyName,
    GivenName,
    flagged_columns,
    flagged_subject,
    one_line,
)
from paravent.errors import BlockedError, InputError

if TYPE_CHECKING:
    from paravent.connectors.sources.listing import FileEntry
    from paravent.connectors.sources.loader import SourceLoader
    from paravent.services import FileAnonymizer

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Files or folders, or - for standard input.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE|DIR",
        help="Write here. DOCX, CSV and XLSX keep their format. In a folder, files get neutral names.",
    ),
]


def anonymize(
    files: Files,
    out: Out = None,
    subject: SubjectId = None,
    given_name: GivenName = None,
    family_name: FamilyName = None,
    birth_date: BirthDate = None,
    column: ColumnRules = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Pseudonymise files and print their text. Nothing is stored, so the aliases have no way back."""
    from paravent.connectors.sources.batch import require_named_columns
    from paravent.policies.schema import Policy
    from paravent.services import FileAnonymizer
    from paravent.settings import Settings

    if out and as_json:
        raise typer.BadParameter("--json prints on standard output, so it does not go with --out.")
    settings = Settings.load()
    loaded = Policy.load(policy or settings.policy)
    columns, person = flagged_columns(column, loaded.entities), None
    if subject or given_name or family_name or birth_date:
        person = flagged_subject(subject or secrets.token_hex(8), given_name, family_name, birth_date)
    anonymizer, entries = FileAnonymizer(loaded, settings, person, columns), list(_entries(files))
    if out and any(entry.source.origin == str(out.resolve()) for entry in entries):
        raise InputError("--out would replace a file that is being read. Give another name.")
    require_named_columns(columns, entries)

    failures, numbers = set(), count(1)
    with progress() as bars:
        for rank, entry in enumerate(bars.track(entries, description="Files") if out else entries, 1):
            try:
                if entry.fault:
                    raise InputError(entry.fault, code=entry.fault.code)
                loader = anonymizer.loader(entry.source)
                if out:
                    path = _destination(out, len(entries), anonymizer.suffix(loader), numbers)
                    anonymizer.write(loader, path)
                    say(one_line(f"{entry.source.name} -> {path}"))
                else:
                    _print(anonymizer, loader, rank, len(entries), as_json)
                for note in loader.notes:
                    say(one_line(f"{entry.source.name}: {note}"))
            except (InputError, BlockedError) as error:
                say(one_line(f"{entry.source.name}: {error}"))
                failures.add(BLOCKED if isinstance(error, BlockedError) else 1)
    raise typer.Exit(min(failures, default=0))


def _entries(files: Sequence[Path]) -> Iterator["FileEntry"]:
    from paravent.connectors.sources.limits import MAX_FILE_BYTES
    from paravent.connectors.sources.listing import FileEntry, list_files
    from paravent.connectors.sources.source import Source

    if Path("-") in files:
        yield FileEntry(Source("standard input", sys.stdin.buffer.read(MAX_FILE_BYTES + 1)))
    yield from list_files(path for path in files if path != Path("-"))


def _destination(out: Path, files: int, suffix: str, numbers: Iterator[int]) -> Path:
    if out.suffix and not out.is_dir():
        if files > 1:
            raise typer.BadParameter("with several files, --out is a folder.")
        return out
    # The original name often says whose the file is.
    paths = (out / f"document-{number:03}{suffix}" for number in numbers)
    return next(path for path in paths if not path.exists())


def _print(
    anonymizer: "FileAnonymizer", loader: "SourceLoader", rank: int, files: int, as_json: bool
) -> None:
    if as_json:  # One line for each file.
        typer.echo(
            printable(json.dumps({"file": rank, **asdict(anonymizer.result(loader))}, ensure_ascii=False))
        )
        return
    piece = ""
    for place, piece in enumerate(anonymizer.text(loader)):
        if files > 1 and not place:
            typer.echo(f"==> document {rank} <==")
        typer.echo(printable(piece), nl=False)
    if not piece.endswith("\n"):
        typer.echo()
