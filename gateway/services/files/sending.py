"""Makes a copy fit to send: with its report and, where there is a store, its entry in the audit log."""

import hashlib
import io
import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from paravent.anonymizer import Result
from paravent.caller import system_caller
from paravent.cause import Note
from paravent.connectors.disk import replacing, reporting
from paravent.connectors.sources.limits import MAX_STREAMED_BYTES
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import Columns
from paravent.errors import BlockedError, InputError, UnknownSubjectError
from paravent.finding import Finding
from paravent.services.context import Context
from paravent.services.files.copies import FileAnonymizer, FileCopy
from paravent.services.files.versions import FileMarks
from paravent.store import Record
from paravent.subject import Subject, every_id

REPORT_SUFFIX = ".report.json"

_MOST_UPLOADED_PAGES = 20
_LONGEST_RECIPIENT = 200
_SCRYPT = {"n": 2**14, "r": 8, "p": 1}
_NOTICE = {
    "fr": "Cette copie est pseudonymisée : elle reste une donnée à caractère personnel "
    "(RGPD, art. 4, point 5). "
    "Des identifiants ont pu échapper à la détection : relisez-la avant de l'envoyer. "
    "Sauf réglage contraire, les âges de moins de 90 ans et les écarts entre dates y restent. "
    "Les écarts J+n ne se comparent pas d'une personne à l'autre, ni entre copies d'origines différentes.",
    "en": "This copy is pseudonymised, and is still personal data (GDPR, art. 4(5)). "
    "Detection may have missed identifiers: read it before you send it. "
    "Unless the policy removes them, ages under 90 and the gaps between dates remain. "
    "J+n offsets do not compare across subjects, or between copies of different origins.",
}
_UNTRACED = Note(
    "copy_untraced",
    "The store has no record of whose it is, so an erasure will not list this recipient. "
    "Ingest the file first, or say whose it is.",
)
_OFFICE = "application/vnd.openxmlformats-officedocument"
_MEDIA_TYPES = {
    ".pdf": "application/pdf",
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".txt": "text/plain",
}


