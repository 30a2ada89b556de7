"""The trace of one document: counts, method and hashes, and never a value."""

import hashlib
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from paravent.detect.coverage import estimated_coverage
from paravent.pseudonymiser import Draft, Pseudonymiser


def document_report(draft: Draft, pseudonymiser: Pseudonymiser) -> dict[str, Any]:
    policy = pseudonymiser.policy
    hidden = [finding for finding in draft.findings if finding.action != "keep"]
    return {
        "format": 1,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "policy": policy.name,
        "reversible": policy.reversible,
        "method": pseudonymiser.detector.method,
        "counts": {
            "direct": dict(Counter(finding.entity for finding in hidden if finding.kind == "direct")),
            "quasi": dict(Counter(finding.entity for finding in hidden if finding.kind == "quasi")),
            "kept": dict(Counter(finding.entity for finding in draft.findings if finding.action == "keep")),
        },
        "verdict": draft.verdict.level,
        "residues": dict(Counter(residue.entity for residue in draft.verdict.residues)),
        "doubts_hidden": sum(finding.source == "verifier" for finding in hidden),
        "estimated_coverage": estimated_coverage(policy),
        # No bare hash of the source: it would let anyone confirm a guess at the clear text.
        "hashes": {
            "policy": policy.hash,
            "output": hashlib.sha256(draft.unverified.encode(errors="surrogatepass")).hexdigest(),
        },
    }
