"""paravent export and reidentify"""

import json
from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, open_context, printable, say
from paravent.cli.operating import OneSubject, Reason


def export(
    subject: OneSubject,
    reason: Reason,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Instead of standard output.")] = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Write all that is held on a subject (art. 15), in clear, as JSON. It is audited."""
    from paravent import services
    from paravent.connectors.disk import replacing

    with open_context(data, policy, "reidentify") as context:
        text = json.dumps(services.export(context, subject, reason), ensure_ascii=False, indent=2)
    if out is None:
        typer.echo(printable(text))
    else:
        with replacing(out) as file:
            file.write(f"{text}\n".encode(errors="backslashreplace"))
    say("The export is in clear, and may name other people: read it before handing it over.")


def reidentify(
    text: Annotated[str, typer.Argument(help="Text with aliases, such as [PERSONNE_002].")],
    subject: OneSubject,
    reason: Reason,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Put one subject's values back in place of their aliases. It is audited."""
    from paravent.services import reidentify_text

    with open_context(data, policy, "reidentify") as context:
        typer.echo(printable(reidentify_text(context, text, subject, reason)))
