"""../puppet.py says what this does."""

import sys

import ruddle

KINDS = {
    ruddle.InterruptedCallError: "interrupted",
    ruddle.LockedError: "locked",
    ruddle.ResponseError: "refused",
    ValueError: "invalid",
    ruddle.Error: "other",
}


def parts(reply):
    if isinstance(reply, list):
        return [part for element in reply for part in parts(element)]
    return [] if reply is None else [reply]


def answer(work, *arguments):
    try:
        print("ok", *parts(work(*arguments)), flush=True)
    except tuple(KINDS) as error:
        kind = next(name for kind, name in KINDS.items() if isinstance(error, kind))
        print(kind, error, flush=True)


def start(folder, *pairs):
    global db, news
    options = {
        name.replace("-", "_"): True if value == "yes" else value
        for name, value in zip(pairs[::2], pairs[1::2], strict=True)
    }
    db = ruddle.open(folder, decode_responses=True, **options)
    news = db.pubsub()


def run(command, *arguments):
    if command == "SUBSCRIBE":
        news.subscribe(*arguments)
        assert news.get_message(timeout=60)["type"] == "subscribe"
        return None
    if command == "NEXT":
        message = news.get_message(timeout=int(arguments[0]) / 1000)
        return message and message["data"]
    return db.call(command, *arguments)


answer(start, *sys.argv[1:])
for line in sys.stdin:
    if line == "CLOSE\n":
        db.close()
    if line in ("CLOSE\n", "EXIT\n"):
        break
    answer(run, *line.split())
