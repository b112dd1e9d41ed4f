"""Unique visitors for each day and for any span of days, in 12 KB a day however many there are."""

import ruddle

db = ruddle.open()
db.pfadd("visitors:mon", *(f"user{number}" for number in range(20_000)))
db.pfadd("visitors:tue", *(f"user{number}" for number in range(10_000, 30_000)))

# The standard error is 0.81%.
print("on Monday, about", round(db.pfcount("visitors:mon"), -3))
print("on both days, about", round(db.pfcount("visitors:mon", "visitors:tue"), -3))
print("Monday takes", db.strlen("visitors:mon"), "bytes")

# Prints:
# on Monday, about 20000
# on both days, about 30000
# Monday takes 12304 bytes
