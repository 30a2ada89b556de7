"""The notice that tells a recipient of an erasure (art. 19). It names lines and files, never the person."""

from dataclasses import dataclass, field
from typing import Literal

from paravent.audit.signing import now


@dataclass(frozen=True)
class Delivery:
    """Describes one thing that left. "unknown" stands for all that a damaged audit entry hides."""

    kind: Literal["export", "copy", "model", "unknown"]
    time: str
    reference: str | None = None  # The SHA-256 of an export, or the id of a copy.
    line: str | None = None  # The "subject" field of their line in an export. The first release kept none.
    file: str | None = None
    sha256: str | None = None
    until: str | None = None  # This and `count` are for one day's requests to a model.
    count: int = 1


@dataclass(frozen=True)
class Notice:
    recipient: str | None = field(repr=False)  # None if nobody was named.
    deliveries: list[Delivery]
    page: str = field(repr=False)  # HTML in French and English, to send.


def write_notice(
    recipient: str | None, deliveries: list[Delivery], controller: str, contact: str, *, is_whole: bool
) -> Notice:
    from paravent.audit.page import render

    sender = {"controller": controller, "contact": contact, "today": now()}
    page = render("notice.html", recipient=recipient, deliveries=deliveries, is_whole=is_whole, **sender)
    return Notice(recipient, deliveries, page)
