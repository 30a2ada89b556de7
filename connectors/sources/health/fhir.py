"""Reads FHIR R4 resources and bundles, in JSON, NDJSON or XML."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from lxml import etree

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument, SourceStatement
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.decoding import decode
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.health.fhir_owners import Entry, Owner, Patients
from paravent.connectors.sources.health.fhir_status import (
    day_and_kind,
    is_masked,
    is_void,
    own_statements,
    replaced_documents,
)
from paravent.connectors.sources.health.fhir_text import Node, many, nodes, target_of, write_resource
from paravent.connectors.sources.health.header import WITHDRAWN_NOTE, Header
from paravent.connectors.sources.limits import MAX_MARKUP_DEPTH, MAX_XML_BYTES
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader
from paravent.connectors.sources.markup import Element, parse_xml, tag
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import json_lines
from paravent.errors import InputError
from paravent.subject import Subject

_DIRECTORY = (
    "Practitioner",
    "PractitionerRole",
    "Organization",
    "Location",
    "Medication",
    "HealthcareService",
)
_LINES = (".ndjson", ".jsonl")


class FhirLoader(SourceLoader):
    """Reads FHIR, and splits a bundle into a "row" for each patient if every resource says whose it is."""

    kind = "FHIR"

    beside: Sequence[Source] = ()  # The files uploaded with it. On disk, those of its folder are used.

    def _parts(self) -> Iterator[SourceDocument]:
        self._withdrawn = 0
        yield from self._by_patient(list(_entries(self._content())))
        if self._withdrawn:
            self.notes.append(WITHDRAWN_NOTE.counting(self._withdrawn))

    def _by_patient(self, entries: Sequence[Entry]) -> Iterator[SourceDocument]:
        exported = list(self._exported_patients(entries))
        patients = Patients([*entries, *exported])
        owners = [patients.owners(resource) for _, resource in entries]
        everyone = list(dict.fromkeys(chain.from_iterable(owners)))
        people = [owner for owner in everyone if isinstance(owner, Subject)]
        # Beside patients who are described, a bare number may be one of them or someone else.
        strangers = patients.pointed_to if patients else set()
        # The one patient that a bundle holds may be referred to only by an address on another server.
        is_elsewhere = len(people) == 1 and len(everyone) == 2 and not patients.pointed_to
        if len(everyone) <= 1 or (
            is_elsewhere and not exported and not patients.are_cited([each for _, each in entries])
        ):
            yield from self._documents(entries, people, SEVERAL_PATIENTS if strangers else None)
            return
        shares: defaultdict[Owner | None, list[Entry]] = defaultdict(list)
        for entry, found in zip(entries, owners, strict=True):
            if len(found) > 1 or not (found or entry[1]["resourceType"] in _DIRECTORY):
                yield from self._documents(entries, people, SEVERAL_PATIENTS)
                return
            shares[next(iter(found), None)].append(entry)
        directory = {
            name: (address, each)
            for address, each in shares.pop(None, [])
            for name in (f"{each['resourceType']}/{each.get('id')}", address)
            if name
        }
        for row, (owner, own) in enumerate(shares.items(), 1):
            cited = dict.fromkeys(target_of(node) for node in nodes([each for _, each in own]))
            own += [directory[target] for target in cited if target in directory]
            named = [owner] if isinstance(owner, Subject) else []
            for part in self._documents(
                own, named, None if named and owner not in strangers else SEVERAL_PATIENTS
            ):
                part.metadata["row"] = row
                yield part

    def _content(self) -> Any:
        content = self.source.read(MAX_XML_BYTES)
        text = decode(content)
        if text.lstrip().startswith("<"):
            return _resource_from_xml(parse_xml(content))
        is_lines = self.source.suffix in _LINES
        try:
            parsed = list(json_lines(self.source)) if is_lines else json.loads(text, parse_float=str)
            level = [parsed]
            for _ in range(MAX_MARKUP_DEPTH // 2):
                inner = (each.values() if isinstance(each, dict) else each for each in level)
                level = [item for item in chain.from_iterable(inner) if isinstance(item, dict | list)]
            if not level:
                return parsed
        except RecursionError:
            pass
        raise InputError(
            f"The JSON is nested more than {MAX_MARKUP_DEPTH // 2} levels deep. Flatten it.",
            code="file_too_large",
        )

    def _exported_patients(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """Yields the patients of a bulk export, which has a file for each type of resource."""
        if self.source.suffix not in _LINES or any(each["resourceType"] == "Patient" for _, each in entries):
            return
        sources = list(self.beside)
        if isinstance(self.source.content, Path):
            sources = [Source.of(path) for path in sorted(self.source.content.parent.glob("*.*json*"))]
        for source in sources:
            with suppress(InputError):  # It is reported when its own turn comes.
                if source.suffix in _LINES and _opens_with_a_patient(source):
                    yield from _entries(FhirLoader(source)._content())

    def _documents(
        self, entries: Sequence[Entry], subjects: Sequence[Subject], needs_review: Cause | None = None
    ) -> Iterator[SourceDocument]:
        """Yields the resources as one document, with those that are masked apart, then the embedded files."""
        attachments, masked = Attachments(self, "Embedded file"), _reached(entries, is_masked)
        void = _reached(entries, is_void)
        self._withdrawn += len(void)
        for is_hidden in (False, True):
            own = [entry for entry in entries if (id(entry[1]) in masked) == is_hidden]
            form, statements, embedded = Form(), list[SourceStatement](), list[SourceDocument]()
            header = Header(form, subjects, *day_and_kind([each for _, each in own]), is_masked=is_hidden)
            for address, resource in own:
                start, stated = form.length, list(own_statements(resource, address))
                if id(resource) in void:
                    form.line("", "Résultat ou document annulé par son émetteur.")
                    statements += (each for each in stated if each.action == "withdraw")
                    continue
                write_resource(form, resource)
                statements += replaced_documents(resource)
                if resource["resourceType"] == "Composition":
                    header.statements = [*header.statements, *stated]
                elif resource["resourceType"] not in (*_DIRECTORY, "Patient"):
                    statements += (replace(each, span=(start, form.length)) for each in stated)
                for file in _files(attachments, resource):
                    file.statements = (*file.statements, *stated, *_of_holders(resource, entries))
                    embedded.append(file)
            if own:
                document = form.document(needs_review=needs_review)
                document.statements = tuple(statements)
                yield from map(header.over, [document, *embedded])


def _opens_with_a_patient(source: Source) -> bool:
    first = next(iter(json_lines(source)), None)
    return isinstance(first, dict) and first.get("resourceType") == "Patient"


def _files(attachments: Attachments, resource: Node) -> Iterator[SourceDocument]:
    for node in nodes(resource):
        if isinstance(node.get("data"), str) and not node.keys() & {
            "origin",
            "who",
        }:  # Not a curve or a signature.
            yield from attachments.read_base64(node["data"], node.get("contentType", ""))


def _holders(binary: Node, entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yields the resources whose attachment this is."""
    if binary["resourceType"] == "Binary":
        names = {f"Binary/{binary.get('id')}", *(address for address, each in entries if each is binary)} - {
            ""
        }
        for address, resource in entries:
            urls = [node["url"] for node in nodes(resource) if isinstance(node.get("url"), str)]
            if names & {*urls, *(target_of({"reference": url}) for url in urls)}:
                yield address, resource


