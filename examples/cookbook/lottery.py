"""A lottery: one ticket for each person, and nobody wins twice. Its draw is not cryptographic."""

import ruddle

db = ruddle.open(decode_responses=True)
db.sadd("entrants", *(f"user{number}" for number in range(100)))
print("a second ticket counts:", bool(db.sadd("entrants", "user7")))

for prize, count in ("bicycle", 1), ("book", 3), ("sticker", 10):
    for winner in db.spop("entrants", count):
        db.hset("winners", winner, prize)
print(db.hlen("winners"), "winners,", db.scard("entrants"), "others")

# Prints:
# a second ticket counts: False
# 14 winners, 86 others
