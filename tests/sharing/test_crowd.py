"""A crowd of Python, Node and C processes works on one folder while its holders go.

The seed decides what each does and what befalls each holder, but not how they interleave.
`SEED=n` repeats a run, and `ROUNDS=n` makes it longer.
"""

import itertools
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import ruddle
from processes import holder_of, wait_until
from puppet import LANGUAGES, Failure

SEED = int(os.environ.get("SEED", "1"))
ROUNDS = int(os.environ.get("ROUNDS", "12"))
STEPS_IN_A_ROUND = 25
PUSH_TWICE = "redis.call('RPUSH',KEYS[1],ARGV[1]);redis.call('RPUSH',KEYS[2],ARGV[1])"


class Member:
    """Gives one puppet random work, and keeps a record of what it was told."""

    def __init__(self, name, puppet):
        self.name, self.puppet = name, puppet
        self.random = random.Random(f"{SEED} {name}")
        self.steps = 0
        self.acknowledged = {"log": [], "jobs": [], "news": []}
        self.in_doubt = set()
        self.taken, self.heard = [], []
        self.is_doomed = False
        self.must_stop = threading.Event()
        puppet.ask("SUBSCRIBE", "news")

    def work(self):
        while not self.must_stop.is_set():
            self.steps += 1
            token = f"{self.name}:{self.steps}"
            try:
                self.step(token)
            except Failure as failure:
                if not failure.is_in_doubt and not (failure.kind == "died" and self.is_doomed):
                    raise
                self.in_doubt.add(token)
                if failure.kind == "died":
                    return

    def step(self, token):
        ask = self.puppet.ask
        match self.random.choice(["write", "script", "push", "take", "take", "publish", "read"]):
            case "write":
                ask("RPUSH", "log", token)
                self.acknowledged["log"].append(token)
            case "script":
                ask("EVAL", PUSH_TWICE, 2, "log", "jobs", token)
                self.acknowledged["log"].append(token)
                self.acknowledged["jobs"].append(token)
            case "push":
                ask("RPUSH", "jobs", token)
                self.acknowledged["jobs"].append(token)
            case "take":
                self.taken += ask("BLMOVE", "jobs", "done", "LEFT", "RIGHT", 0.02).split()
            case "publish":
                ask("PUBLISH", "news", token)
                self.acknowledged["news"].append(token)
            case "read":
                self.read()

    def read(self):
        try:
            for token in self.acknowledged["log"][-1:]:
                assert self.puppet.ask("LPOS", "log", token, "RANK", -1), f"{token} is lost"
            while message := self.puppet.ask("NEXT", 0):
                self.heard.append(message)
        except Failure as failure:
            assert failure.kind != "interrupted", "a read must be tried again"
            raise


class Crowd:
    def __init__(self, puppet, folder, pool):
        self.start_puppet, self.folder, self.pool = puppet, folder, pool
        self.languages = itertools.cycle(LANGUAGES)
        self.everyone = []
        self.working = {}

    def admit(self):
        language = next(self.languages)
        member = Member(f"{language}{len(self.everyone)}", self.start_puppet(language))
        self.everyone.append(member)
        return member

    def employ(self, member):
        self.working[member] = self.pool.submit(member.work)

    def rest(self, member):
        member.must_stop.set()
        self.working.pop(member).result()

    def let_all_work(self):
        for member, goal in [(each, each.steps + STEPS_IN_A_ROUND) for each in self.working]:
            work = self.working[member]
            wait_until(lambda: member.steps >= goal or work.done())  # noqa: B023
            assert not work.done(), work.result()

    def upset_the_holder(self, fate, pause):
        pid = holder_of(self.folder)
        holder = next(member for member in self.working if member.puppet.pid == pid)
        if fate.startswith("STOP"):
            holder.puppet.suspend()
            time.sleep(pause)
        if fate == "STOP":
            holder.puppet.resume()
            return
        if fate.endswith("KILL"):
            holder.is_doomed = True
            holder.puppet.leave("KILL")
            self.rest(holder)
        else:
            self.rest(holder)
            holder.puppet.leave(fate)
        self.employ(self.admit())

    def disperse(self):
        """Returns those who were left, each of whom has heard all that it will."""
        survivors = list(self.working)
        for member in survivors:
            self.rest(member)
        survivors[0].puppet.ask("PUBLISH", "news", "end")
        for member in survivors:
            member.heard += iter(member.puppet.next_message, "end")
        for member in survivors:
            member.puppet.leave("CLOSE")
        return survivors


@pytest.mark.parametrize(
    "fates",
    [["CLOSE", "EXIT", "STOP"], ["KILL", "CLOSE", "KILL", "EXIT", "STOP", "STOP AND KILL"]],
    ids=["without kills", "with kills"],
)
def test_every_acknowledged_write_is_there_once(puppet, folder, fates):
    print(f"SEED={SEED}")
    chance = random.Random(SEED)
    schedule = list(itertools.islice(itertools.cycle(fates), ROUNDS))
    chance.shuffle(schedule)
    with ThreadPoolExecutor(16) as pool:
        crowd = Crowd(puppet, folder, pool)
        try:
            for member in [crowd.admit() for _ in range(2 * len(LANGUAGES))]:
                crowd.employ(member)
            for fate in schedule:
                crowd.let_all_work()
                crowd.upset_the_holder(fate, pause=chance.uniform(0.05, 0.4))
            crowd.let_all_work()
            survivors = crowd.disperse()
        finally:
            for member in crowd.everyone:
                member.puppet.program.end()

    with ruddle.open(folder, decode_responses=True) as db:
        log, jobs, done = (db.lrange(key, 0, -1) for key in ("log", "jobs", "done"))
    in_doubt = set().union(*(member.in_doubt for member in crowd.everyone))
    for name, stored in ("log", log), ("jobs", done + jobs):
        for member in crowd.everyone:
            assert certain(stored, member, in_doubt) == member.acknowledged[name]
        assert repeated(stored) == []
    taken = [job for member in crowd.everyone for job in member.taken]
    assert taken and repeated(taken) == [] and set(taken) <= set(done)
    assert len(done) - len(taken) <= len(in_doubt)
    for member in crowd.everyone:
        assert repeated(member.heard) == []

    if "KILL" not in fates:
        assert in_doubt == set()
        # From the first message that it heard from a publisher, a subscriber has missed none.
        for listener, publisher in itertools.product(survivors, crowd.everyone):
            heard, said = certain(listener.heard, publisher, ()), publisher.acknowledged["news"]
            assert heard == said[len(said) - len(heard) :]
            assert heard or publisher not in survivors


def certain(tokens, member, in_doubt):
    """One member's tokens, in order."""
    own = (token for token in tokens if token.startswith(f"{member.name}:"))
    return [token for token in own if token not in in_doubt]


def repeated(tokens):
    return [token for token, count in Counter(tokens).items() if count > 1]
