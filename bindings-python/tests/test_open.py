import doctest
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


def test_a_path_is_refused(tmp_path):
    with pytest.raises(NotImplementedError, match="saving to a folder is not supported"):
        ruddle.open(tmp_path)


def test_use_after_close_raises():
    with ruddle.open() as db:
        assert isinstance(db, ruddle.Database)
    db.close()
    with pytest.raises(ruddle.ClosedError, match="the database is closed"):
        db.call("PING")


def test_the_package_is_typed():
    assert files(ruddle).joinpath("py.typed").is_file()
    assert files(ruddle).joinpath("_native.pyi").is_file()


def test_the_docstring_runs():
    assert doctest.testmod(ruddle) == (0, 2)
