"""Review: a person settles what the verifier or a reader held."""

from paravent.services.review.queue import Held, HeldDocument
from paravent.services.review.review import FileRelease, ReleasePreview, Review

__all__ = ["FileRelease", "Held", "HeldDocument", "ReleasePreview", "Review"]
