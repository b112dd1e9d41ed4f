"""The example, and the snippets of the manual's page."""

import os
import re
import sys
from pathlib import Path

from processes import fetch, free_port, wait_until

ROOT = Path(__file__).parents[2]


def snippets(language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/sharing.md").read_text(), re.S)
    assert found
    return found


def test_the_web_app_its_worker_and_its_cron_job(start, python, folder):
    example, port = ROOT / "examples/webapp", free_port()
    env = {"DATA": folder, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    running = start(example / "start.sh", port, env=env)
    running.wait_for_port(port)
    for text in b"to be or not to be", b"be quick":
        assert fetch(port, "/", text).startswith("queued")
    wait_until(lambda: "quick" in fetch(port))
    assert fetch(port).splitlines()[:2] == ["3 be", "2 to"]

    assert python(example / "cron.py", env=env).finish().startswith("3 be\n2 to\n")
    assert fetch(port) == ""
    running.terminate()
    running.wait()
    assert "Traceback" not in running.printed()


def test_the_python_snippets_run(python):
    python("-c", "\n".join(snippets("python"))).finish()


def test_the_javascript_snippets_run(start, node_project):
    for source in snippets("js"):
        checked = re.sub(r"^(.*); // => (.*)$", r"check(\1, \2);", source, flags=re.M)
        script = node_project / "snippet.mjs"
        script.write_text(f'import {{ deepStrictEqual as check }} from "node:assert";\n{checked}')
        start("node", script).finish()
