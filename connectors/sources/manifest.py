"""Reads a manifest: a table or a JSON file that says whose each file is."""

import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from paravent.cause import Cause
from paravent.connectors.sources.identity import KEYED_ON_NIR, birth_date, is_nir, subject_id
from paravent.connectors.sources.listing import FileEntry, list_files
from paravent.connectors.sources.source import Source, damage_reported, named_in_errors
from paravent.connectors.sources.tables.cells import AmbiguousDate, as_text, canonical, stored_ids
from paravent.connectors.sources.tables.table import open_table
from paravent.errors import InputError
from paravent.normalise import folded_words
from paravent.policies.columns import column_key, column_role
from paravent.subject import Subject

_PATH = re.compile(
    "(?:nom|chemin)?(?:fichier|document)s?|chemin(?:acces)?|(?:file)?path|file(?:name)?|source"
)
_BARE_SUBJECT = re.compile("subject|sujet|patiente?|id|identifiant|(?:n|no|numero|id)dossier")
_TOTALS = frozenset({"total", "totaux", "totals", "somme", "nombre"})
_FIELDS = ("given_name", "family_name", "birth_date")

Row = tuple[str, Mapping[str, str]]  # Where it is, and its fields.


def read_manifest(manifest: Path) -> list[FileEntry]:
    """Lists a manifest's files.

    Paths are relative to the manifest, and may be folders. A file on several rows has several subjects. A bad
    row gives an entry with a `fault`, and the others stand."""
    with named_in_errors(manifest) as source:
        rows = list(_json_rows(source) if source.suffix == ".json" else _table_rows(source))
        if not rows:
            raise InputError("The manifest lists no file. Add a row for each.")
    entries: dict[str, FileEntry] = {}
    people = _people(rows)
    for place, row in rows:
        for entry in _entries(manifest, place, row, people):
            if earlier := entries.get(entry.source.origin):
                subjects = tuple(dict.fromkeys((*earlier.subjects, *entry.subjects)))
                needs_review, fault = earlier.needs_review or entry.needs_review, earlier.fault or entry.fault
                entry = replace(earlier, subjects=subjects, needs_review=needs_review, fault=fault)
            entries[entry.source.origin] = entry
    return list(entries.values())


def _table_rows(manifest: Source) -> Iterator[Row]:
    with open_table(manifest) as table:
        roles = ["path" if _PATH.fullmatch(column_key(name)) else column_role(name) for name in table.header]
        if "subject" not in roles:
            bare = (_BARE_SUBJECT.fullmatch(column_key(name)) for name in table.header)
            roles = ["subject" if is_bare else role for is_bare, role in zip(bare, roles, strict=True)]
        if "path" not in roles or "subject" not in roles:
            raise InputError(
                "The manifest needs the columns path and subject (or fichier and ipp). "
                "It may also have given_name, family_name and birth_date."
            )
        for cells in table.rows:
            fields = {
                role: cell for role, cell in reversed(list(zip(roles, cells, strict=True))) if role and cell
            }
            if _is_total(cells, fields, manifest):
                continue
            try:
                fields["birth_date"] = canonical(fields.get("birth_date", ""))
            except AmbiguousDate as error:
                raise InputError(f"Row {table.line}: {error}", code=error.code) from None
            yield f"row {table.line}", fields


def _is_total(cells: Sequence[str], fields: Mapping[str, str], manifest: Source) -> bool:
    """Tells the row of totals that a spreadsheet puts under a list. One that names a file is never it."""
    words = folded_words(next(filter(None, cells), ""))
    path = fields.get("path", "")
    folder = manifest.content.parent if isinstance(manifest.content, Path) else Path()
    is_file = path and (re.search(r"\.[A-Za-z]\w+\Z", path) or os.path.exists(folder / path))  # noqa: PTH110
    return not is_file and not _TOTALS.isdisjoint(words[:2])


def _json_rows(manifest: Source) -> Iterator[Row]:
    text = manifest.text()
    with damage_reported('JSON with "documents", each with a "path" and a "subject"'):
        content = json.loads(text)
        people = {as_text(person["id"]): person for person in content.get("subjects", ())}
        for number, document in enumerate(content["documents"], 1):
            subject = as_text(document.get("subject"))
            fields = {field: as_text(people.get(subject, {}).get(field)) for field in _FIELDS}
            yield f"document {number}", fields | {"subject": subject, "path": as_text(document.get("path"))}


def _people(rows: list[Row]) -> dict[str, dict[str, str] | None]:
    """Maps each id to its identity, which may be written on one row only, or to None if it is given two."""
    people: dict[str, dict[str, str] | None] = {}
    for _, row in rows:
        person = people.setdefault(row.get("subject", ""), {})
        for field in _FIELDS:
            value = row.get(field)
            if (
                person is not None
                and value
                and folded_words(person.setdefault(field, value)) != folded_words(value)
            ):
                people[row.get("subject", "")] = None
    return people


def _entries(
    manifest: Path, place: str, row: Mapping[str, str], people: Mapping[str, Mapping[str, str] | None]
) -> Iterator[FileEntry]:
    name = row.get("path", "").replace("\\", "/")
    if not name or "\0" in name:
        yield FileEntry(
            Source(f"{manifest.name}, {place}", b""), fault=Cause("no_path", "It has no path. Fill it in.")
        )
        return
    person, subjects, needs_review, fault = people[row.get("subject", "")], [], None, None
    try:
        if not subject_id(row.get("subject", "")):
            needs_review = Cause("no_subject", f"The manifest gives it no subject ({place}). Fill it in.")
        elif is_nir(row["subject"]):
            raise InputError(KEYED_ON_NIR, code=KEYED_ON_NIR.code)
        elif person is None:
            needs_review = Cause(
                "identity_differs",
                f"The manifest gives its subject two names or birth dates ({place}). Correct it.",
            )
        else:
            born = birth_date(person.get("birth_date"))
            subjects = [
                Subject(
                    subject_id(row["subject"]),
                    person.get("given_name"),
                    person.get("family_name"),
                    born,
                    identifiers=stored_ids(row["subject"]),
                )
            ]
    except InputError as error:
        fault = Cause.of(error).at(f"{manifest.name}, {place}")
    for entry in list_files([_on_disk(manifest.parent, name)]):
        shown = f"{name.rstrip('/')}/{entry.source.name}" if entry.folders else name
        folders = ("", *PurePosixPath(shown).parts[:-1])
        yield FileEntry(
            replace(entry.source, name=shown), tuple(subjects), folders, needs_review, fault or entry.fault
        )


def _on_disk(folder: Path, name: str) -> Path:
    """Finds the file however its accents are stored: macOS writes them apart from their letters."""
    spellings = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next(filter(os.path.exists, spellings), spellings[0])
