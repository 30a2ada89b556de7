"""paravent export and reidentify"""

import json
from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, open_context, printable, say
from paravent.cli.operating import OneSubject, Reason

_PRINTED_SETTINGS = ("controller", "dpo_contact", "processing_purposes")


def export(
    subject: OneSubject,
    reason: Reason,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Instead of standard output. A .html is the readable one."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="fr|en", help="Write the readable document, in this language.")
    ] = None,
    show_others: Annotated[
        bool, typer.Option("--show-others", help="Leave other people's identifiers in the readable document.")
    ] = False,
    own: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="An address or a number that is theirs, and so is not withheld."),
    ] = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Write all that is held on a subject (art. 15), in clear, as JSON or to be read. It is audited."""
    suffix = out.suffix.lower() if out else ""
    if language and (as_json or suffix not in ("", ".html", ".htm")):
        raise typer.BadParameter("the readable document is HTML: name a .html file, and leave out --json.")
    if suffix == ".pdf":
        raise typer.BadParameter("name a .json or a .html file. A browser prints the second as a PDF.")
    is_readable = bool(language) or (suffix in (".html", ".htm") and not as_json)
    from paravent import services
    from paravent.connectors.disk import replacing

    with open_context(data, policy, "reidentify") as context:
        if is_readable:
            text = services.export_html(
                context,
                subject,
                reason,
                language=(language or "fr").lower(),
                show_others=show_others,
                own=own or (),
            )
        else:
            text = json.dumps(services.export(context, subject, reason), ensure_ascii=False, indent=2)
        blanks = [name for name in _PRINTED_SETTINGS if is_readable and not getattr(context.settings, name)]
    if out is None:
        typer.echo(printable(text))
    else:
        with replacing(out) as file:
            file.write(f"{text}\n".encode(errors="backslashreplace"))
    if blanks:
        say(f"It has blanks to fill in. Set {', '.join(f'PARAVENT_{name.upper()}' for name in blanks)}.")
    if is_readable and not show_others:
        say("Other people's identifiers are withheld, where they were detected: read it before sending it.")
        say("If their own address or number is withheld too, give it with --own.")
    else:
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
