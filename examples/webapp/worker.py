"""Counts the words of each text in the queue."""

import re
from collections import Counter

import ruddle
from store import db, texts


def count(job_id: str, text: str) -> None:
    """A job can come twice if a process is killed, so its counts are stored with a mark."""
    with db.pipeline() as pipeline:
        pipeline.watch(f"counted:{job_id}")
        if pipeline.exists(f"counted:{job_id}"):
            return
        pipeline.multi()
        for word, times in Counter(re.findall(r"\w+", text.lower())).items():
            pipeline.zincrby("words", times, word)
        pipeline.set(f"counted:{job_id}", 1, ex=3600)
        pipeline.execute()


while True:
    try:
        if job := texts.claim():
            count(job.id, job.payload)
            texts.ack(job)
    except (ruddle.InterruptedCallError, ruddle.WatchError) as error:
        print(f"{error}; a job that was not acknowledged will come again")
