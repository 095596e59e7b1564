"""A LangGraph node that interrupts its graph until a person approves.

    python examples/langgraph_interrupt.py

LangGraph runs the node again from its first line when it resumes, so the key is what keeps that
to one card. The value that resumes the graph is ignored: only the server's answer counts.
"""

from typing import TypedDict
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from uncircle_client import Client

client = Client()


class State(TypedDict, total=False):
    cluster: str
    report: str


def fail_over(state: State, config: RunnableConfig) -> State:
    action = f"fail over {state['cluster']}"
    # The same for both runs of this node, and another if the graph comes round to it again.
    key = f"{config['configurable']['thread_id']}:{config['metadata']['langgraph_step']}"
    checkpoint = client.open("Fail over the database?", action=action, agent="graph", key=key)
    while checkpoint.pending:
        interrupt(checkpoint.id)
        checkpoint = client.get(checkpoint.id)
    if not checkpoint.approved:
        return {"report": checkpoint.outcome}
    client.claim(checkpoint.id, action)
    report = f"Failed over {state['cluster']}"  # The real work goes here.
    client.report(checkpoint.id, exit_code=0)
    return {"report": report}


builder = StateGraph(State).add_node(fail_over).add_edge(START, "fail_over")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    thread: RunnableConfig = {"configurable": {"thread_id": str(uuid4())}}
    state = graph.invoke({"cluster": "db-1"}, thread)
    while "__interrupt__" in state:
        client.wait(state["__interrupt__"][0].value)
        state = graph.invoke(Command(resume=True), thread)
    print(state["report"])
