"""The cache backend, beside Django's own in memory."""

import asyncio
import pickle

import pytest
import ruddle
from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings
from ruddle.django import RuddleCache

if not settings.configured:
    settings.configure(SECRET_KEY="first")

CALLS = """
set("k", {"a": range(3)}); get("k"); get("k", version=2); get("none", 7); has_key("k")
add("k", 1); add("n", 1); incr("n", 2**62); decr("n"); incr("n", 2**62); incr("none")
set("f", 1.5); incr("f"); get("f"); set("s", "5"); incr("s"); set("b", True); get("b")
set("nothing", None); get("nothing", 7); has_key("nothing"); get_or_set("new", list)
set_many({"a": 1, "b": b"2"}); set_many({}); get_many(["a", "b", "c"]); get_many([])
delete("a"); delete("a"); delete_many(["b", "c"]); delete_many([]); get("b")
set("k", 1, 0); get("k"); add("k", 1, -1); get("k"); set("k", 1, None); touch("k", 0); get("k")
touch("none"); touch("f", None); incr_version("f"); get("f", version=2); clear(); get("n")
"""


@pytest.fixture
def cache(tmp_path):
    cache = RuddleCache(tmp_path, {})
    with cache.database:
        yield cache


def outcome(cache, call):
    try:
        return repr(eval(f"cache.{call}", {"cache": cache}))
    except (TypeError, ValueError) as error:
        return type(error)


def test_it_does_what_djangos_own_does(cache):
    model = LocMemCache("model", {})
    for call in CALLS.strip().replace("\n", "; ").split("; "):
        assert outcome(cache, call) == outcome(model, call), call
    assert asyncio.run(cache.aget_or_set("k", 5)) == 5


async def test_tasks_lose_no_count(cache):
    cache.set("n", 0)
    await asyncio.gather(*(cache.aincr("n") for _ in range(20)))
    assert cache.get("n") == 20


def test_lifetimes_may_be_fractions(cache):
    cache.set("short", 1, 100.5)
    cache.set("default", 1)
    cache.set("kept", 1, None)
    assert 90_000 < cache.database.pttl("ruddle:django::1:short") <= 100_500
    cache.database.advance(300)
    assert cache.get_many(["short", "default", "kept"]) == {"kept": 1}


def test_only_what_the_secret_key_signed_is_unpickled(cache):
    cache.set("k", "v")
    with override_settings(SECRET_KEY="second"):
        assert cache.get("k") is None
    with override_settings(SECRET_KEY="second", SECRET_KEY_FALLBACKS=["first"]):
        assert cache.get("k") == "v"
    for stored in pickle.dumps("w"), b"=" + pickle.dumps("w"), b"=" + bytes(32) + pickle.dumps("w"):
        cache.database.set("ruddle:django::1:k", stored)
        assert cache.get("k") is None


def test_neither_clear_nor_eviction_touches_other_data(tmp_path):
    cache = RuddleCache(tmp_path, {"OPTIONS": {"maxmemory": "4mb", "codec": pickle}})
    with cache.database as db:
        db.set("precious", "v")
        for index in range(100):
            cache.set(str(index), bytes(100_000), None)
        assert 1 < db.dbsize() < 50
        cache.clear()
        assert db.keys() == [b"precious"]


@pytest.mark.parametrize(("location", "options"), [("", {}), ("data", {"MAX_ENTRIES": 5})])
def test_a_wrong_setting_is_named(location, options):
    with pytest.raises(ImproperlyConfigured, match=r"LOCATION|MAX_ENTRIES"):
        RuddleCache(location, {"OPTIONS": options})


def test_processes_share_a_cached_page(run_python, tmp_path):
    source = """
import os, django
from django.conf import settings
backend = {"BACKEND": "ruddle.django.RuddleCache", "LOCATION": "cache"}
settings.configure(SECRET_KEY="s", ALLOWED_HOSTS=["*"], CACHES={"default": backend})
django.setup()
from django.http import HttpResponse
from django.test import RequestFactory
from django.views.decorators.cache import cache_page
view = cache_page(600)(lambda request: HttpResponse(str(os.getpid())))
print(view(RequestFactory().get("/")).content)
"""
    with ruddle.open(tmp_path / "cache") as db:
        assert run_python(source) == run_python(source)
        assert db.dbsize() == 2
