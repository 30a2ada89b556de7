import pytest

from tests.guard.records import filled_gateway


@pytest.fixture
def filled(tmp_path, patient):
    with filled_gateway(tmp_path, patient) as gateway:
        yield gateway
