"""Writing the notices of an erasure (art. 19), for each command that erases."""

import secrets
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from paravent.cli.common import printable, say
from paravent.cli.operating import counted

if TYPE_CHECKING:
    from paravent.audit.notice import Notice


def write_notices(notices: Sequence["Notice"], folder: Path) -> list[Path]:
    from paravent.connectors.disk import replacing

    paths = [folder / f"notice-{secrets.token_hex(4)}.html" for _ in notices]
    for notice, path in zip(notices, paths, strict=True):
        with replacing(path) as file:
            file.write(notice.page.encode())
        say(f"{received_line(notice)} The notice of erasure to send them (art. 19): {path}")
    return paths


def received_line(notice: "Notice") -> str:
    kinds: Counter[str] = Counter()
    for delivery in notice.deliveries:
        kinds[delivery.kind] += delivery.count
    if "unknown" in kinds:
        return "The record's audit entries are damaged, so its recipients are unknown."
    last = notice.deliveries[-1].time[:10]
    return printable(
        f"Sent to {notice.recipient or 'an unnamed recipient'}: {counted(kinds)}, last on {last}."
    )
