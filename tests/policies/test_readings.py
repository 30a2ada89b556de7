import re
from random import Random

import pytest

from paravent.policies.readings import is_series


def reads_as_series(text):
    return is_series(text, *re.search(r"0\d(?:.\d\d){4}", text).span())


@pytest.mark.parametrize(
    "text", ["crises par mois 04 07 02 01 03", "selles (n/j) : 08 06 05 03 02", "seuils 05 15 20 40 65 db"]
)
def test_close_values_after_a_label_or_any_before_a_unit_are_readings(text):
    assert reads_as_series(text)


@pytest.mark.parametrize("text", [
    "06 08 11 09 07",
    "en cas de crise, appelez vite : 06 08 11 09 07",
    "disponible au 06 08 11 09 07",
    "kerbrat : 06 12 14 09 11",
    "vu par kerbrat : 06 12 14 09 11",
    "avis : 02 61 91 47 83 mg traitant",
    "avis : 06 39 98 12 45 mm. kerbrat et morel",
    "avis : 06 39 98 12 45 / j. morel",
    "sophie 06 08 11 09 07",
    "sa fille, le soir : 06 08 11 09 07",
    "crises 06.08.11.09.07",
    "crises 06 01 02 03 04",
    "crises 06 00 00 00 00",
    "crises 06 39 98 12 45",
])  # fmt: skip
def test_anything_else_is_a_phone(text):
    assert not reads_as_series(text)


def test_under_one_phone_in_two_thousand_could_pass_for_readings():
    random = Random(0)
    phones = (
        f"0{random.randint(1, 9)}" + "".join(f" {random.randrange(100):02}" for _ in range(4))
        for _ in range(40_000)
    )
    assert 0 < sum(reads_as_series(f"crises {phone}") for phone in phones) < 20
