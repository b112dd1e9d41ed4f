import asyncio
import inspect
import os
import subprocess
import sys
import time

import pytest
import ruddle

PATIENCE_SECONDS = 60


@pytest.fixture
def db(ruddle_db):
    return ruddle_db


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return found

    return wait


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in a fresh interpreter, in `tmp_path`, and returns what it printed."""

    def run(source, *args, status=0, path=()):
        (tmp_path / "program.py").write_text(source)
        search = os.pathsep.join([*map(str, path), *sys.path])
        ended = subprocess.run(
            [sys.executable, "program.py", *args],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": search, "TMPDIR": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE_SECONDS,
        )
        assert ended.returncode == status, ended.stderr
        return ended.stdout

    return run


@pytest.fixture
def holder(tmp_path):
    """Another process, which holds the folder `holder.folder` until `holder.leave()`."""
    folder = tmp_path / "held"
    source = (
        "import sys, ruddle; db = ruddle.open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", source, folder], **pipes) as process:
        try:
            assert process.stdout.readline()
            process.folder = folder
            process.leave = lambda: process.communicate(timeout=PATIENCE_SECONDS)
            yield process
        finally:
            process.kill()


@pytest.fixture(params=["in memory", "attached"])
def any_db(request):
    """A database whose engine is in this process, and then one whose engine is in another."""
    is_attached = request.param == "attached"
    with ruddle.open(request.getfixturevalue("holder").folder if is_attached else None) as db:
        yield db


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs a test that is a coroutine function."""
    if inspect.iscoroutinefunction(test := pyfuncitem.obj):
        arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
        asyncio.run(asyncio.wait_for(test(**arguments), PATIENCE_SECONDS))
        return True
    return None
