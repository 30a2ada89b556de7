"""Opening a store with its policy."""

from os import PathLike
from typing import Any

from paravent.caller import Caller, system_caller
from paravent.policies.schema import Policy
from paravent.services.context import Context, Models
from paravent.services.way_back import forget
from paravent.settings import Settings
from paravent.store.store import Store


def open_context(
    settings: Settings,
    policy: Policy | str | PathLike[str] | None = None,
    caller: Caller | None = None,
    llm: Any = None,
    *,
    create: bool = True,
) -> Context:
    loaded = Policy.load(policy or settings.policy)  # First, so that a broken policy creates nothing.
    store = Store.open(settings, create=create, forget=forget)
    return Context(store, loaded, settings, caller or system_caller(), Models(loaded, settings, store), llm)
