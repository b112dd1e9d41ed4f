"""Transfers that never overdraw, with no lock: one starts again if the balance changed under it."""

from concurrent.futures import ThreadPoolExecutor

import ruddle

db = ruddle.open(decode_responses=True)
db.mset({"balance:ann": 100, "balance:bob": 0})


def transfer(source: str, target: str, amount: int) -> bool:
    while True:
        with db.pipeline() as pipeline:
            pipeline.watch(source)
            if int(pipeline.immediate.get(source) or 0) < amount:
                return False
            pipeline.multi()
            pipeline.decrby(source, amount)
            pipeline.incrby(target, amount)
            try:
                pipeline.execute()
                return True
            except ruddle.WatchError:
                continue


with ThreadPoolExecutor(8) as pool:
    outcomes = list(pool.map(lambda _: transfer("balance:ann", "balance:bob", 7), range(50)))
print(sum(outcomes), "of 50 went through:", *db.mget("balance:ann", "balance:bob"))

# Prints:
# 14 of 50 went through: 2 98
