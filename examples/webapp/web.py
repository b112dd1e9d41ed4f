"""A WSGI app. POST queues a text, and GET shows the commonest words so far."""

import os
from collections.abc import Callable
from typing import Any

from store import posts, texts, top_words

MAX_TEXT_BYTES = 100_000


def respond(request: dict[str, Any]) -> tuple[str, str]:
    if request["REQUEST_METHOD"] != "POST":
        return "200 OK", top_words("words")
    # The limit holds across all the workers.
    if not (decision := posts.hit(request["REMOTE_ADDR"])):
        return "429 Too Many Requests", f"try again in {decision.retry_after:.0f} s\n"
    text = request["wsgi.input"].read(MAX_TEXT_BYTES + 1)
    if len(text) > MAX_TEXT_BYTES:
        return "413 Content Too Large", f"a text may have {MAX_TEXT_BYTES} bytes\n"
    texts.put(text.decode(errors="replace"))
    return "202 Accepted", f"queued by process {os.getpid()}\n"


def app(request: dict[str, Any], start_response: Callable[..., object]) -> list[bytes]:
    status, body = respond(request)
    start_response(status, [("Content-Type", "text/plain; charset=utf-8")])
    return [body.encode()]
