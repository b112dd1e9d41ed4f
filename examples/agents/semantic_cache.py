"""A cache that answers a question if it has seen one that means the same.

python semantic_cache.py "What is the capital of France?" "Which city is the French capital?"
"""

import sys

import ruddle
from redisvl.extensions.cache.llm import SemanticCache
from redisvl.utils.vectorize import HFTextVectorizer


def ask_a_model(question: str) -> str:
    """Call a chat model here."""
    return f"the answer to {question!r}"


with ruddle.open("cache-data") as db:
    cache = SemanticCache(
        name="answers",
        redis_client=db.redis(),
        vectorizer=HFTextVectorizer("sentence-transformers/all-MiniLM-L6-v2"),
        distance_threshold=0.15,
        ttl=24 * 60 * 60,
    )
    for question in sys.argv[1:]:
        if hits := cache.check(question):
            print(f"hit at distance {hits[0]['vector_distance']:.2f}: {hits[0]['response']}")
        else:
            answer = ask_a_model(question)
            cache.store(question, answer)
            print(f"miss: {answer}")
