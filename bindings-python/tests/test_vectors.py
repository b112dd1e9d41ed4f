import array
import ctypes
import struct

import numpy as np
import pytest
import ruddle
from redis.commands.vectorset.commands import QuantizationOptions

PACKED = struct.pack("<3f", 0, 3, 4)
NUMBERS = [0, 3, 4]


@pytest.mark.parametrize(
    "vector",
    [
        NUMBERS,
        (0.0, 3.0, 4.0),
        PACKED,
        bytearray(PACKED),
        memoryview(PACKED),
        memoryview(PACKED).cast("f"),
        *(array.array(code, NUMBERS) for code in "fdBq"),
        (ctypes.c_double * 3)(*NUMBERS),
        *(np.array(NUMBERS, kind) for kind in ("f2", "f4", ">f4", "f8", "u1", "i8")),
        np.array([NUMBERS], "f4"),
        np.array([0, 9, 3, 9, 4], "f4")[::2],
        list(np.array(NUMBERS, "f4")),
    ],
)
def test_any_buffer_or_sequence_is_a_vector(db, vector):
    assert db.vset().vadd("k", vector, "a", quantization="NOQUANT")
    assert db.vset().vemb("k", "a") == NUMBERS
    assert db.vset().vsim("k", vector, with_scores=True) == {b"a": 1}


@pytest.mark.parametrize(
    ("vector", "error", "message"),
    [
        ([1, 2], ruddle.ResponseError, "got 2 but set has 3"),
        ([], ruddle.ResponseError, "invalid vector"),
        (np.array([1, np.nan, 2]), ruddle.ResponseError, "NaN"),
        (np.ones((3, 3)), ValueError, r"shape \(3, 3\)"),
        (np.ones(3, complex), TypeError, "holds numbers"),
        ([1, 2, 1e39], ValueError, "too large"),
        ([1, 2, "3"], TypeError, "only numbers"),
        ("123", TypeError, "not str"),
        (None, TypeError, "not NoneType"),
    ],
)
def test_a_bad_vector_changes_nothing(db, vector, error, message):
    db.vset().vadd("k", NUMBERS, "a")
    before = db.dump("k")
    with pytest.raises(error, match=message):
        db.vset().vadd("k", vector, "a")
    assert db.dump("k") == before


def calls(vectors):
    options = {"reduce_dim": 2, "quantization": QuantizationOptions.BIN, "numlinks": 8, "ef": 50}
    return [
        vectors.vadd("k", [1, 2, 3], "a", attributes={"n": 1, "é": "é"}),
        vectors.vadd("k", PACKED, "b", cas=True),
        vectors.vadd("other", [1, -2, 3], "a", **options),
        vectors.vsetattr("k", "b", '{"n": 2}'),
        vectors.vsim("k", "a"),
        vectors.vsim("k", [3, 2, 1], with_scores=True, count=1, ef=20, epsilon=0.9, truth=True),
        vectors.vsim("k", PACKED, with_attribs=True, filter=".n < 2", filter_ef=9, no_thread=True),
        vectors.vsim("k", "b", with_scores=True, with_attribs=True),
        vectors.vsim("nothing", "b", with_scores=True),
        *(vectors.vemb("k", name, raw=raw) for name in "ax" for raw in (False, True)),
        *(vectors.vlinks("k", "a", with_scores=scored) for scored in (False, True)),
        *(vectors.vgetattr("k", name) for name in "ax"),
        vectors.vinfo("other"),
        vectors.vsetattr("k", "a"),
        vectors.vrem("k", "b"),
        vectors.vrandmember("k"),
        vectors.vrandmember("k", -2),
        vectors.vrange("k", "-", "+", 5),
        vectors.vcard("k"),
        vectors.vdim("other"),
    ]


@pytest.mark.parametrize("decodes", [False, True])
def test_results_are_those_of_redis_py(decodes):
    with ruddle.open(decode_responses=decodes) as db:
        ours = calls(db.vset())
        assert db.vset().vismember("k", "a") is True
        db.flushall()
        assert ours == calls(db.redis(protocol=3, decode_responses=decodes).vset())
