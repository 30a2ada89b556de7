"""What an assessment rests on. When any of it changes, the assessment is void."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from paravent.audit.signing import canonical
from paravent.detect.coverage import measurement
from paravent.evidence.cohort.phrases import shipped
from paravent.services.context import Context
from paravent.store import Record, StoredDocument


class IndexDigest:
    """Hashes every indexed text, each under its subject's key: an erasure leaves nothing to guess at."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, record: Record, documents: Sequence[StoredDocument]) -> None:
        texts = sorted(record.digest("assessed text", "".join(document.chunks)) for document in documents)
        self._hash.update(canonical(texts))

    def hex(self) -> str:
        return self._hash.hexdigest()


def basis(context: Context, index: str, files: Mapping[str, str]) -> dict[str, str]:
    """Hashes what an assessment depends on. `files` has the paths of the operator's own reference files."""
    measured = measurement(context.policy)
    lists = [shipped(name) for name in ("rare_diseases", "common_eponyms", "conditions")]
    own = {name: _file_digest(context, Path(path)) for name, path in files.items()}
    return {
        "policy": context.policy.hash,
        "models": _digest([context.models.pseudonymiser.detector.method, context.settings.embedder]),
        "reference": _digest([measured and measured["reference"], lists, own]),
        "index": index,
    }


def _digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def _file_digest(context: Context, path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            content = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None
    return context.store.reference().digest("reference file", content)  # Keyed: the file is about people.
