"""LangGraph's checkpoints and store, in-process on a folder."""

import subprocess
import sys
from pathlib import Path

import ruddle
from langgraph.store.redis import RedisStore

EXAMPLE = Path(__file__).parents[2] / "examples/agents/memory.py"


def test_the_example_remembers_after_a_restart(tmp_path):
    def say(words):
        command = [sys.executable, EXAMPLE, words]
        return subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120)

    assert say("Remember that I row") == "I will. (message 2 of this thread)\n"
    assert say("Well?") == "You told me: I row. (message 4 of this thread)\n"


def test_a_store_is_searched_by_meaning_within_a_namespace(tmp_path):
    def embed(texts):
        return [[float(text.count("tea")), float(text.count("rain"))] for text in texts]

    def store_on(db):
        store = RedisStore(db.redis(), index={"dims": 2, "embed": embed, "fields": ["note"]})
        store.setup()
        return store

    with ruddle.open(tmp_path) as db:
        store = store_on(db)
        store.put(("users", "u-1"), "drink", {"note": "green tea"})
        store.put(("users", "u-1"), "walk", {"note": "tea in the rain"})
        store.put(("users", "u-2"), "weather", {"note": "rain"})

    with ruddle.open(tmp_path) as db:
        store = store_on(db)
        found = store.search(("users", "u-1"), query="rain")
        assert [(item.key, round(item.score, 2)) for item in found] == [
            ("walk", 0.71),
            ("drink", 0),
        ]
        assert store.list_namespaces(prefix=("users",)) == [("users", "u-1"), ("users", "u-2")]
        store.delete(("users", "u-1"), "walk")
        assert store.get(("users", "u-1"), "walk") is None