def _of_holders(binary: Node, entries: Sequence[Entry]) -> Iterator[SourceStatement]:
    for address, holder in _holders(binary, entries):
        yield from own_statements(holder, address)


def _reached(entries: Sequence[Entry], has_flag: Callable[[Node], bool]) -> set[int]:
    """Finds the resources that a flag covers: a Composition's covers its document, a holder's its file."""
    flagged = [entry for entry in entries if has_flag(entry[1])]
    compositions = [each for _, each in entries if each["resourceType"] == "Composition"]
    if compositions and all(map(has_flag, compositions)):
        return {id(each) for _, each in entries if each["resourceType"] != "Patient"}
    files = (entry for entry in entries if flagged and any(_holders(entry[1], [entry, *flagged])))
    return {id(each) for _, each in (*flagged, *files)}


def _entries(content: Any, address: str = "") -> Iterator[Entry]:
    for resource in many(content):
        if not re.fullmatch("[A-Z][a-z][A-Za-z]+", resource["resourceType"]):
            raise InputError(
                "A resourceType is not spelt as FHIR spells it. Export it again.", code="file_damaged"
            )
        if resource["resourceType"] != "Bundle":
            yield address, resource
            continue
        for entry in many(resource.get("entry")):
            yield from _entries(entry.get("resource"), entry.get("fullUrl", ""))


def _resource_from_xml(element: Element) -> dict[str, Any]:
    return {"resourceType": tag(element)} | _node_from_xml(element)


def _node_from_xml(element: Element) -> dict[str, Any]:
    node: defaultdict[str, list[Any]] = defaultdict(
        list, {"url": [element.get("url")]} if element.get("url") else {}
    )
    for child in element:
        if tag(child)[0].isupper():
            return _resource_from_xml(child)
        if tag(child) == "div":
            node["div"].append(etree.tostring(child, encoding="unicode"))
        else:
            node[tag(child)].append(child.get("value") or _node_from_xml(child))
    return {key: values[0] if len(values) == 1 else values for key, values in node.items()}
