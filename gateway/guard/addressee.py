"""Who receives a prompt."""

from typing import Self

from paravent.policies.schema import Recipient


class Addressee(Recipient):
    """Adds to a policy's recipient what the audit log says of it."""

    name: str | None = None  # In the policy, or else its host.
    unplaced_model: str | None = None  # The class of a model that shows no sign of where it runs.

    @classmethod
    def of(cls, recipient: Recipient, name: str | None = None) -> Self:
        return recipient if isinstance(recipient, cls) else cls(**dict(recipient), name=name)
