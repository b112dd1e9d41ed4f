import random

import pytest
from ruddle.patterns import Decision, RateLimiter
from support import PATIENCE, together

ALGORITHMS = ["fixed_window", "sliding_window", "funnel"]
DAY = 86_400
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def about(seconds):
    """The clock also runs by itself, by much less than this."""
    return pytest.approx(seconds, abs=PATIENCE)


def test_threads_and_processes_get_the_limit_between_them(backend, client, start_python):
    source = f"""
client.blpop("start", 0)
for algorithm in {ALGORITHMS}:
    limiter = RateLimiter(client, "api", 150, {DAY}, algorithm=algorithm)
    print(sum(limiter.hit().allowed for _ in range(100)))
"""
    processes = [start_python(source, backend) for _ in range(2)]
    backend.wait_for_blocked(2)
    client.rpush("start", 1, 1)
    for algorithm in ALGORITHMS:
        limiter = RateLimiter(client, "api", 150, DAY, algorithm=algorithm)
        ours = together(4, lambda _, hit=limiter.hit: sum(hit().allowed for _ in range(25)))
        assert sum(ours) + sum(int(process.stdout.readline()) for process in processes) == 150


@every_algorithm
def test_it_says_how_many_remain_and_when_to_retry(client, algorithm):
    limiter = RateLimiter(client, "api", 4, DAY, algorithm=algorithm)
    assert limiter.peek("ann") == Decision(True, 4, 0)
    assert limiter.hit("ann") == Decision(True, 3, 0)
    assert limiter.hit("ann", cost=2) == Decision(True, 1, 0)
    wait = DAY / 4 if algorithm == "funnel" else DAY
    assert limiter.hit("ann", cost=2) == Decision(False, 1, about(wait))
    assert limiter.hit("ann")
    assert not limiter.hit("ann")
    assert limiter.hit("bob").remaining == 3
    limiter.reset("ann")
    assert limiter.peek("ann").remaining == 4


@every_algorithm
def test_a_call_is_allowed_at_the_time_given(backend, client, algorithm):
    limiter = RateLimiter(client, "api", 3, 0.1, algorithm=algorithm)
    refusals = 0
    while refusals < 3:
        if not (decision := limiter.hit()):
            refusals += 1
            assert 0 < decision.retry_after <= 0.1
            backend.pass_time(decision.retry_after)
            assert limiter.hit()


def test_a_fixed_window_starts_anew(db):
    limiter = RateLimiter(db, "api", 2, DAY, algorithm="fixed_window")
    limiter.hit()
    db.advance(DAY * 0.9)
    limiter.hit()
    assert limiter.hit() == Decision(False, 0, about(DAY * 0.1))
    db.advance(DAY * 0.1)
    assert limiter.hit(cost=2)


def test_a_sliding_window_agrees_with_a_log_of_the_calls(db):
    # In days. The half keeps every call away from the window's edge.
    limit, period, now, log, draw = 40, 20.5, 0, [], random.Random(1)
    limiter = RateLimiter(db, "api", limit, period * DAY)
    for _ in range(1000):
        db.advance((step := draw.choice([0, 0, 1, 2])) * DAY)
        now, cost = now + step, draw.choice([1, 1, 2, 3, 25])
        log = [time for time in log if time > now - period]
        if (excess := len(log) + cost - limit) > 0:
            wait = (log[excess - 1] + period - now) * DAY
            assert limiter.hit(cost=cost) == Decision(False, limit - len(log), about(wait))
        else:
            log += [now] * cost
            assert limiter.hit(cost=cost) == Decision(True, limit - len(log), 0)


def test_a_sliding_windows_total_may_wrap(db):
    limiter, cost = RateLimiter(db, "bytes", 10**12, 1.5 * DAY), 10**12 // 2 - 1
    limiter.hit(cost=cost)
    [key] = db.keys()
    [(hit, time)] = db.zpopmin(key)
    assert hit == b"0 %d" % cost
    db.zadd(key, {f"{2**52 - 2 * cost} {2**52 - cost}": time})
    for _ in range(5):
        db.advance(DAY)
        assert limiter.hit(cost=cost) == Decision(True, 2, 0)
        assert limiter.hit(cost=3) == Decision(False, 2, about(DAY / 2))


def test_a_funnel_allows_a_burst_and_then_its_rate_in_constant_memory(db):
    limiter = RateLimiter(db, "api", 3, 7 * DAY, algorithm="funnel", burst=1000)
    assert sum(limiter.hit().allowed for _ in range(1100)) == 1000
    db.advance(70 * DAY)
    assert sum(limiter.hit().allowed for _ in range(100)) == 30
    assert [db.strlen(key) < 64 for key in db.scan_iter()] == [True]


@every_algorithm
def test_it_leaves_nothing_behind(db, algorithm):
    RateLimiter(db, "api", 5, 60, algorithm=algorithm).hit(cost=5)
    db.advance(61)
    assert db.keys() == []


def test_names_subjects_and_periods_do_not_run_together(client):
    for name, subject, period in ("a:b", "c", 60), ("a", "b:c", 60), ("a%3Ab", "c", 60):
        assert RateLimiter(client, name, 1, period).hit(subject)
        assert RateLimiter(client, name, 1, period + 1).hit(subject)
