"""The commands that the package installs."""

import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from ruddle._native import run_cli, run_server


def server() -> NoReturn:
    _run(run_server)


def cli() -> NoReturn:
    _run(run_cli)


def _run(program: Callable[[list[str]], int]) -> NoReturn:
    # The programs handle Ctrl-C themselves. Python's handler would put it off until they return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(program(sys.argv[1:]))
