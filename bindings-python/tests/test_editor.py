"""Docstrings. The types are checked by `make lint`, in typed.py."""

import inspect
import re

import ruddle
from ruddle._commands import BloomCommands, Commands


def test_docstrings_give_parameters_and_results():
    methods = [getattr(ruddle.Database, name) for name in vars(Commands) if name[0] != "_"]
    methods += [method for name, method in vars(BloomCommands).items() if name[0] != "_"]
    assert len(methods) > 200
    for method in methods:
        text = inspect.getdoc(method)
        assert "\nReturns:\n" in text, method
        for parameter in list(inspect.signature(method).parameters)[1:]:
            assert re.search(rf"\n +\*?{parameter}: \S", text), (method, parameter)
