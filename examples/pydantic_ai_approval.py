"""pydantic-ai's deferred approvals, answered by people in chat.

    python examples/pydantic_ai_approval.py [MODEL]

With no model named it uses pydantic-ai's test model, which calls every tool and needs no key.
"""

import asyncio
import sys

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ToolCallPart, ToolDenied

from uncircle_client import AsyncClient, NotApprovedError

client = AsyncClient()
agent = Agent(output_type=[str, DeferredToolRequests])


@agent.tool_plain(requires_approval=True)
def fail_over(cluster: str) -> str:
    """Fail a database cluster over to its standby."""
    return f"Failed over {cluster}"


async def ask_people(call: ToolCallPart) -> bool | ToolDenied:
    action = f"{call.tool_name} {call.args_as_json_str()}"
    try:
        await client.require(f"Let the agent use {call.tool_name}?", action=action, agent="ops")
    except NotApprovedError as refusal:
        # The model is told who said no, and why.
        return ToolDenied(str(refusal))
    return True


async def main(model: str = "test") -> None:
    result = await agent.run("The primary of db-1 is down. Deal with it.", model=model)
    while isinstance(result.output, DeferredToolRequests):
        approvals = {call.tool_call_id: await ask_people(call) for call in result.output.approvals}
        result = await agent.run(
            model=model,
            message_history=result.all_messages(),
            deferred_tool_results=DeferredToolResults(approvals=approvals),
        )
    print(result.output)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
