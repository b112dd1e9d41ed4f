"""The ways in which programs are really run, each with no option set."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

from processes import HOST, fetch, free_port, holder_of, state_of, wait_until

COUNTER = """
import os, ruddle
from ruddle.patterns import RateLimiter

db = ruddle.open("data")
limiter = RateLimiter(db, "visits", limit=1_000_000, period=3600)
db.sadd("importers", os.getpid())

def visit():
    assert limiter.hit("all")
    return f"{os.getpid()} {db.incr('visits')}".encode()

def wsgi(environ, start_response):
    start_response("200 OK", [])
    return [visit()]

async def asgi(scope, receive, send):
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": visit()})
"""


class Site:
    """A server whose every answer is a pid and the count of visits, which must miss none."""

    def __init__(self, program, port):
        program.wait_for_port(port)
        self.port, self.visits = port, 0

    def visit(self):
        pid, count = map(int, fetch(self.port).split())
        self.visits += 1
        assert count == self.visits
        return pid

    def visit_often(self):
        return {self.visit() for _ in range(30)}


def stop(pid, how):
    os.kill(pid, how)
    # Until its parent has heard of it, a thread of it may still take a request.
    wait_until(lambda: not state_of(pid))


def survives_the_loss_of_each_holder(site, folder, cli):
    """For three workers, which their parent replaces."""
    for started, how in enumerate([signal.SIGTERM, signal.SIGKILL], start=3):
        wait_until(lambda: cli("SCARD", "importers") == str(started))  # noqa: B023
        site.visit_often()
        stop(holder_of(folder), how)
    site.visit_often()
    assert cli("GET", "visits") == str(site.visits)


def gunicorn(python, port, *flags):
    return python("-m", "gunicorn", "-b", f"{HOST}:{port}", "--no-control-socket", *flags)


def test_gunicorn_with_three_workers(python, write, folder, cli):
    write("counter.py", COUNTER)
    port = free_port()
    site = Site(gunicorn(python, port, "-w", 3, "counter:wsgi"), port)
    site.visit()
    survives_the_loss_of_each_holder(site, folder, cli)


def test_uvicorn_with_three_workers(python, write, folder, cli):
    write("counter.py", COUNTER)
    port = free_port()
    flags = ["--host", HOST, "--port", port, "--workers", 3, "--lifespan", "off"]
    # On a busy machine, a worker that is still importing would be taken for a dead one.
    flags += ["--timeout-worker-healthcheck", 60]
    site = Site(python("-m", "uvicorn", *flags, "counter:asgi"), port)
    site.visit()
    survives_the_loss_of_each_holder(site, folder, cli)


def test_gunicorn_with_preload(python, write, folder, cli):
    write("counter.py", COUNTER)
    port = free_port()
    master = gunicorn(python, port, "-w", 3, "--preload", "counter:wsgi")
    site = Site(master, port)
    assert master.pid == holder_of(folder)
    stop(site.visit(), signal.SIGKILL)
    assert master.pid not in site.visit_often()
    master.terminate()
    assert "Traceback" not in master.finish()
    assert cli("GET", "visits") == str(site.visits)


def test_djangos_runserver_and_its_reloader(python, write, tmp_path):
    write("counter.py", COUNTER)
    write(
        "settings.py",
        """
from counter import db
DEBUG, SECRET_KEY, ROOT_URLCONF = True, "test", "urls"
BACKEND = "django.core.cache.backends.redis.RedisCache"
CACHES = {"default": {"BACKEND": BACKEND, "LOCATION": db.listen()}}
""",
    )
    urls = """
from django.core.cache import cache
from django.http import HttpResponse
from django.urls import path
from counter import visit
urlpatterns = [
    path("", lambda request: HttpResponse(visit())),
    path("cached", lambda request: HttpResponse(cache.get_or_set("word", "before"))),
]
"""
    write("urls.py", urls)
    port = free_port()
    server = python("-m", "django", "runserver", f"{HOST}:{port}", "--settings", "settings")
    site = Site(server, port)
    first = site.visit()
    assert fetch(port, "/cached") == "before"

    def has_restarted():
        # Until it has been reaped, its last thread may still hold the port.
        if not state_of(first):
            return True
        # The reloader misses a change that comes before its first look.
        os.utime(tmp_path / "urls.py")
        return False

    write("edited.py", urls.replace("before", "after"))
    os.replace(tmp_path / "edited.py", tmp_path / "urls.py")
    wait_until(has_restarted)
    server.wait_for_port(port)
    assert site.visit() != first
    assert fetch(port, "/cached") == "before"


def test_a_cron_job_and_the_cli_beside_the_app(python, puppet, cli):
    app = puppet("python")
    app.ask("SET", "visits", 7)
    job = "import ruddle; db = ruddle.open('data'); db.rename('visits', 'yesterday')"
    assert python("-c", job).finish() == ""
    assert cli("INCR", "yesterday") == "8"
    assert app.ask("GET", "yesterday") == "8"


def test_a_multiprocessing_pool_whose_module_opens_the_folder(python, write):
    source = """
