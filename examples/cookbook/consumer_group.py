"""A stream that two consumers share. One takes over what the other read and never acknowledged."""

import ruddle

db = ruddle.open(decode_responses=True)
db.xgroup_create("orders", "billing", id="0", mkstream=True)
for item in "tea", "mug", "spoon":
    db.xadd("orders", {"item": item}, maxlen=10_000)


def bill(entries: list[tuple[str, dict[str, str]]]) -> None:
    for id, fields in entries:
        print("billed", fields["item"])
        db.xack("orders", "billing", id)


db.xreadgroup("billing", "crashes", {"orders": ">"}, count=1)
for _stream, entries in db.xreadgroup("billing", "works", {"orders": ">"}, block=1000):
    bill(entries)
print("pending:", db.xpending("orders", "billing")["pending"])

db.advance(60)
_cursor, entries, _deleted = db.xautoclaim("orders", "billing", "works", min_idle_time=30_000)
bill(entries)
print("pending:", db.xpending("orders", "billing")["pending"])

# Prints:
# billed mug
# billed spoon
# pending: 1
# billed tea
# pending: 0
