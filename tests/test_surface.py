from tests.surface import PROMISED, surface


def test_nothing_released_is_removed_and_nothing_becomes_public_by_accident():
    promised, today = set(PROMISED.read_text().splitlines()), set(surface())
    assert sorted(promised - today) == [], "Programs rely on these. Put them back."
    assert sorted(today - promised) == [], "Make these private, or promise them: python -m tests.surface"
