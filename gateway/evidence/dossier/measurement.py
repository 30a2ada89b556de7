"""Reads the evaluation that a dossier quotes. Only counts are taken: the rates are worked out again."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_serializer, model_validator

from paravent.connectors.sources.source import Source, named_in_errors
from paravent.detect.coverage import measurement
from paravent.errors import InputError
from paravent.evidence.evaluation_rates import rate
from paravent.policies.schema import Policy
from paravent.validation import describe


class _Rate(BaseModel):
    count: NonNegativeInt
    total: NonNegativeInt

    @model_validator(mode="after")
    def _is_a_share(self) -> Self:
        if self.count > self.total:
            raise ValueError("a count is larger than its total")
        return self

    @model_serializer
    def _with_interval(self) -> dict[str, Any]:
        return rate(self.count, self.total)


class _ByKind(BaseModel):
    all: _Rate
    direct: _Rate
    quasi: _Rate


class _Summary(BaseModel):
    recall: _ByKind
    precision: _ByKind
    documents_without_direct: _Rate
    over_masking: _Rate


class _Entity(BaseModel):
    recall: _Rate


class _Reference(BaseModel):
    name: str
    sha256: str
    documents: NonNegativeInt


class _Evaluation(_Summary):
    version: Literal[1]
    method: str
    policy: str
    reference: _Reference
    left_on_purpose: _ByKind | None = None  # The first release did not count what the policy keeps.
    by_entity: dict[str, _Entity]
    by_document_type: dict[str, _Summary]


def read_measurement(path: Path | Source | None, policy: Policy, method: str) -> dict[str, Any] | None:
    """Reads the file's measurement, or else the one shipped for these detectors, if there is one."""
    shipped = measurement(policy)
    try:
        if path:
            with named_in_errors(path) if isinstance(path, Path) else nullcontext(path) as source:
                evaluation = _Evaluation.model_validate_json(source.text())
        elif shipped:
            evaluation = _Evaluation.model_validate(shipped)
        else:
            return None
    except ValidationError as error:
        raise InputError(f"This is not what `paravent evaluate --json` prints ({describe(error)}).") from None
    recall = evaluation.recall
    labelled = {name for name, each in evaluation.by_entity.items() if each.recall.total}
    return evaluation.model_dump() | {
        "left": {
            kind: rate(each.total - each.count, each.total)
            for kind, each in (("direct", recall.direct), ("quasi", recall.quasi))
        },
        "kept_and_uncounted": [
            name for name, rule in policy.entities.items() if rule.action == "keep" and name not in labelled
        ],
        "origin": "site" if path else "shipped",
        "same_method": evaluation.method == method,
        "same_policy": evaluation.policy == policy.name,
    }
