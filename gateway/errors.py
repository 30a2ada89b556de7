"""Every error names its cause and its remedy in one line, and never a value from a document."""


class ParaventError(Exception):
    """The root of all that Paravent raises. Programs read its stable `code`: the wording may change."""

    code = "internal"

    def __init__(self, *message: object, code: str | None = None) -> None:
        super().__init__(*message)
        self.code = code or self.code


class InputError(ParaventError):
    """A file, document or argument cannot be used as it is."""

    code = "invalid_request"


class NotFoundError(InputError):
    """No document, held document, receipt or key has this id."""

    code = "not_found"


class ConfigurationError(ParaventError):
    """A policy, a setting, a key or a model is missing or wrong."""

    code = "misconfigured"


class BlockedError(ParaventError):
    """Text was stopped: it carries an identifier, or the check could not say that it carries none."""

    code = "blocked"


class DetectionError(BlockedError):
    """A detector failed, so the text was stopped."""

    code = "detection_failed"


class PermissionDeniedError(ParaventError):
    """The caller may not do this, or not for this subject."""

    code = "permission_denied"


class SubjectError(ParaventError):
    """The request does not lead to one subject."""

    code = "subject_unclear"


class UnknownSubjectError(SubjectError):
    """The subject was never enrolled, or has been erased."""

    code = "subject_not_found"


class ErasedSubjectError(UnknownSubjectError):
    """The subject was erased, and no operator has readmitted them."""

    code = "subject_erased"


class LegalHoldError(ParaventError):
    """A legal hold forbids the erasure."""

    code = "legal_hold"


class IntegrityError(ParaventError):
    """Something stored or signed was altered, moved or lost."""

    code = "integrity"


class UnavailableError(ParaventError):
    """A configured service or the disk did not do its part. The call can be tried again."""

    code = "unavailable"
