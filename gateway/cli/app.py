"""The list of commands, and how an error ends one."""

import os
import sys

import typer

from paravent.cli import anonymize, ask, evaluate, ingest, review, search, table, train
from paravent.cli.common import BLOCKED, say
from paravent.errors import BlockedError, ParaventError

app = typer.Typer(
    help="A privacy gateway for RAG over French medical and business documents.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (anonymize.anonymize, ingest.ingest, search.search, ask.ask, evaluate.evaluate, train.train):
    app.command()(command)
app.add_typer(review.app, name="review")
app.add_typer(table.app, name="table")


def main() -> None:
    try:
        app(prog_name="paravent")
    except ParaventError as error:
        say(str(error))
        sys.exit(BLOCKED if isinstance(error, BlockedError) else 1)
    except OSError as error:
        say(f"The system refused: {error.strerror}. Check the paths, their permissions and the free space.")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("PARAVENT_DEBUG"):
            raise
        # Another library's message may quote the document.
        say(
            f"Unexpected {type(error).__name__}. Set PARAVENT_DEBUG=1 for a traceback, which may show clear text."
        )
        sys.exit(1)