import multiprocessing, ruddle
db = ruddle.open("data")

def add(number):
    return db.incrby("total", number)

if __name__ == "__main__":
    for method in "fork", "spawn", "forkserver":
        with multiprocessing.get_context(method).Pool(3) as pool:
            pool.map(add, range(1, 101), chunksize=5)
        print(int(db.getdel("total")))
"""
    printed = python("-W", "ignore::DeprecationWarning", write("pool.py", source)).finish()
    assert printed.split() == ["5050"] * 3


def test_celery_with_its_broker_in_a_shared_module(python, write, folder, puppet):
    source = """
import celery, ruddle
db = ruddle.open("data")
url = db.listen().replace("unix://", "redis+socket://")
app = celery.Celery("tasks", broker=url, backend=url)

@app.task
def count():
    return db.incr("runs")
"""
    write("tasks.py", source)

    def run_task():
        source = "import tasks; print(tasks.url, tasks.count.delay().get(timeout=80))"
        return python("-c", source).finish().split()

    def start_worker():
        quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
        return python("-m", "celery", "-A", "tasks", "worker", "--concurrency", 2, *quiet)

    first = puppet("python")
    worker = start_worker()
    url, runs = run_task()
    assert runs == "1"

    first.leave("CLOSE")
    assert run_task() == [url, "2"]

    worker.end()
    worker = start_worker()
    assert holder_of(folder) == worker.pid
    assert run_task() == [url, "3"]


def test_a_notebook_cell_that_is_run_again(python):
    source = """
cell = "import ruddle; db = ruddle.open('data'); print(db.incr('runs'))"
names, outputs = {}, []
for _ in range(3):
    exec(cell, names)
    outputs.append(names["db"])  # as IPython's Out keeps what a cell has shown
outputs[0].close()
print(names["db"].incr("runs"))
"""
    assert python("-c", source).finish().split() == ["1", "2", "3", "4"]


def test_node_cluster_with_three_workers(start, node_project, folder, cli):
    (node_project / "cluster.mjs").write_text("""
import cluster from "node:cluster";
import { createServer } from "node:http";
import { openShared } from "ruddle";
import { RateLimiter } from "ruddle/patterns";

if (cluster.isPrimary) {
  for (let count = 0; count < 3; count++) cluster.fork();
  cluster.on("exit", () => cluster.fork());
} else {
  const db = await openShared("data");
  const limiter = new RateLimiter(db, "visits", { limit: 1_000_000, periodMs: 3_600_000 });
  process.on("SIGTERM", () => process.exit(0));
  createServer(async (request, response) => {
    await limiter.hit("all");
    response.end(`${process.pid} ${await db.incr("visits")}`);
  }).listen(Number(process.argv[3]), process.argv[2], () => db.sadd("importers", process.pid));
}
""")
    port = free_port()
    # Otherwise the primary may hand a connection to a worker that has just died.
    policy = {"NODE_CLUSTER_SCHED_POLICY": "none"}
    site = Site(start("node", node_project / "cluster.mjs", HOST, port, env=policy), port)
    site.visit()
    survives_the_loss_of_each_holder(site, folder, cli)


def test_a_nextjs_module_that_is_loaded_again(start, install_npm_package, folder, cli):
    installed = Path(__file__).parent / "next"
    # Next.js looks for packages only below the folder that has the lock file.
    with tempfile.TemporaryDirectory(dir=installed, prefix="run-") as name:
        project = Path(name)
        shutil.copytree(installed / "project", project, dirs_exist_ok=True)
        install_npm_package(project)
        port = free_port()
        command = [installed / "node_modules/.bin/next", "dev", "-H", HOST, "-p", port]
        server = start(*command, cwd=project, env={"NEXT_TELEMETRY_DISABLED": "1", "DATA": folder})
        try:
            server.wait_for_port(port)
            assert fetch(port, "/visit") == "first 1"
            assert "<p>2</p>" in fetch(port, "/")

            module = project / "db.js"
            module.write_text(module.read_text().replace('"first"', '"second"'))
            answer = wait_until(lambda: fetch(port, "/visit").partition("second ")[2])
            assert cli("GET", "visits") == answer
        finally:
            server.end()