class Sender:
    """Makes one run's copies. With a `context`, each is audited before it appears."""

    def __init__(
        self, run: FileAnonymizer, context: Context | None = None, recipient: str | None = None
    ) -> None:
        self._run, self._context = run, context
        self._recipient = None if recipient is None else " ".join(recipient.split())
        if self._recipient is None:
            return
        if not context or not 0 < len(self._recipient) <= _LONGEST_RECIPIENT:
            raise InputError(
                f"A recipient needs a store, and a name of 1 to {_LONGEST_RECIPIENT} characters."
            )
        if (listed := run.policy.recipients.get(self._recipient)) and not listed.may_receive:
            raise BlockedError(
                f'Blocked: policy "{run.policy.name}" allows this recipient nothing. '
                "Set allow_pseudonymised: true."
            )

    def open(self, entry: FileEntry) -> FileCopy:
        """Opens a file. The store knows whose it is if it was ingested, and what else to hide of them."""
        if entry.fault:
            raise InputError(entry.fault, code=entry.fault.code)
        copy = self._run.open(entry.source, entry.subjects)
        if not self._context or copy.loader.has_rows:
            return copy
        records = self._records(copy) or FileMarks(self._context, entry, None).other_holders(())
        return FileCopy(self._run, copy.loader, [*(each.identity for each in records), *entry.subjects])

    def write(self, copy: FileCopy, path: Path, is_named_here: bool = False) -> None:
        """Writes the copy and its report, or neither. A name that the operator chose is not recorded."""
        with reporting(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as output:
            copy.write(output, path.suffix.lower())
            output.flush()
            with open(output.fileno(), "rb", closefd=False) as written:
                written.seek(0)
                digest = hashlib.file_digest(written, "sha256").hexdigest()
            report = self.sent(copy, digest, path.name if is_named_here else None)
            with replacing(path.with_name(path.name + REPORT_SUFFIX)) as beside:
                beside.write(
                    json.dumps(report, ensure_ascii=False, indent=2).encode(errors="replace") + b"\n"
                )

    def result(self, copy: FileCopy) -> Result:
        result = copy.result()
        return replace(result, report=self.sent(copy, result.report["hashes"]["output"]))

    def text(self, copy: FileCopy) -> Iterator[str]:
        """Yields the text in pieces. With a store there is one, since the audit comes first."""
        if not self._context:
            yield from copy.text()
            return
        text = "".join(copy.text())
        self.sent(copy, hashlib.sha256(text.encode(errors="replace")).hexdigest())
        yield text

    def sent(self, copy: FileCopy, digest: str, name: str | None = None) -> dict[str, Any]:
        """Audits a copy whose bytes have this digest, and returns its report."""
        context, identifier, salt = self._context, secrets.token_hex(8), secrets.token_bytes(16)
        source = _source_hash(copy.loader.source, salt)
        if context:
            records = self._records(copy)
            details = {"recipient": self._recipient, "copy": identifier, "file": name, "sha256": digest}
            holders: list[Record | None] = [*records] if records else [None]
            for record in holders:
                context.log("copy", record, **details, source=source, salt=salt.hex())
            if self._recipient and not records:
                copy.loader.notes.append(_UNTRACED)
        entities = self._run.policy.entities
        return copy.report | {
            "reversible": False,
            "copy": identifier,
            "operator": (context.caller if context else system_caller()).name,
            "recipient": self._recipient,
            "audited": bool(context),
            "kept_by_policy": sorted(entity for entity, rule in entities.items() if rule.action == "keep"),
            "date_origin": min(copy.origins) if len(copy.origins) == 1 else "one for each subject",
            "hashes": copy.report["hashes"]
            # With the salt, a recipient could test guesses at what was hidden. A store keeps it to itself.
            | {"output": digest, "source": source, "source_salt": None if context else salt.hex()},
            "personal_data": True,
            "notice": _NOTICE,
        }

    def _records(self, copy: FileCopy) -> list[Record]:
        """Finds the records of a copy's subjects. It raises for one that is restricted, or out of reach."""
        assert self._context
        records: dict[Record, None] = {}
        for subject in copy.subjects.values():
            for subject_id in every_id(subject):
                with suppress(UnknownSubjectError):
                    records[self._context.record(subject_id, "search")] = None
                    break
        return list(records)


def _source_hash(source: Source, salt: bytes) -> str:
    """Hashes slowly, since a copy gives away all of a plain source but a few guessable words."""
    with source.open(MAX_STREAMED_BYTES) as stream:
        digest = hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]
    return hashlib.scrypt(digest, salt=salt, dklen=32, **_SCRYPT).hex()


@dataclass(frozen=True)
class Copy:
    """Holds a file's copy, and its text before and after. The findings' offsets are in `read`."""

    read: str = field(repr=False)
    text: str = field(repr=False)
    findings: list[Finding]
    report: dict[str, Any]
    notes: list[Note] = field(repr=False)
    content: bytes = field(repr=False)
    suffix: str

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES[self.suffix]


def copy_upload(
    context: Context,
    name: str,
    content: bytes,
    subject: Subject | None = None,
    *,
    recipient: str | None = None,
) -> Copy:
    """Copies a file in memory. No record is read: `subject` says what else to hide, and where to audit it."""
    context.caller.require("search")
    if subject:
        context.require_reach(subject.id)
    run = FileAnonymizer(context.policy, context.settings, subject, Columns(), context.models.pseudonymiser)
    sender, copy, output = Sender(run, context, recipient), run.open(Source(name, content)), io.BytesIO()
    suffix = copy.suffix(as_pdf=True)
    if suffix in (".pdf", ".txt") and not copy.loader.has_rows:  # Its text is the copy's, so it is read once.
        copy.write(output, suffix, _MOST_UPLOADED_PAGES)
        result, read = copy.last_result(), copy.read
    else:
        result, read = copy.result(), copy.read
        copy.write(output, suffix)
    report = sender.sent(copy, hashlib.sha256(output.getvalue()).hexdigest())
    notes = list(dict.fromkeys(copy.loader.notes))
    return Copy(read, result.text, result.findings, report, notes, output.getvalue(), suffix)
