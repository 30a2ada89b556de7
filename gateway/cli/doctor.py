"""paravent doctor"""

from dataclasses import asdict

import typer

from paravent.cli.common import Data, Json, PolicyName, print_json, printable


def doctor(data: Data = None, policy: PolicyName = None, as_json: Json = False) -> None:
    """Check the policy, the store and where its parts lie. Warnings alone end with status 0."""
    from paravent.services import examine
    from paravent.settings import Settings

    checks = examine(Settings.load(data=data, policy=policy))
    if as_json:
        print_json([asdict(check) for check in checks])
    else:
        for check in checks:
            typer.echo(printable(f"{check.level:8} {check.topic:11} {check.message}"))
    if any(check.level == "failure" for check in checks):
        raise typer.Exit(1)
