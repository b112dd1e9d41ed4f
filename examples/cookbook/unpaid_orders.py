"""Cancels the orders that are left unpaid for 30 minutes. The clock is advanced, not waited for."""

from datetime import timedelta

import ruddle
from ruddle.patterns import DelayQueue

db = ruddle.open(decode_responses=True)
deadlines = DelayQueue(db, "unpaid")


def place(order: str) -> None:
    deadlines.put(order, delay=timedelta(minutes=30), id=order)


def settle(order: str, outcome: str) -> bool:
    """A payment can race with the deadline, and a job can come twice. The first outcome stands."""
    return bool(db.hsetnx("outcomes", order, outcome))


def pay(order: str) -> None:
    print(order, "is paid" if settle(order, "paid") else "can no longer be paid")
    deadlines.cancel(order)


def pass_minutes(minutes: int) -> None:
    db.advance(timedelta(minutes=minutes))
    print(minutes, "minutes pass")
    while job := deadlines.claim(timeout=0):  # A worker of its own would wait, with no timeout.
        if settle(job.payload, "cancelled"):
            print(job.payload, "is cancelled")
        deadlines.ack(job)


place("order 1")
place("order 2")
pass_minutes(20)
pay("order 1")
place("order 3")
pass_minutes(10)
pay("order 2")
pay("order 3")

# Prints:
# 20 minutes pass
# order 1 is paid
# 10 minutes pass
# order 2 is cancelled
# order 2 can no longer be paid
# order 3 is paid
