import pytest
from hypothesis import given, strategies as st

from paravent.errors import IntegrityError
from paravent.store.cipher import Key

KEY = Key(bytes(range(32)), "store", "tag")


@given(st.binary(max_size=3000))
def test_what_is_sealed_opens_unchanged(plaintext):
    assert KEY.open("text", KEY.seal("text", plaintext, "point"), "point") == plaintext


def test_any_flipped_byte_or_cut_is_refused():
    sealed = KEY.seal("text", b"Apixaban")
    for position in range(len(sealed)):
        flipped = sealed[:position] + bytes([sealed[position] ^ 1]) + sealed[position + 1 :]
        for altered in (flipped, sealed[:position]):
            with pytest.raises(IntegrityError):
                KEY.open("text", altered)


@pytest.mark.parametrize(
    ("key", "kind", "point"),
    [
        (Key(bytes(range(32)), "other", "tag"), "text", "point"),
        (Key(bytes(range(32)), "store", "other"), "text", "point"),
        (Key(bytes(range(32)), "storet", "ag"), "text", "point"),
        (Key(bytes(32), "store", "tag"), "text", "point"),
        (KEY, "vectors", "point"),
        (KEY, "text", "other"),
    ],
)
def test_it_opens_only_where_it_was_sealed(key, kind, point):
    with pytest.raises(IntegrityError):
        key.open(kind, KEY.seal("text", b"Apixaban", "point"), point)


def test_sizes_fall_into_a_few_buckets_and_equal_texts_look_different():
    assert len({len(KEY.seal("text", bytes(size))) for size in range(1021, 2045)}) == 4
    assert KEY.seal("text", b"a") != KEY.seal("text", b"a")
