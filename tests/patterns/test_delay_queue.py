import asyncio
import itertools
import pickle
from datetime import datetime, timedelta, timezone

import pytest
import ruddle
from ruddle.patterns import AsyncDelayQueue, DelayQueue, RateLimiter, _server
from support import PATIENCE, together, wait_until

DRAIN = """
queue = DelayQueue(client, "q")
while (job := queue.claim()).payload != "stop":
    assert queue.ack(job)
    print(job.payload)
"""


@pytest.fixture
def queue(client):
    return DelayQueue(client, "q", ack_timeout=600)


def test_each_job_goes_to_one_of_many_threads_and_processes(backend, queue, start_python):
    def work(index):
        if index == 0:
            for number in range(300):
                queue.put(number, delay=number % 5 / 100)
            for _ in range(5):
                queue.put("stop", delay=0.05)
            return []
        done = []
        while (job := queue.claim()).payload != "stop":
            assert queue.ack(job)
            done.append(job.payload)
        return done

    processes = [start_python(DRAIN, backend) for _ in range(2)]
    backend.wait_for_blocked(2)
    done = [number for numbers in together(4, work) for number in numbers]
    done += [int(line) for process in processes for line in process.stdout]
    assert sorted(done) == list(range(300))


def test_a_job_is_due_at_its_time(backend, queue):
    queue.put("later", delay=timedelta(hours=1))
    due = backend.now() + 0.2
    queue.put("soon", at=datetime.fromtimestamp(due, timezone.utc))
    assert queue.claim(PATIENCE).payload == "soon"
    assert backend.now() >= due
    assert queue.claim(0) is None
    assert queue.counts() == (1, 1, 0)


def test_jobs_of_one_time_keep_their_order(queue):
    for number in range(20):
        queue.put(number, at=1000)
    queue.put("first", at=999)
    assert [queue.claim(0).payload for _ in range(21)] == ["first", *range(20)]


def test_a_job_can_be_cancelled_until_it_is_claimed(client, queue):
    assert queue.cancel(queue.put("never"))
    assert queue.claim(0) is None
    id = queue.put("now")
    job = queue.claim(0)
    assert not queue.cancel(id)
    assert queue.ack(job)
    assert not queue.ack(job)
    assert not queue.cancel(id)
    assert set(client.keys()) <= {b"ruddle:{queue:q}:wake"}


def test_an_id_is_queued_once(queue):
    assert [queue.put(payload, id=17) for payload in ("first", "second")] == ["17", "17"]
    assert queue.claim(0).payload == "first"
    assert queue.claim(0) is None


def test_the_job_of_a_killed_worker_returns(backend, queue, start_python):
    queue.put({"order": "é"})
    source = "print(DelayQueue(client, 'q', ack_timeout=0.3).claim().attempts); time.sleep(99)"
    worker = start_python(source, backend)
    assert worker.stdout.readline() == "1\n"
    worker.kill()
    job = queue.claim(PATIENCE)
    assert (job.payload, job.attempts) == ({"order": "é"}, 2)


def test_a_late_worker_cannot_touch_the_next_claim(client, queue):
    queue.put("job")
    late = DelayQueue(client, "q", ack_timeout=0.01).claim(0)
    current = queue.claim(PATIENCE)
    assert [queue.ack(late), queue.extend(late), queue.retry(late)] == [False] * 3
    assert queue.ack(current)


def test_a_job_dies_after_its_attempts_and_can_be_revived(backend, client):
    queue = DelayQueue(client, "q", ack_timeout=0.02, max_attempts=3)
    id = queue.put("job")
    assert queue.retry(queue.claim(0))
    assert [queue.claim(PATIENCE).attempts for _ in range(2)] == [2, 3]
    backend.pass_time(0.02)
    assert queue.claim(0) is None
    assert [(job.id, job.payload, job.attempts) for job in queue.dead_letters()] == [(id, "job", 3)]
    assert queue.dead_letters(1) == []
    assert queue.revive(id)
    assert not queue.revive(id)
    assert queue.claim(0).attempts == 1


def test_a_claim_can_be_extended_and_a_retry_delayed(db):
    queue = DelayQueue(db, "q", ack_timeout=1000)
    queue.put("job")
    job = queue.claim(0)
    for _ in range(3):
        db.advance(600)
        assert queue.claim(0) is None
        assert queue.extend(job)
    assert queue.retry(job, delay=5000)
    assert not queue.ack(job)
    db.advance(4000)
    assert queue.claim(0) is None
    db.advance(1000)
    assert queue.claim(0).attempts == 2


