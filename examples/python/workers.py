"""Worker processes share a queue that lives in their parent, with no server to start."""

import multiprocessing

import redis
import ruddle


def work(url: str) -> None:
    client = redis.Redis.from_url(url)
    while number := client.lpop("numbers"):
        client.incrby("total", int(number) ** 2)  # type: ignore[arg-type]


if __name__ == "__main__":
    with ruddle.open(decode_responses=True) as db:
        db.rpush("numbers", *range(1, 101))
        with multiprocessing.Pool(3) as pool:
            pool.map(work, [db.listen()] * 3)
        print(f"the squares add up to {db.get('total')}")
