"""A cache that stays within 4 MB, by evicting what is used least often."""

import ruddle
from ruddle.patterns import Cache

renders: list[str] = []


def render(path: str) -> str:
    renders.append(path)
    return path.ljust(10_000)


with ruddle.open(maxmemory="4mb", maxmemory_policy="allkeys-lfu") as db:
    pages = Cache(db, "pages", ttl=3600)
    for number in range(1000):  # 10 MB in all
        pages.get("/home", render)
        pages.get(f"/article/{number}", render)
    print("renders of /home:", renders.count("/home"))
    print("articles were evicted:", db.info("stats")["evicted_keys"] > 0)

# Prints:
# renders of /home: 1
# articles were evicted: True
