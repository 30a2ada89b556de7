"""paravent anonymize"""

import json
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import (
    BLOCKED,
    Data,
    Json,
    PolicyName,
    SubjectId,
    open_context,
    printable,
    progress,
    say,
)
from paravent.cli.files import (
    BirthDate,
    ColumnRules,
    FamilyName,
    GivenName,
    flagged_columns,
    flagged_subject,
    one_line,
)
from paravent.errors import BlockedError, ConfigurationError, InputError, PermissionDeniedError, SubjectError

if TYPE_CHECKING:
    from paravent.connectors.sources.listing import FileEntry
    from paravent.services import FileCopy, Sender

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Files or folders, or - for standard input.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE|DIR",
        help="Write here. DOCX, CSV and XLSX keep their format, and a PDF or a scan may be a .pdf. "
        "In a folder, files get neutral names.",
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
    pdf: Annotated[bool, typer.Option("--pdf", help="In a folder, write PDFs and scans as PDF.")] = False,
    recipient: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who receives the copies. It needs a store.")
    ] = None,
    data: Data = None,
) -> None:
    """Pseudonymise files: print their text, or write copies with their reports. Aliases have no way back."""
    from paravent.connectors.sources.batch import require_named_columns
    from paravent.policies.schema import Policy
    from paravent.services import FileAnonymizer, Sender
    from paravent.settings import Settings

    if out and as_json:
        raise typer.BadParameter("--json prints on standard output, so it does not go with --out.")
    if pdf and (not out or (_is_a_file(out) and out.suffix.lower() != ".pdf")):
        raise typer.BadParameter("--pdf needs --out, with a folder or a .pdf file.")
    settings = Settings.load()
    loaded = Policy.load(policy or settings.policy)
    columns, person = flagged_columns(column, loaded.entities), None
    if subject or given_name or family_name or birth_date:
        person = flagged_subject(subject or secrets.token_hex(8), given_name, family_name, birth_date)
    run, entries = FileAnonymizer(loaded, settings, person, columns), list(_entries(files))
    if out and any(entry.source.origin == str(out.resolve()) for entry in entries):
        raise InputError("--out would replace a file that is being read. Give another name.")
    if out and _is_a_file(out) and len(entries) > 1:
        raise typer.BadParameter("with several files, --out is a folder.")
    require_named_columns(columns, entries)

    failures, numbers, origins = set(), count(1), set[int]()
    with ExitStack() as stack:
        context, is_wanted = None, data is not None or recipient is not None
        try:
            context = stack.enter_context(open_context(data, policy)) if is_wanted or out else None
        except ConfigurationError as error:
            if is_wanted or error.code != "no_store":
                raise
        sender, bars = Sender(run, context, recipient), stack.enter_context(progress())
        for rank, entry in enumerate(bars.track(entries, description="Files") if out else entries, 1):
            try:
                copy = sender.open(entry)
                if out:
                    path = out if _is_a_file(out) else _free_name(out, copy.suffix(pdf), numbers)
                    sender.write(copy, path, is_named_here=path != out)
                    say(one_line(f"{entry.source.name} -> {path}"))
                    origins |= copy.origins
                else:
                    _print(sender, copy, rank, len(entries), as_json)
                for note in copy.loader.notes:
                    say(one_line(f"{entry.source.name}: {note}"))
            except (InputError, BlockedError, PermissionDeniedError, SubjectError) as error:
                say(one_line(f"{entry.source.name}: {error}"))
                failures.add(BLOCKED if isinstance(error, BlockedError) else 1)
    if len(origins) > 1:
        say("Each subject, or else each file, has its own origin of dates: J+n does not compare across them.")
    raise typer.Exit(min(failures, default=0))


def _entries(files: Sequence[Path]) -> Iterator["FileEntry"]:
    """Lists the files. A folder's manifest says whose they are, and is not one of them."""
    from paravent.connectors.sources.batch import MANIFESTS, gather
    from paravent.connectors.sources.limits import MAX_FILE_BYTES
    from paravent.connectors.sources.listing import FileEntry, list_files
    from paravent.connectors.sources.source import Source

    if Path("-") in files:
        yield FileEntry(Source("standard input", sys.stdin.buffer.read(MAX_FILE_BYTES + 1)))
    paths = [path for path in files if path != Path("-")]
    why = "Give its own folder, for it to be used."
    try:
        entries = gather(paths, None, ())
    except InputError as error:  # Its files can do without it.
        entries, why = list(list_files(paths)), str(error)
    for entry in entries:
        if entry.folders and Path(entry.source.name).name in MANIFESTS:
            say(one_line(f"{entry.source.name}: A manifest is not copied, and this one is not used. {why}"))
        else:
            yield entry


def _is_a_file(out: Path) -> bool:
    return bool(out.suffix) and not out.is_dir()


def _free_name(folder: Path, suffix: str, numbers: Iterator[int]) -> Path:
    """Numbers a copy, for the original name often says whose the file is."""
    paths = (folder / f"document-{number:03}{suffix}" for number in numbers)
    return next(path for path in paths if not path.exists())


def _print(sender: "Sender", copy: "FileCopy", rank: int, files: int, as_json: bool) -> None:
    if as_json:  # One line for each file.
        typer.echo(printable(json.dumps({"file": rank, **asdict(sender.result(copy))}, ensure_ascii=False)))
        return
    piece = ""
    for place, piece in enumerate(sender.text(copy)):
        if files > 1 and not place:
            typer.echo(f"==> document {rank} <==")
        typer.echo(printable(piece), nl=False)
    if not piece.endswith("\n"):
        typer.echo()
