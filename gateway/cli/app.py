"""The list of commands, and how an error ends one."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from paravent.cli import (
    anonymize,
    ask,
    audit,
    demo,
    doctor,
    dossier,
    erase,
    evaluate,
    export,
    hold,
    importing,
    ingest,
    key,
    receipt,
    review,
    risk,
    search,
    serve,
    store,
    subject,
    table,
    train,
)
from paravent.cli.common import BLOCKED, say
from paravent.errors import BlockedError, ParaventError

_COMMANDS = (
    demo.demo,
    anonymize.anonymize,
    ingest.ingest,
    search.search,
    ask.ask,
    erase.erase,
    erase.readmit,
    export.export,
    export.reidentify,
    serve.serve,
    evaluate.evaluate,
    train.train,
    doctor.doctor,
)
_GROUPS = {
    "import": importing.app,
    "review": review.app,
    "subject": subject.app,
    "receipt": receipt.app,
    "audit": audit.app,
    "hold": hold.app,
    "store": store.app,
    "key": key.app,
    "table": table.app,
    "risk": risk.app,
    "dossier": dossier.app,
}

app = typer.Typer(
    help="A privacy gateway for RAG over French medical and business documents.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
# Left to itself, the list of commands cuts each summary short.
for command in _COMMANDS:
    app.command(short_help=(command.__doc__ or "").partition("\n")[0])(command)
for name, group in _GROUPS.items():
    app.add_typer(group, name=name, short_help=group.info.help)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"paravent {version('paravent')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    # A short command would spend a quarter of its time looking for garbage among the libraries' objects.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="paravent")
    except ParaventError as error:
        say(str(error))
        sys.exit(BLOCKED if isinstance(error, BlockedError) else 1)
    except OSError as error:
        cause = error.strerror or type(error).__name__
        say(f"The system refused: {cause}. Check the paths, their permissions and the free space.")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("PARAVENT_DEBUG"):
            raise
        # Another library's message may quote the document.
        say(f"Unexpected {type(error).__name__}. PARAVENT_DEBUG=1 gives a traceback, maybe with clear text.")
        sys.exit(1)
