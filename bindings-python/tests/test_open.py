import doctest
import math
import pickle
from datetime import timedelta
from importlib.resources import files

import pytest
import ruddle


def test_each_database_is_separate(db):
    db.call("SET", "k", "v")
    with ruddle.open() as other:
        assert other.call("GET", "k") is None


def test_keywords_are_settings():
    with ruddle.open(hash_max_listpack_entries=1, proto_max_bulk_len="2mb", appendonly=False) as db:
        db.call("HSET", "hash", "a", 1, "b", 2)
        assert db.call("OBJECT", "ENCODING", "hash") == b"hashtable"
        assert db.call("CONFIG", "GET", "proto-max-bulk-len") == {b"proto-max-bulk-len": b"2097152"}


def test_a_bad_setting_is_named():
    with pytest.raises(ValueError, match="setting 'no-such': unknown or unsupported setting"):
        ruddle.open(no_such=1)
    with pytest.raises(TypeError, match="databases must be str, int, float or bool, not list"):
        ruddle.open(databases=[])


@pytest.mark.parametrize(
    "setting", [{"appendonly": True}, {"unixsocket": "s"}, {"daemonize": True}], ids=str
)
def test_a_setting_that_would_do_nothing_is_refused(setting):
    with pytest.raises(ValueError, match=f"^setting '{next(iter(setting))}'"):
        ruddle.open(**setting)


def test_a_bad_path_is_named():
    with pytest.raises(TypeError, match=r"path must be str, os\.PathLike or None, not int"):
        ruddle.open(1)
    with pytest.raises(ValueError, match="path is empty"):
        ruddle.open("")
    with pytest.raises(ValueError, match="path is a URL"):
        ruddle.open("unix:///no/such.sock")


def test_sqlites_name_for_memory_makes_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert repr(ruddle.open(":memory:")) == "<ruddle.Database in memory>"
    assert not list(tmp_path.iterdir())


def test_dir_is_the_folder(tmp_path):
    with ruddle.open(dir=tmp_path) as db:
        db.set("k", "v")
        assert repr(db) == f"<ruddle.Database '{tmp_path}'>"
    assert ruddle.open(tmp_path).get("k") == b"v"
    with pytest.raises(TypeError, match="given twice"):
        ruddle.open(tmp_path / "one", dir=tmp_path / "another")


def test_a_database_cannot_be_pickled(db):
    with pytest.raises(TypeError, match=r"listen\(\)"):
        pickle.dumps(db)


def test_maxmemory_has_its_own_exception():
    with ruddle.open(maxmemory="1mb") as db, pytest.raises(ruddle.OutOfMemoryError, match=r"^OOM "):
        for key in range(100):
            db.set(key, bytes(100_000))


def test_advance_expires_keys(db):
    db.set("k", "v", ex=600)
    db.advance(timedelta(minutes=5))
    assert 200 < db.ttl("k") <= 300
    db.advance(300)
    assert db.get("k") is None


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf, 1e11])
def test_advance_refuses_what_no_clock_can_do(db, seconds):
    with pytest.raises(ValueError):
        db.advance(seconds)


def test_keys_expire_while_the_program_is_elsewhere(db):
    db.config_set("notify-keyspace-events", "Ex")
    listener = db.redis(socket_timeout=60).pubsub()
    listener.subscribe("__keyevent@0__:expired")
    messages = listener.listen()
    next(messages)
    db.set("k", "v", px=20)
    assert next(messages)["data"] == b"k"


@pytest.mark.parametrize("run", [1, 2])
def test_the_fixture_is_fresh_for_each_test(ruddle_db, run):
    assert ruddle_db.incr("runs") == 1


def test_use_after_close_raises():
    with ruddle.open() as db:
        assert isinstance(db, ruddle.Database)
    db.close()
    for use in db.ping, db.listen, db.pipeline().ping().execute, db.pubsub:
        with pytest.raises(ruddle.ClosedError, match="the database is closed"):
            use()


def test_the_package_is_typed():
    assert files(ruddle).joinpath("py.typed").is_file()
    assert files(ruddle).joinpath("_native.pyi").is_file()


def test_the_docstring_runs():
    assert doctest.testmod(ruddle) == (0, 2)
