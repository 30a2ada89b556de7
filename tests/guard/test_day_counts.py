import re
from datetime import date

import pytest

from paravent.policies.schema import Recipient
from tests.guard.records import filled_gateway, guard_of, history, restoring_guard

OUTSIDE = Recipient(perimeter="outside", allow_pseudonymised=True)


def test_a_bare_day_count_of_this_request_is_restored_like_its_alias(filled, patient):
    guard = restoring_guard(filled, patient)
    [count] = re.findall(r"J\+\d+", guard.send("Vue le 12/03/2028."))
    assert guard.restore(f"Vue à {count}, ou [{count}].") == "Vue à 12/03/2028, ou 12/03/2028."
    assert history(filled, patient, "reidentify")
    for other in (f"{count}1", f"{count} postopératoire", f"{count} de la greffe", f"{count},5", "J+2"):
        assert guard.restore(other) == other
    assert restoring_guard(filled, patient).restore(count) == count

    stream, answer = guard.stream(), f"Vue à {count} puis à {count} de la greffe. " * 9
    pieces = [*map(stream.feed, answer), stream.finish()]
    assert "".join(map(guard.restore, pieces)) == f"Vue à 12/03/2028 puis à {count} de la greffe. " * 9


def test_a_day_count_that_may_mean_something_else_stays(filled, patient):
    guard = restoring_guard(filled, patient)
    guard.send("[DATE_001 J+3] : drain retiré à J+3. [DATE_001 J+200], [DATE_002 J+200].")
    assert guard.restore("J+3 et J+200") == "J+3 et J+200"


def test_outside_the_perimeter_a_typed_date_has_no_day_count(filled, patient):
    typed = "Nous sommes le 02/06/2025. Depuis le 12/03/2024 et [DATE_009 J+7], Mme Vasseur ?"
    assert len(re.findall(r"J\+\d+", guard_of(filled, patient).send(typed))) == 3
    sent = guard_of(filled, patient, OUTSIDE).send(typed)
    assert re.fullmatch(
        r"Nous sommes le \[DATE_\d+\]\. Depuis le \[DATE_\d+\] et \[DATE_009 J\+7\], Mme \[PERSONNE_001\] \?",
        sent,
    )


def test_outside_the_perimeter_a_typed_date_is_not_shifted(tmp_path, patient, policy_with):
    with filled_gateway(tmp_path, patient, policy_with("entities: {DATE: {action: shift}}")) as gateway:
        assert re.fullmatch(r"Le \[DATE_\d+\]", guard_of(gateway, patient, OUTSIDE).send("Le 02/06/2025"))


@pytest.mark.parametrize("opted_in", [False, True])
def test_today_is_given_only_by_the_option_and_only_inside(tmp_path, patient, monkeypatch, opted_in):
    monkeypatch.setenv("PARAVENT_SEND_TODAY", str(opted_in))
    with filled_gateway(tmp_path, patient) as gateway:
        guard = guard_of(gateway, patient)
        [count] = re.findall(r"J\+\d+", guard.send(f"Le {date.today():%d/%m/%Y}"))
        assert guard.today() == (count if opted_in else None)
        assert guard_of(gateway, patient, OUTSIDE).today() is None
