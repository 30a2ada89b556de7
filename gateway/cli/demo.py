"""paravent demo"""

from pathlib import Path
from typing import Annotated

import typer

from paravent.errors import InputError


def demo(
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the demo's store in this new folder.")
    ] = None,
) -> None:
    """Take six invented patients' records through the real pipeline: ingest, ask, block, erase."""
    import tempfile

    from paravent.cli.tour import Tour

    if data is None:
        with tempfile.TemporaryDirectory(prefix="paravent-demo-") as folder:
            Tour(Path(folder, "data"), kept=False).run()
    elif data.exists() and (data.is_file() or any(data.iterdir())):
        raise InputError(f"{data} is not empty, and the demo needs a store of its own. Name a new folder.")
    else:
        Tour(data, kept=True).run()