def test_a_worker_waits_without_polling(backend, queue, background, only_wake_ups):
    queue.counts()
    before = backend.calls("evalsha")
    with backend.raw.monitor() as monitor:
        claiming = background(queue.claim)
        seen = (entry["command"].split() for entry in monitor.listen())
        *_, seconds = next(words for words in seen if words[0].lower() == "blpop")
    assert float(seconds) >= PATIENCE / 4
    backend.wait_for_blocked(1)
    assert backend.calls("evalsha") == before + 1
    queue.put("job", delay=0.05)
    assert claiming.result(PATIENCE / 4).payload == "job"
    assert backend.calls("evalsha") <= before + 5


def test_a_worker_that_leaves_passes_on_what_is_due(backend, queue, background, only_wake_ups):
    staying = background(DelayQueue(backend.raw, "q").claim)
    backend.wait_for_blocked(1)
    # As if another worker had got the wake-up.
    with backend.raw.pipeline() as both:
        source = _server.Script("delay_queue").source
        both.eval(source, 6, *queue._keys, "put", "id", '"job"', 1000, "")
        both.delete("ruddle:{queue:q}:wake").execute()
    assert (queue.claim(0.1) or staying.result(PATIENCE / 4)).payload == "job"


def test_advancing_the_clock_wakes_a_worker(db, background, only_wake_ups):
    queue = DelayQueue(db, "q")
    queue.put("job", delay=1800)
    db.delete("ruddle:{queue:q}:wake")
    claiming = background(queue.claim)
    wait_until(lambda: db.info("clients")["blocked_clients"])
    db.advance(1800)
    assert claiming.result(PATIENCE).payload == "job"


def test_a_codec_stores_what_json_cannot(client, queue):
    for payload in {1, 2}, float("nan"):
        with pytest.raises((TypeError, ValueError)):
            queue.put(payload)
    pickled = DelayQueue(client, "q", codec=pickle)
    pickled.put({1, 2})
    assert pickled.claim(0).payload == {1, 2}


@pytest.mark.parametrize("part", ["payloads", "states"])
def test_jobs_that_eviction_has_broken_block_no_others(client, part):
    queue = DelayQueue(client, "q", ack_timeout=0.001, max_attempts=1)
    for id in "dead", "claimed", "waiting":
        queue.put(0, id=id)
    queue.retry(queue.claim(0))
    queue.claim(0)
    client.delete(f"ruddle:{{queue:q}}:{part}")
    queue.put("whole")
    job = DelayQueue(client, "q").claim(PATIENCE)
    assert job.payload == "whole"
    wait_until(lambda: queue.dead_letters() == [] and queue.counts() == (0, 1, 0))


def test_a_payload_that_cannot_be_read_is_named_and_listed_as_it_is_stored(client):
    DelayQueue(client, "q", codec=pickle).put({1}, id="odd")
    queue = DelayQueue(client, "q", ack_timeout=0.001, max_attempts=1)
    with pytest.raises(ValueError, match="cannot read the job 'odd'"):
        queue.claim(0)
    wait_until(queue.dead_letters)
    assert [(job.id, pickle.loads(job.payload)) for job in queue.dead_letters()] == [("odd", {1})]


def test_a_cancelled_claim_costs_the_job_nothing(backend, queue):
    async def cancel_at_each_step():
        client = backend.async_client()
        worker = AsyncDelayQueue(client, "q", ack_timeout=600, max_attempts=1)
        for steps in itertools.count():
            claiming = asyncio.create_task(worker.claim())
            for _ in range(steps):
                await asyncio.sleep(0)
            if not claiming.cancel():
                break
            await asyncio.wait([claiming])
            if others := asyncio.all_tasks() - {asyncio.current_task()}:
                await asyncio.wait(others, timeout=PATIENCE)
            assert queue.counts() == (2, 0, 0)
        if client is not backend.client:
            await client.aclose()
        return claiming.result()

    queue.put("first")
    queue.put("second")
    job = asyncio.run(cancel_at_each_step())
    assert (job.payload, job.attempts) == ("first", 1)


def test_advance_on_a_folder_releases_delays_and_limits_and_skews_nothing(tmp_path):
    with ruddle.open(tmp_path) as db:
        queue = DelayQueue(db, "q")
        queue.put("due", delay=3600)
        queue.put("later", delay=90_000)
        limiters = [
            RateLimiter(db, algorithm, limit=2, period=7200, algorithm=algorithm)
            for algorithm in ("sliding_window", "funnel")
        ]
        assert all(limiter.hit("ann") for limiter in limiters)
        db.advance(3600)
        assert queue.ack(queue.claim(0))
        assert [limiter.peek("ann").remaining for limiter in limiters] == [1, 2]
        db.advance(80_000)
        queue.put("soon", delay=0.05)
    with ruddle.open(tmp_path) as db:
        queue = DelayQueue(db, "q")
        job = queue.claim(PATIENCE)
        assert job.payload == "soon"
        assert queue.ack(job)
        assert queue.claim(0) is None
        db.advance(6400)
        assert queue.claim(0).payload == "later"
