import os
import subprocess
import sys
import time

import pytest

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
