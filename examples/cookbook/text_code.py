"""A login code by text: five a minute for each phone, good for one guess in five minutes."""

import secrets

import ruddle
from ruddle.patterns import RateLimiter

db = ruddle.open(decode_responses=True)
texts = RateLimiter(db, "texts", limit=5, period=60)


def send_code(phone: str) -> str | None:
    if not texts.hit(phone):
        return None
    code = f"{secrets.randbelow(1_000_000):06}"
    db.set(f"code:{phone}", code, ex=300)
    return code


def check_code(phone: str, guess: str) -> bool:
    code = db.getdel(f"code:{phone}")
    return code is not None and secrets.compare_digest(code.encode(), guess.encode())


print("sent:", [send_code("555-0100") is not None for _ in range(6)])
db.advance(texts.peek("555-0100").retry_after)
code = send_code("555-0100")
assert code
print("accepted:", check_code("555-0100", code))
print("accepted again:", check_code("555-0100", code))

# Prints:
# sent: [True, True, True, True, True, False]
# accepted: True
# accepted again: False
