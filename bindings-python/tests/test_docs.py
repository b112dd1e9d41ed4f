import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def snippets(page):
    found = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert found
    return "\n".join(found)


@pytest.mark.parametrize("page", ["README.md", "bindings-python/README.md"])
def test_a_readme_runs(run_python, tmp_path, page):
    run_python(snippets(page))
    assert (tmp_path / "data").is_dir()


@pytest.mark.parametrize(
    "page", ["python", "python-asyncio", "python-cache", "json", "search", "vectors"]
)
def test_the_manual_runs(run_python, page):
    run_python(snippets(f"docs/{page}.md"))


def test_the_page_on_testing_passes(run_python):
    tests = "\nif __name__ == '__main__': pytest.main(['-q', __file__])"
    assert "\n4 passed" in run_python(snippets("docs/python-testing.md") + tests)


@pytest.mark.parametrize(
    ("name", "printed"),
    [("quickstart", "bob has 2.5 points"), ("workers", "the squares add up to 338350")],
)
def test_an_example_runs(run_python, name, printed):
    assert run_python((ROOT / f"examples/python/{name}.py").read_text()) == f"{printed}\n"
