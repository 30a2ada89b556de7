"""Every error names its cause and its remedy in one line, and never a value from a document."""


class ParaventError(Exception):
    """The root of all that Paravent raises."""


class InputError(ParaventError):
    """A file, document or argument cannot be used as it is."""


class NotFoundError(InputError):
    """No document, held document, receipt or key has this id."""


class ConfigurationError(ParaventError):
    """A policy, a setting, a key or a model is missing or wrong."""


class BlockedError(ParaventError):
    """Text was stopped: it carries an identifier, or the check could not say that it carries none."""


class DetectionError(BlockedError):
    """A detector failed, so the text was stopped."""


class PermissionDeniedError(ParaventError):
    """The caller may not do this, or not for this subject."""


class SubjectError(ParaventError):
    """The request does not lead to one subject."""


class UnknownSubjectError(SubjectError):
    """The subject was never enrolled, or has been erased."""


class ErasedSubjectError(UnknownSubjectError):
    """The subject was erased, and no operator has readmitted them."""


class LegalHoldError(ParaventError):
    """A legal hold forbids the erasure."""


class IntegrityError(ParaventError):
    """Something stored or signed was altered, moved or lost."""


class UnavailableError(ParaventError):
    """A configured service or the disk did not do its part. The call can be tried again."""
