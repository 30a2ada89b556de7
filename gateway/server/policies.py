"""The policies under which a text may be tried: the server's own, and those that are shipped."""

from dataclasses import replace
from functools import cached_property

from paravent.errors import InputError
from paravent.policies.files import SHIPPED
from paravent.policies.schema import Policy
from paravent.services import Context


class TrialPolicies:
    """Offers policies by name only, never by path. Nothing is ever stored under them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.names = list(dict.fromkeys([context.policy.name, *SHIPPED]))

    def applied(self, context: Context, name: str | None) -> Context:
        if name in (None, self.names[0]):
            return context
        if name not in self.names:
            raise InputError(f"policy: choose one of {', '.join(self.names)}.", code="unknown_policy")
        return replace(self._shipped[name], caller=context.caller)

    @cached_property
    def _shipped(self) -> dict[str, Context]:
        return {name: self._context.under(Policy.load(name)) for name in self.names[1:]}
