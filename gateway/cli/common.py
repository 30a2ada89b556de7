"""Flags and output that the commands share."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from langchain_core.documents import Document
    from rich.progress import Progress

    from paravent.gateway import Gateway
    from paravent.services import Context

BLOCKED = 3

Data = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The store's folder.  [default: data]")
]
PolicyName = Annotated[
    str | None,
    typer.Option(
        "--policy", metavar="NAME|FILE", help="hds, strict, mask, business or a YAML file.  [default: hds]"
    ),
]
SubjectId = Annotated[str | None, typer.Option("--subject", metavar="ID", help="The subject's id.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON on standard output.")]


def say(message: str) -> None:
    """Messages go to standard error, so that standard output holds the result alone."""
    typer.echo(message, err=True)


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, ensure_ascii=False, indent=2, default=str))


@contextmanager
def progress() -> Iterator["Progress"]:
    """Bars on standard error, drawn only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:
        yield bars


@contextmanager
def open_context(
    data: Path | None, policy: str | None, *permissions: str, create: bool = False
) -> Iterator["Context"]:
    from paravent.gateway import context_of

    with open_gateway(data, policy, *permissions, create=create) as gateway:
        yield context_of(gateway)


def open_gateway(
    data: Path | None, policy: str | None, *extra_permissions: str, create: bool = False
) -> "Gateway":
    """Opens the store under the user's name, which the audit log records.

    Whoever runs the command can read the master key, so a flag that needs a permission grants it.
    """
    from paravent.caller import DEFAULT_PERMISSIONS, Caller, system_caller
    from paravent.gateway import Gateway

    caller = Caller(system_caller().name, DEFAULT_PERMISSIONS | set(extra_permissions))
    return Gateway.open(data, policy, caller=caller, create=create)


def printable(text: str) -> str:
    """A document's control characters must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def passage_json(passage: "Document") -> dict[str, Any]:
    return {"id": passage.id, "text": passage.page_content, "metadata": passage.metadata}
