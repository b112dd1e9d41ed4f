"""Drives the programs in puppets/, each of which opens a folder from its own language.

A puppet takes the folder, and then options as names and values. It reads a line of words, runs
them as a command, and answers with a line: `ok` and the parts of the reply, or the kind of error
and its message. Its first line is the outcome of opening. Three commands are its own:

- `NEXT milliseconds` waits for a message on a channel that SUBSCRIBE has named.
- `CLOSE` closes the database, and exits.
- `EXIT` exits, and leaves the database open.
"""

import os
import signal

from processes import PATIENCE_SECONDS

LANGUAGES = ["python", "node", "c"]


class Failure(Exception):
    """Its `kind` is interrupted, locked, invalid, refused or other, or else died."""

    def __init__(self, kind, message):
        super().__init__(f"{kind}: {message}")
        self.kind = kind
        self.is_in_doubt = kind == "interrupted" and "may or may not have run" in message


class Puppet:
    def __init__(self, program):
        self.program = program
        self.pid = program.pid

    def send(self, *words):
        try:
            print(*words, file=self.program.stdin, flush=True)
        except BrokenPipeError:
            raise Failure("died", self.program.printed()) from None

    def receive(self):
        line = self.program.stdout.readline()
        if not line.endswith("\n"):
            raise Failure("died", self.program.printed())
        kind, _, rest = line.rstrip().partition(" ")
        if kind != "ok":
            raise Failure(kind, rest)
        return rest

    def ask(self, *words):
        self.send(*words)
        return self.receive()

    def next_message(self):
        return self.ask("NEXT", PATIENCE_SECONDS * 1000)

    def suspend(self):
        os.kill(self.pid, signal.SIGSTOP)
        # Its threads run on until one of them has taken the signal.
        os.waitpid(self.pid, os.WUNTRACED)

    def resume(self):
        os.kill(self.pid, signal.SIGCONT)

    def leave(self, manner):
        """`manner` is CLOSE, EXIT or KILL."""
        if manner == "KILL":
            self.program.end()
        else:
            self.send(manner)
            self.program.finish()
