"""What the operator's commands share: their flags, and reading and writing receipts."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import open_context, print_json, say
from paravent.errors import ConfigurationError, InputError

if TYPE_CHECKING:
    from paravent.audit.receipt import Receipt
    from paravent.services import Context

OneSubject = Annotated[str, typer.Option("--subject", metavar="ID", help="The subject's id.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. The audit log records it.")]
ReceiptFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where receipts are written.")]

_MAX_FILE_BYTES = 2**20


@contextmanager
def signing_store(data: Path | None) -> Iterator["Context"]:
    """Opens the store to check a signature, when no public key was given."""
    try:
        with open_context(data, None) as context:
            yield context
    except ConfigurationError as error:
        if error.code != "no_store":
            raise
        raise InputError(
            "There is no store here to take the key from. Pass the operator's with --public-key."
        ) from None


def prepare(folder: Path) -> None:
    """Makes sure, before anything is erased, that its receipt has somewhere to go."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Name another folder with --out.") from None
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder} cannot be written to. Name another folder with --out.")


def write_receipt(receipt: "Receipt", folder: Path) -> Path:
    """Writes a receipt under a new name: an earlier copy may have been handed over with its salt."""
    from paravent.cli.notices import write_notices  # It imports this module.
    from paravent.connectors.disk import replacing

    path, copies = folder / f"receipt-{receipt.id}.json", 1
    while path.exists():
        copies += 1
        path = folder / f"receipt-{receipt.id}-{copies}.json"
    for suffix, text in {
        ".salt": receipt.salt,
        ".html": receipt.to_html(),
        ".json": receipt.to_json(),
    }.items():
        if text:
            with replacing(path.with_suffix(suffix)) as file:
                file.write(text.encode(errors="replace"))
    write_notices(receipt.notices, folder)
    return path


def save_receipt(receipt: "Receipt", folder: Path, as_json: bool) -> None:
    path = write_receipt(receipt, folder)
    if receipt.void:
        say("This receipt is void: the store was since restored without its ledger. Repeat the erasure.")
    say(
        "The receipt, with its printable .html page"
        + (" and the requester's .salt:" if receipt.salt else ":")
    )
    if as_json:
        say(str(path))
        print_json(receipt.to_dict())
    else:
        typer.echo(path)


def read_receipt(path: Path) -> "Receipt":
    from paravent.audit.receipt import Receipt

    if path.suffix.lower() in (".html", ".pdf", ".salt"):
        raise InputError(f"{path} is not the signed file. Name the .json file that came with it.")
    return Receipt.from_json(read_small(path))


def read_small(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if len(content) > _MAX_FILE_BYTES:
        raise InputError(f"{path} is over 1 MB, too large for a receipt or a key. Check the path.")
    return content


def counted(counts: Mapping[str, int]) -> str:
    return (
        ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts.items() if count) or "nothing"
    )
