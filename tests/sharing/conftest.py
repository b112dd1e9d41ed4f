"""Real programs on one folder. `make test SUITES=sharing` runs these.

RUDDLE_SERVER names the server binary, which has ruddle-cli beside it, and RUDDLE_LIBRARY the folder
of libruddle. The Python package must be importable, and the npm package built.
"""

import itertools
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from processes import HOST, PATIENCE_SECONDS, Program, free_port
from puppet import Puppet

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def start(tmp_path, tmp_path_factory):
    """Starts programs in `tmp_path`, and ends those that outlast the test."""
    programs, numbers = [], itertools.count()
    (tmp_path / "tmp").mkdir()
    own = {"TMPDIR": str(tmp_path / "tmp"), "HOME": str(tmp_path_factory.mktemp("home"))}

    def start(*command, cwd=tmp_path, env=(), **options):
        log = tmp_path / f"{next(numbers)}.log"
        program = Program(command, log, cwd=cwd, env=os.environ | own | dict(env), **options)
        programs.append(program)
        return program

    def end_all():
        for program in programs:
            program.end()

    # A test that waits for a hung program then fails, since its read ends.
    watchdog = threading.Timer(3 * PATIENCE_SECONDS, end_all)
    watchdog.start()
    yield start
    watchdog.cancel()
    end_all()
    for program in programs:
        if printed := program.printed():
            print(f"--- process {program.pid}: {' '.join(program.args)}\n{printed}")


@pytest.fixture
def python(start):
    return lambda *arguments, **options: start(sys.executable, *arguments, **options)


@pytest.fixture
def write(tmp_path):
    def write(name, source):
        (tmp_path / name).write_text(source)
        return name

    return write


@pytest.fixture
def cli(start, folder):
    """Runs `ruddle-cli --open` on the folder, and returns what it printed."""
    binary = Path(os.environ["RUDDLE_SERVER"]).absolute().with_name("ruddle-cli")
    return lambda *words: start(binary, "--open", folder, *words).finish().strip()


@pytest.fixture
def server(start, folder):
    """Starts ruddle-server on the folder. The program has a `port`."""

    def server(*flags):
        binary, port = Path(os.environ["RUDDLE_SERVER"]).absolute(), free_port()
        program = start(binary, "--dir", folder, "--bind", HOST, "--port", port, *flags)
        program.port = port
        return program

    return server


@pytest.fixture(scope="session")
def install_npm_package():
    """Gives a project a copy of the package, as npm would."""

    def install(project):
        package = project / "node_modules/ruddle"
        shutil.copytree(ROOT / "bindings-wasm/dist", package / "dist")
        shutil.copy(ROOT / "bindings-wasm/package.json", package)

    return install


@pytest.fixture(scope="session")
def node_project(tmp_path_factory, install_npm_package):
    project = tmp_path_factory.mktemp("node")
    install_npm_package(project)
    return project


@pytest.fixture(scope="session")
def puppet_commands(tmp_path_factory, node_project):
    library = Path(os.environ["RUDDLE_LIBRARY"]).absolute()
    binary = tmp_path_factory.mktemp("c") / "puppet"
    flags = ["-std=c99", "-Wall", "-Werror", f"-I{ROOT}/bindings-c/include"]
    linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lruddle"]
    subprocess.run(["cc", *flags, HERE / "puppets/puppet.c", "-o", binary, *linking], check=True)
    script = shutil.copy(HERE / "puppets/puppet.mjs", node_project)
    return {
        "python": [sys.executable, HERE / "puppets/puppet.py"],
        "node": ["node", script, "openShared"],
        "node-open": ["node", script, "open"],
        "c": [binary],
    }


@pytest.fixture
def puppet(start, folder, puppet_commands):
    """Starts a puppet, and returns it once it has opened the folder."""

    def puppet(language, *options, folder=folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        puppet = Puppet(start(*puppet_commands[language], folder, *options, **pipes))
        puppet.receive()
        return puppet

    return puppet
