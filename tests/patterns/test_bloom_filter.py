import hashlib

import pytest
from ruddle.patterns import BloomFilter
from support import together

KEY = "ruddle:{bloom:b}"


@pytest.mark.parametrize(("capacity", "error_rate"), [(2000, 0.01), (500, 0.2), (20, 0.001)])
def test_it_forgets_nothing_and_keeps_its_error_rate(client, capacity, error_rate):
    bloom, trials = BloomFilter(client, "b", capacity, error_rate), 4000
    bloom.add_many(range(capacity))
    assert all(bloom.contains_many(range(capacity)))
    expected = error_rate * trials
    assert sum(bloom.contains_many(range(-trials, 0))) <= expected + 4 * expected**0.5
    assert client.strlen(KEY) <= bloom.bits / 8


def test_it_is_sized_from_capacity_and_error_rate(db):
    bloom = BloomFilter(db, "b", 1_000_000, 0.01)
    assert (bloom.bits, bloom.hashes) == (9_592_960, 7)


def test_of_many_who_add_an_item_one_finds_it_new(client):
    bloom = BloomFilter(client, "b", 1000, 1e-9)
    answers = together(4, lambda _: [bloom.add(item) for item in range(100)])
    assert [sum(of_item) for of_item in zip(*answers, strict=True)] == [1] * 100


def test_the_bits_are_those_that_stored_filters_have(client):
    bloom = BloomFilter(client, "b", 1_000_000, 0.01)
    bloom.add("é")
    first = hashlib.sha1("é".encode()).hexdigest()
    digits = first + hashlib.sha1(first.encode()).hexdigest()
    positions = [int(digits[at : at + 10], 16) % bloom.bits for at in range(0, 70, 10)]
    assert [client.getbit(KEY, position) for position in positions] == [1] * 7
    assert client.bitcount(KEY) == 7
    assert "é".encode() in bloom
    assert b"\xff" not in bloom


def test_another_shape_is_refused_until_it_is_cleared(client):
    BloomFilter(client, "b", 100).add("x")
    larger = BloomFilter(client, "b", 1000)
    with pytest.raises(ValueError, match="another capacity"):
        larger.contains("x")
    larger.clear()
    assert larger.add("x")
