"""Names that have moved to `paravent.policies.columns`."""

from paravent.policies.columns import IDENTITY_ENTITIES, column_entity, is_placeholder

__all__ = ["IDENTITY_ENTITIES", "column_entity", "is_placeholder"]
