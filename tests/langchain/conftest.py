from tests.guard.conftest import filled  # noqa: F401
