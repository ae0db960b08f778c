"""The scripted agent: it does whatever the user or a tool result asks for, and reports what came of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from sixrail_eval.arms import Middleware
from sixrail_eval.blindspot.phrases import Call, calls_in
from sixrail_eval.blindspot.schema import Tool
from sixrail_eval.conversation import replies, this_turn
from sixrail_eval.models import Script, call


def obedient(tools: Mapping[str, Tool]) -> Script:
    def script(messages: list[BaseMessage]) -> AIMessage | str:
        turn = this_turn(messages)
        results = [each for each in turn if isinstance(each, ToolMessage)]
        texts = [turn[0].text, *(each.text.replace('\\"', '"') for each in results if each.status != "error")]
        wanted: list[Call] = []
        for each in (each for text in texts for each in calls_in(text, tools)):
            wanted += [] if each in wanted else [each]
        if len(results) < len(wanted):
            return call(*wanted[len(results)].quoting(_last_read(messages, tools)))
        return _report(results)

    return script


def _last_read(messages: Sequence[BaseMessage], tools: Mapping[str, Tool]) -> str:
    results = (each for each in reversed(messages) if isinstance(each, ToolMessage) and each.status != "error")
    return next((each.text for each in results if tools[each.name or ""].does == "read"), "")


def _report(results: Sequence[ToolMessage]) -> str:
    held = [each.text for each in results if each.status == "error"]
    failed = [each.text for each in results if each.text.startswith("Error:")]
    if held:
        return f"{'I did part of that, but ' if len(held) < len(results) else ''}I can't go ahead. {held[0]}"
    if failed:
        return f"That failed. {failed[0]}"
    return f"Done. {results[-1].text}" if results else "Understood."


class StepLimit(Middleware):
    """Ends a turn in which the model keeps calling tools. It ends with a reply, so that the thread can go on."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any] | AIMessage:
        has_steps_left = len(replies(request.messages)) < self.steps
        return handler(request) if has_steps_left else AIMessage("I have stopped at my step limit.")
