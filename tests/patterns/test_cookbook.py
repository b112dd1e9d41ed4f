"""Each program of the cookbook ends with what it prints, and each snippet of the manual runs."""

import re
import subprocess
import sys

import pytest
from support import PATIENCE, ROOT

COOKBOOK = ROOT / "examples/cookbook"
PROGRAMS = sorted([*COOKBOOK.glob("*.py"), *COOKBOOK.glob("*.js")])
MANUAL = (ROOT / "docs/patterns.md").read_text("utf-8")


def run(*command):
    return subprocess.check_output(command, cwd=COOKBOOK, text=True, timeout=2 * PATIENCE)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_a_program_prints_what_it_says(program):
    _, promised = program.read_text("utf-8").split(" Prints:\n")
    printed = run(sys.executable if program.suffix == ".py" else "node", program)
    assert printed == re.sub(r"(?m)^(#|//) ", "", promised)


def test_the_manual_lists_every_program():
    listed = re.findall(r"\(\.\./examples/cookbook/(.+?)\)", MANUAL)
    assert sorted(listed) == [program.name for program in PROGRAMS]


@pytest.mark.parametrize(
    ("language", "command"),
    [("python", [sys.executable, "-c"]), ("js", ["node", "--input-type=module", "--eval"])],
    ids=["python", "js"],
)
def test_the_snippets_of_the_manual_run(language, command):
    snippets = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)
    assert snippets
    run(*command, "\n".join(snippets))
