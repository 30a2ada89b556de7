"""Picks a subject out from vectors, by the nearest one to a text that the attacker knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from paravent.evidence.evaluation_rates import rate

_SIGNIFICANT = 0.001


@dataclass(frozen=True, repr=False)
class Target:
    """Holds one subject's vectors in each form. `probes` has what the attacker embeds, by what they know."""

    clear: np.ndarray | None
    pseudonymised: np.ndarray
    stored: np.ndarray
    probes: dict[str, np.ndarray]


def as_vectors(sealed: Sequence[bytes], width: int, rows: int) -> np.ndarray:
    """Reads the index's bytes the way they would be read if they were not sealed."""
    parts = [
        np.frombuffer(point, np.int8, len(point) // width * width).reshape(-1, width) for point in sealed
    ]
    vectors = np.concatenate(parts)[:rows].astype(np.float32)
    unit: np.ndarray = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


def vector_test(targets: Sequence[Target]) -> dict[str, Any]:
    """Measures each form of the vectors, unless some subject lacks it: the others would be easier to pick
    out."""
    attacks = {}
    for attack in ("identity", "passage"):
        probes = {place: t.probes[attack] for place, t in enumerate(targets) if attack in t.probes}
        attacks[attack] = {
            form: _picked_out(probes, [getattr(target, form) for target in targets])
            for form in ("clear", "pseudonymised", "stored")
        }
    return {"subjects": len(targets), "chance": 1 / len(targets) if targets else None, "attacks": attacks}


def _picked_out(probes: dict[int, np.ndarray], vectors: Sequence[Any]) -> dict[str, Any] | None:
    if not probes or len(vectors) < 2 or any(own is None for own in vectors):
        return None
    owners = np.repeat(np.arange(len(vectors)), [len(own) for own in vectors])
    nearest = owners[(np.stack(list(probes.values())) @ np.concatenate(vectors).T).argmax(axis=1)]
    hits, trials, chance = int((nearest == list(probes)).sum()), len(probes), 1 / len(vectors)
    luck = sum(comb(trials, n) * chance**n * (1 - chance) ** (trials - n) for n in range(hits, trials + 1))
    return rate(hits, trials) | {"above_chance": luck < _SIGNIFICANT}
