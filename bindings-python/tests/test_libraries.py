"""Libraries that are built on redis-py, unchanged. Those that fork or keep state get a process."""

import pytest
from redis.exceptions import LockNotOwnedError


@pytest.mark.parametrize("worker", ["Worker", "SpawnWorker"])
def test_an_rq_job_runs_in_a_process_of_its_own(run_python, worker):
    printed = run_python(f"""
import os, rq, ruddle
with ruddle.open() as db:
    queue = rq.Queue(connection=db.redis())
    job = queue.enqueue("os.getpid")
    rq.{worker}([queue], connection=db.redis()).work(burst=True, logging_level="ERROR")
    print(job.get_status() == "finished", job.return_value() not in (None, os.getpid()))
""")
    assert printed.split() == ["True", "True"]


def test_a_celery_task_returns_its_result(run_python):
    printed = run_python("""
import celery, ruddle
from celery.contrib.testing.worker import start_worker
db = ruddle.open()
url = db.listen().replace("unix://", "redis+socket://")
app = celery.Celery(broker=url, backend=url)

@app.task
def add(left, right):
    return left + right

with start_worker(app, perform_ping_check=False, shutdown_timeout=60):
    result = add.delay(2, 3)
    total = result.get(timeout=60)
print(total, db.exists(f"celery-task-meta-{result.id}"))
""")
    assert printed.split() == ["5", "1"]


def test_djangos_cache_stores_and_expires(run_python):
    printed = run_python("""
import ruddle
from django.conf import settings
db = ruddle.open()
backend = "django.core.cache.backends.redis.RedisCache"
settings.configure(CACHES={"default": {"BACKEND": backend, "LOCATION": db.listen()}})
from django.core.cache import cache
cache.set_many({"user": ["ann"], "visits": 1}, timeout=600)
print(cache.get("user"), cache.incr("visits"), cache.add("user", 0), db.dbsize())
db.advance(600)
print(cache.get("user"))
""")
    assert printed.split() == ["['ann']", "2", "False", "2", "None"]


def test_redis_pys_lock_excludes_and_expires(db):
    first, second = (db.redis().lock("lock", timeout=600) for _ in range(2))
    assert first.acquire()
    assert not second.acquire(blocking=False)
    assert first.extend(600)
    db.advance(1200)
    with second, pytest.raises(LockNotOwnedError):
        first.release()
    assert db.dbsize() == 0
