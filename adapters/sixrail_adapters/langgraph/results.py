"""Check what a tool returned: a message, a command that updates the state, or a list of them."""

from dataclasses import replace
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_messages
from langgraph.types import Command

from sixrail_adapters.langgraph.calls import Call
from sixrail_adapters.langgraph.messages import each, mask_message, updated
from sixrail_adapters.langgraph.run import Run
from sixrail_adapters.langgraph.updates import mask_update


def check_output(call: Call, output: Any) -> Any:
    """The message that answers the call is its result. All else that the tool puts in the state is only masked."""
    run, answered = call.run, False

    def check(content: Any, error: bool | None) -> Any:
        nonlocal answered
        answered = True
        checked = call.check_result(content, error, output)
        if call.edited:
            note = f"[A reviewer edited this call. It ran as {call.tool} with {run.mask(call.arguments)}.]"
            checked = f"{note}\n{checked}" if isinstance(checked, str) else [{"type": "text", "text": note}, *checked]
        run.memo.note_masked(checked)
        return checked

    def message(given: Any) -> Any:
        found = given if isinstance(given, BaseMessage) else convert_to_messages([given])[0]
        if isinstance(found, ToolMessage) and found.tool_call_id == call.id and not answered:
            found = updated(found, content=check(found.content, found.status == "error" or None))
        return mask_message(run, found, whole=True)

    def part(given: Any) -> Any:
        if not isinstance(given, Command):
            return message(given)
        in_tool = replace(run, in_tool=True)
        goto = mask_update(in_tool, given.goto)
        return replace(given, update=update(given.update, in_tool), goto=goto, resume=run.mask(given.resume))

    def update(values: Any, in_tool: Run) -> Any:
        if isinstance(values, list) and all(isinstance(item, BaseMessage) for item in values):
            return each(values, message)
        if not isinstance(values, dict) or not isinstance(values.get("messages"), list):
            return mask_update(in_tool, values)
        return mask_update(in_tool, values | {"messages": []}) | {"messages": each(values["messages"], message)}

    if isinstance(output, ToolMessage | Command):
        checked = part(output)
    elif call.id is not None and isinstance(output, list):
        checked = each(output, part)
    else:
        checked = check(output, None)
    if not answered:
        run.session.check_result(call.id or "", "Done.", error=False)
    return output if run.shadow else checked
