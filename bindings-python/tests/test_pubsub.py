from concurrent.futures import ThreadPoolExecutor

import pytest
import ruddle


def converse(client):
    handled = []
    with client.pubsub() as listener:
        listener.subscribe(["a", "b"], c=handled.append)
        listener.psubscribe("a*")
        listener.ssubscribe("s")
        messages = [listener.get_message(timeout=60) for _ in range(5)]
        client.publish("a", 1), client.publish("c", 2), client.spublish("s", 3)
        listener.unsubscribe("b")
        messages += [listener.get_message(timeout=60) for _ in range(5)]
        return messages, handled, listener.get_message()


@pytest.mark.parametrize("decode", [False, True])
def test_messages_are_those_of_redis_py(decode):
    with ruddle.open(decode_responses=decode) as db:
        ours = converse(db)
        assert db.pubsub_channels() == []
        assert ours == converse(db.redis())
        assert len(ours[1]) == 1


@pytest.mark.parametrize("ending", ["unsubscribe", "close"])
def test_another_thread_can_subscribe_and_end_the_listening(db, ending):
    with db.pubsub(ignore_subscribe_messages=True) as listener, ThreadPoolExecutor(1) as pool:
        listener.subscribe("a")
        messages = listener.listen()
        first = pool.submit(next, messages)
        listener.subscribe("b")
        db.publish("b", "hello")
        assert first.result()["data"] == b"hello"
        rest = pool.submit(list, messages)
        getattr(listener, ending)()
        assert rest.result() == []


def test_closing_the_database_ends_a_wait(db):
    listener = db.pubsub(ignore_subscribe_messages=True)
    listener.subscribe("a")
    with ThreadPoolExecutor(1) as pool:
        message = pool.submit(listener.get_message, timeout=None)
        db.close()
        assert isinstance(message.exception(), ruddle.ClosedError)


@pytest.mark.parametrize("ending", ["stop", "close"])
def test_a_thread_runs_the_handlers(db, wait_until, ending):
    numbers, errors, listener = [], [], db.pubsub()
    listener.subscribe(news=lambda message: numbers.append(int(message["data"])))
    thread = listener.run_in_thread(daemon=True, exception_handler=lambda *all: errors.append(all))
    for data in 1, "no number", 2:
        db.publish("news", data)
    wait_until(lambda: numbers == [1, 2])
    assert [(type(error), *rest) for error, *rest in errors] == [(ValueError, listener, thread)]
    thread.stop() if ending == "stop" else db.close()
    wait_until(lambda: not thread.is_alive())


def test_a_thread_needs_a_handler_for_each_channel(db):
    listener = db.pubsub()
    listener.subscribe("news")
    with pytest.raises(ValueError, match="'news' has no handler"):
        listener.run_in_thread()
