"""What one process sees when the holder, in any other language, goes."""

import threading

import pytest
import redis
from processes import holder_of, wait_until
from puppet import LANGUAGES, Failure

HOLDERS = [*LANGUAGES, "node-open"]


def wait_for_blocked(holder, count):
    def blocked_clients():
        source = "return(redis.call('INFO','clients'):match('blocked_clients:(%d+)'))"
        return int(holder.ask("EVAL", source, 0))

    wait_until(lambda: blocked_clients() == count)


@pytest.mark.parametrize("manner", ["CLOSE", "EXIT"])
@pytest.mark.parametrize("language", HOLDERS)
def test_everything_carries_on_when_the_holder_leaves(puppet, language, manner):
    holder = puppet(language)
    guests = [puppet(language) for language in LANGUAGES]
    digest = holder.ask("SCRIPT", "LOAD", "return(redis.call('GET','name'))")
    for number, guest in enumerate(guests, start=1):
        guest.ask("SELECT", number)
        guest.ask("SET", "name", number)
        guest.ask("SUBSCRIBE", "news")
        guest.ask("WATCH", "name")
        guest.send("BLPOP", "jobs", 0)
    wait_for_blocked(holder, len(guests))

    holder.leave(manner)
    newcomer = puppet("c")
    newcomer.ask("PUBLISH", "news", "hello")
    for number, guest in enumerate(guests, start=1):
        newcomer.ask("SELECT", number)
        newcomer.ask("RPUSH", "jobs", "job")
        assert guest.receive() == "jobs job"
        assert guest.next_message() == "hello"
        outcome = [guest.ask(*words) for words in (["MULTI"], ["DEL", "name"], ["EXEC"])]
        assert outcome == ["OK", "QUEUED", ""]
        assert guest.ask("EVALSHA", digest, 0) == str(number)


@pytest.mark.parametrize("language", LANGUAGES)
def test_after_a_kill_a_read_is_retried_and_a_write_is_in_doubt(puppet, language):
    holder = puppet("c")
    reader, writer = puppet(language), puppet(language)
    assert (writer.ask("INCR", "n"), reader.ask("GET", "n")) == ("1", "1")
    holder.suspend()
    reader.send("GET", "n")
    writer.send("INCR", "n")
    # Nothing outside shows when the calls have been sent.
    threading.Timer(1.5, holder.leave, ["KILL"]).start()
    assert reader.receive() == "1"
    with pytest.raises(Failure, match=r"^interrupted.*may or may not have run"):
        writer.receive()
    assert writer.ask("INCR", "n") == "2"


def test_a_suspended_holder_makes_calls_fail_with_its_pid(puppet, folder):
    holder = puppet("python")
    guests = [puppet(language) for language in LANGUAGES]
    for guest in guests:
        guest.ask("SET", "k", "v")
    holder.suspend()
    for guest in guests:
        guest.send("GET", "k")
    for guest in guests:
        with pytest.raises(Failure, match=rf"^interrupted.*\b{holder.pid}\b") as failure:
            guest.receive()
        assert str(folder) in str(failure.value)
    assert holder_of(folder) == holder.pid

    holder.resume()
    assert [guest.ask("APPEND", "k", "v") for guest in guests] == ["2", "3", "4"]


def test_a_holder_that_keeps_the_gil_delays_nobody(python, puppet):
    source = """
import ctypes, ruddle
db = ruddle.open("data")
print("open", flush=True)
ctypes.PyDLL(None).sleep(1000)
"""
    holder = python("-c", source)
    wait_until(holder.printed)
    assert [puppet(language).ask("INCR", "n") for language in LANGUAGES] == ["1", "2", "3"]


@pytest.mark.parametrize("depth", [0, 200], ids=["short", "long"])
def test_a_stock_client_reconnects_at_the_same_url(python, puppet, tmp_path, depth):
    folder = tmp_path / ("d" * depth) / "data"

    def ask_for_url():
        source = "import ruddle, sys; print(ruddle.open(sys.argv[1]).listen())"
        return python("-c", source, folder).finish().strip()

    url = ask_for_url()
    for count, language in enumerate(HOLDERS, start=1):
        holder = puppet(language, folder=folder)
        assert ask_for_url() == url
        with redis.Redis.from_url(url) as client:
            assert client.incr("n") == count
        holder.leave("KILL")
    assert list((tmp_path / "tmp").iterdir()) == []
