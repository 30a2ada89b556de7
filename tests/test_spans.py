import random
from dataclasses import dataclass

import pytest

from paravent.spans import Cover, overlap_groups, overlapping, shifted, within, without


@dataclass(frozen=True)
class Mark:
    start: int
    end: int


def places(ranges):
    return {place for start, end in ranges for place in range(start, end)}


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_sets_of_characters(seed):
    draw = random.Random(seed)
    for _ in range(200):
        starts = draw.choices(range(40), k=draw.randint(1, 8))
        (start, end), *ranges = [(start, start + draw.randint(1, 9)) for start in starts]
        cover, asked, covered = Cover(ranges), set(range(start, end)), places(ranges)
        marks = [Mark(*each) for each in cover.ranges]

        assert places(cover.ranges) == covered
        assert sum(high - low for low, high in cover.ranges) == len(covered)
        assert cover.touches(start, end) == bool(asked & covered)
        assert cover.holds(start, end) == any(asked <= places([each]) for each in cover.ranges)
        assert places(cover.gaps(start, end)) == asked - covered
        assert list(overlapping(marks, start, end)) == [
            m for m in marks if places([(m.start, m.end)]) & asked
        ]
        assert places((m.start, m.end) for m in shifted(within(marks, start, end), start)) == asked & covered


def test_spans_that_only_touch_stay_apart():
    marks = [Mark(0, 5), Mark(1, 2), Mark(4, 6), Mark(6, 8)]
    assert list(overlap_groups(marks)) == [((0, 6), marks[:3]), ((6, 8), marks[3:])]


def test_the_rest_of_a_cut_span_is_trimmed_and_has_a_letter():
    assert without([Mark(0, 16)], [(10, 13), (4, 7), (5, 6)], "Luc van - der Oy") == [
        Mark(0, 3),
        Mark(14, 16),
    ]
