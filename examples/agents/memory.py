"""A LangGraph agent that remembers from one run to the next.

python memory.py "Remember that I take my tea black"
python memory.py "What do you know about me?"
"""

import sys
import uuid
from typing import Any

import ruddle
from langgraph.checkpoint.redis import RedisSaver
from langgraph.config import get_store
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.redis import RedisStore

FACTS = ("users", "ann")
CUE = "Remember that "


def respond(state: MessagesState) -> dict[str, Any]:
    """Call a chat model here. These two rules stand in for one, so that you need no API key."""
    said, store = state["messages"][-1].content, get_store()
    if said.startswith(CUE):
        store.put(FACTS, str(uuid.uuid4()), {"fact": said.removeprefix(CUE)})
        answer = "I will."
    else:
        facts = sorted(item.value["fact"] for item in store.search(FACTS, limit=100))
        answer = f"You told me: {'; '.join(facts) or 'nothing yet'}."
    return {"messages": [("assistant", answer)]}


with ruddle.open("agent-data") as db:
    # The saver keeps each conversation, and the store keeps what outlives a conversation.
    saver, store = RedisSaver(redis_client=db.redis()), RedisStore(db.redis())
    saver.setup()
    store.setup()
    graph = StateGraph(MessagesState).add_node(respond).add_edge(START, "respond")
    agent = graph.compile(checkpointer=saver, store=store)

    question = " ".join(sys.argv[1:]) or "What do you know about me?"
    state = agent.invoke({"messages": [("user", question)]}, {"configurable": {"thread_id": "1"}})
    print(f"{state['messages'][-1].content} (message {len(state['messages'])} of this thread)")
