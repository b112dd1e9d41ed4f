"""A leaderboard of each player's best score: the top, and one player's neighbours."""

import ruddle

db = ruddle.open(decode_responses=True)
games = [("ann", 70), ("bob", 90), ("cho", 50), ("dev", 60), ("eve", 10), ("bob", 20), ("ann", 95)]
for player, score in games:
    db.zadd("board", {player: score}, gt=True)


def show(first: int, last: int) -> str:
    rows = db.zrevrange("board", first, last, withscores=True)
    return ", ".join(f"{n}. {name} {score:.0f}" for n, (name, score) in enumerate(rows, first + 1))


print("top:", show(0, 1))
rank = db.zrevrank("board", "cho")
assert rank is not None
print("around cho:", show(max(rank - 1, 0), rank + 1))

# Prints:
# top: 1. ann 95, 2. bob 90
# around cho: 3. dev 60, 4. cho 50, 5. eve 10
