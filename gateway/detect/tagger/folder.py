"""A tagger on disk: `tagger.json`, which says what it is, beside its weights."""

import hashlib
import json
from pathlib import Path
from typing import Any

from paravent.detect.tagger.labels import CLASSES
from paravent.errors import ConfigurationError

BUILTIN = Path(__file__).with_name("weights")
MANIFEST = "tagger.json"
WEIGHTS = "model.safetensors"
_FORMAT = 1


def write_manifest(folder: Path, architecture: str, **details: Any) -> None:
    """Marks the folder as complete, so call it last: a folder without a manifest is never loaded."""
    manifest = {"format": _FORMAT, "architecture": architecture, "classes": CLASSES, "version": _hash(folder)}
    (folder / MANIFEST).write_text(json.dumps(manifest | details, indent=2) + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    remedy = 'Set detectors.tagger to "builtin" or to a folder that `paravent train` wrote.'
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = _hash(folder)
    except (OSError, ValueError):
        raise ConfigurationError(f"{folder} holds no readable {MANIFEST} and {WEIGHTS}. {remedy}") from None
    if (
        not isinstance(manifest, dict)
        or manifest.get("format") != _FORMAT
        or manifest.get("classes") != list(CLASSES)
        or manifest.get("architecture") not in ("bilstm", "encoder")
    ):
        raise ConfigurationError(f"This release cannot read the format of the tagger in {folder}. {remedy}")
    if manifest.get("version") != version:
        raise ConfigurationError(f"{folder / WEIGHTS} is damaged or was replaced. Copy or train it again.")
    return manifest


def _hash(folder: Path) -> str:
    with (folder / WEIGHTS).open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()[:12]
