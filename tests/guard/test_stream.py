from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

from paravent import BlockedError, Gateway, Policy, Subject
from paravent.guard.stream import MAX_HELD_CHARACTERS
from tests.guard.records import NIR, PHONE, guard_of

CLEAN = (
    "Le traitement anticoagulant est poursuivi à la même dose, car la fonction rénale reste stable et aucun "
    "saignement n'a été signalé depuis la dernière consultation. Un contrôle biologique est conseillé. "
)
PATIENT = Subject("7730512648", "Odile", "Vasseur")
# What comes before the identifier, the identifier, and what follows.
LEAKS = [
    ("Son NIR est ", NIR, "."),
    ("Appelez le ", PHONE, "."),
    ("Appelez le ", "0 6 3 9 9 8 4 1 0 7", "."),
    ("Appelez le ", "zéro six trente-neuf quatre-vingt-dix-huit quarante et un zéro sept", "."),
    ("IBAN : ", "FR76 3000 6000 0112 3456 7890 189", "."),
    ("Écrivez à ", "secretariat.de.la.consultation.de.cardiologie@clinique-des-pins.example.org", "."),
    ("Elle habite ", "14 bis rue du Général de La Fontaine-Saint-Martin", "."),
    ("Il faut prévenir ", "Odile Vasseur", "."),
    ("Avis du Dr ", "Jean-Baptiste de La Roche Quennehen", "."),
    ("Signé ", "Maëlys Quennehen", ", infirmière."),
]


@pytest.fixture(scope="module")
def blocking(tmp_path_factory):
    with Gateway.open(tmp_path_factory.mktemp("stream") / "data") as gateway:
        gateway.ingest([], subject=PATIENT)
        yield gateway


@pytest.fixture(scope="module")
def masking(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream")
    (folder / "site.yaml").write_text("extends: hds\nguard: {output: mask}")
    with Gateway.open(folder / "data", Policy.load(folder / "site.yaml")) as gateway:
        gateway.ingest([], subject=PATIENT)
        yield gateway


def run(gateway, pieces):
    """What was shown, and whether the stream was blocked."""
    stream, shown = guard_of(gateway, PATIENT.id).stream(), []
    try:
        shown.extend(map(stream.feed, pieces))
        shown.append(stream.finish())
    except BlockedError:
        return "".join(shown), True
    return "".join(shown), False


@pytest.mark.parametrize(("before", "identifier", "after"), LEAKS)
def test_no_character_of_an_identifier_is_released_wherever_it_falls(blocking, before, identifier, after):
    # The shifts take the identifier across the end of a reading, and across the end of what that releases.
    for shift in range(0, 72, 4):
        opening = CLEAN + "oui " * shift + before
        shown, blocked = run(blocking, opening + identifier + after + " " + CLEAN)
        assert blocked
        assert shown
        assert opening.startswith(shown)


@pytest.mark.parametrize(("before", "identifier", "after"), LEAKS)
def test_a_masking_policy_hides_it_and_keeps_the_rest(masking, before, identifier, after):
    shown, blocked = run(masking, f"{CLEAN}{before}{identifier}{after} {CLEAN}")
    assert (shown, blocked) == (f"{CLEAN}{before}[REDACT]{after} {CLEAN}", False)


@settings(max_examples=10)
@given(st.sampled_from(LEAKS), st.lists(st.integers(0, 520), max_size=40))
def test_the_cutting_changes_nothing(blocking, masking, leak, cuts):
    text = CLEAN + "".join(leak) + " " + CLEAN
    edges = sorted([0, *cuts, len(text)])
    pieces = [text[start:end] for start, end in pairwise(edges)]
    shown, blocked = run(blocking, pieces)
    assert blocked
    assert (CLEAN + leak[0]).startswith(shown)
    assert run(masking, pieces) == run(masking, [text])


def test_a_clean_answer_flows_within_thirty_words_and_comes_whole(blocking):
    words = [f"{word} " for word in (CLEAN * 10).split()][:300]
    stream = guard_of(blocking, PATIENT.id).stream()
    shown = [stream.feed(word) for word in words]
    assert any(shown[:30])
    assert "".join(shown) + stream.finish() == "".join(words)


@pytest.mark.parametrize("unit", ["stable ", "1,5 ", "x", " ", "- ", "[PERSONNE_001] "])
def test_the_tail_is_bounded_and_the_work_is_linear(masking, monkeypatch, unit):
    detector, read = masking._context.models.pseudonymiser.detector, []
    monkeypatch.setattr(detector, "find", lambda text, *_, **__: read.append(len(text)) or [])
    text = unit * (3000 // len(unit))
    shown = guard_of(masking).stream().feed(text)
    assert len(text) - len(shown) <= MAX_HELD_CHARACTERS + 250
    assert max(read) <= 2 * MAX_HELD_CHARACTERS
    assert sum(read) <= 20 * len(text)


def test_an_alias_is_never_cut_in_two(blocking):
    stream = guard_of(blocking, PATIENT.id).stream()
    shown = [stream.feed(character) for character in "Vue le [DATE_002 J+14] par (personne 001) hier. " * 70]
    assert sum(map(bool, shown)) > 5
    assert all(part.count("[") == part.count("]") and part.count("(") == part.count(")") for part in shown)


def test_invisible_padding_does_not_push_an_identifier_out(blocking):
    shown, blocked = run(blocking, "Appelez le 06 39" + "\u200b" * 3000 + " 98 41 07.")
    assert (shown, blocked) == ("", True)


def test_a_blocked_stream_stays_blocked(blocking):
    stream = guard_of(blocking).stream()
    with pytest.raises(BlockedError, match="FR_NIR"):
        stream.feed(f"NIR {NIR}. {CLEAN * 2}")
    with pytest.raises(BlockedError):
        stream.finish()
