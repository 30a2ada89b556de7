"""Paravent: a privacy gateway for RAG over French medical and business documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paravent.anonymizer import Anonymizer
    from paravent.audit.receipt import Receipt
    from paravent.caller import Caller
    from paravent.errors import BlockedError, ParaventError
    from paravent.gateway import Gateway
    from paravent.policies.schema import Policy
    from paravent.subject import Subject

__all__ = ["Anonymizer", "BlockedError", "Caller", "Gateway", "ParaventError", "Policy", "Receipt", "Subject"]

_HOMES = {
    "Anonymizer": "anonymizer",
    "BlockedError": "errors",
    "Caller": "caller",
    "Gateway": "gateway",
    "ParaventError": "errors",
    "Policy": "policies.schema",
    "Receipt": "audit.receipt",
    "Subject": "subject",
}


def __getattr__(name: str) -> Any:
    # On first use, so that `import paravent` and `paravent --help` stay quick.
    if name not in _HOMES:
        raise AttributeError(f"module 'paravent' has no attribute {name!r}")
    return getattr(import_module(f"paravent.{_HOMES[name]}"), name)
