import re

import pytest

from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.source import Source
from paravent.services.files.ingest import Batch, ingest_files


@pytest.fixture
def upload(gateway):
    """Ingests one file, and gives its result."""

    def send(name, content, *subjects, caller=None):
        context = (gateway.as_caller(caller) if caller else gateway)._context
        entries = [FileEntry(Source(name, content.encode()), subjects)]
        [result] = (
            Batch(context, subjects, reference=False).files(entries)
            if subjects
            else ingest_files(context, entries)
        )
        return result

    return send


@pytest.fixture
def served(gateway):
    """Gives all the text that a subject's record would serve."""

    def text(subject_id="7730512648"):
        documents = gateway._context.store.record(subject_id).documents()
        # A day count is random, and could be the very number that a test looks for.
        return re.sub(r" J[+-]\d+", "", "\n".join("".join(each.chunks) for each in documents))

    return text
