"""Working under gevent. This is imported only by a program that has loaded it."""

from gevent import getcurrent
from gevent._hub_local import get_hub_if_exists
from gevent.selectors import GeventSelector

from ruddle._waiting import Sleeper


def current() -> object:
    """The running greenlet, if gevent has started it. Each has a connection, as a thread has."""
    greenlet, hub = getcurrent(), get_hub_if_exists()
    return greenlet if hub is not None and greenlet.parent is hub else None


def sleeper() -> Sleeper | None:
    """One that lets other greenlets run, or None on a thread where none can."""
    hub = get_hub_if_exists()
    return None if hub is None or hub is getcurrent() else Sleeper(GeventSelector)
