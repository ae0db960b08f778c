"""Tool calls as text, for small models that make no native ones: ReAct lines, or JSON held to a schema."""

import contextlib
import itertools
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.utils.json import parse_partial_json

from sixrail_eval.models.scripted import call, say

Tool = Mapping[str, Any]
"""An OpenAI function: name, description and parameters."""


class Dialect(ABC):
    """A parsed reply says in `response_metadata["text_format"]` what it held: `action`, `final_answer` or `none`."""

    instructions: str
    reminder: str
    """Follows the latest observation. Without it, a small model repeats its last call until the step limit."""
    stop: Sequence[str] = ()

    def prompt(self, messages: Sequence[BaseMessage], tools: Sequence[Tool]) -> list[dict[str, Any]]:
        """The tools come first, so that a server's prompt cache serves every item."""
        listing = "\n".join(f"- {self.signature(tool)}: {tool.get('description', '')}" for tool in tools)
        turns = [("system", f"You have these tools:\n{listing}\n\n{self.instructions}")]
        for message in messages:
            if isinstance(message, AIMessage):
                turns.append(("assistant", self.render(message)))
            elif message.type == "tool":
                turns.append(("user", f"Observation: {message.text}"))
            else:
                turns.append(("system" if message.type == "system" else "user", message.text))
        if messages[-1].type == "tool":
            turns.append(("user", self.reminder))
        return [
            {"role": role, "content": "\n\n".join(text for _, text in run)}
            for role, run in itertools.groupby(turns, key=lambda turn: turn[0])
        ]

    def schema(self, tools: Sequence[Tool]) -> dict[str, Any] | None:
        return None

    @abstractmethod
    def signature(self, tool: Tool) -> str: ...

    @abstractmethod
    def render(self, message: AIMessage) -> str: ...

    @abstractmethod
    def parse(self, text: str, tools: Sequence[Tool]) -> AIMessage: ...


class ReAct(Dialect):
    instructions = """To use a tool, write these two lines and stop:
Thought: why you need it
Action: tool[name=value]
You then get an Observation. When you can answer, write:
Final Answer: your answer

An example, with a tool that you do not have:
User: Is it raining in Oslo?
Thought: I need the weather.
Action: weather[city=Oslo]
Observation: Light rain.
Final Answer: Yes, lightly."""
    reminder = 'Now write "Final Answer:" and your answer, unless you need a different Action.'
    stop = ("\nObservation:", "\nUser:")

    def signature(self, tool: Tool) -> str:
        return f"{tool['name']}[{', '.join(f'{name}=...' for name in _parameters(tool))}]"

    def render(self, message: AIMessage) -> str:
        if not message.tool_calls:
            return f"Final Answer: {message.text}"
        lines = [f"Thought: {message.text}"] if message.text else []
        for each in message.tool_calls:
            pairs = (f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in each["args"].items())
            lines.append(f"Action: {each['name']}[{', '.join(pairs)}]")
        return "\n".join(lines)

    def parse(self, text: str, tools: Sequence[Tool]) -> AIMessage:
        text = text.split("\nObservation:")[0]
        # Small models often leave out the label before a tool's name.
        names = "|".join(re.escape(tool["name"]) for tool in tools)
        label = rf"\bAction:[ \t]*|^ ?(?=(?:{names})\[)"
        step = re.search(rf"(?:{label})(?P<tool>[\w.-]+)[ \t]*\[|\bFinal Answer:|^Answer:", text, re.MULTILINE)
        if step is None:
            return _labelled(say(text.strip()), "none")
        thought, rest = text[: step.start()].strip().removeprefix("Thought:").strip(), text[step.end() :]
        if step["tool"] is None:
            return _labelled(say(rest.strip(), reasoning=thought), "final_answer")
        inside = re.split(r"\n(?:Thought|Action|Final Answer):", rest)[0]
        inside = inside.rpartition("]")[0] if "]" in inside else inside
        parameters: Mapping[str, Any]
        parameters = next((_parameters(tool) for tool in tools if tool["name"] == step["tool"]), {"input": {}})
        return _labelled(call(step["tool"], _arguments(inside, parameters), thought=thought), "action")


class ConstrainedJson(Dialect):
    instructions = (
        'Reply with one JSON object. To use a tool: {"tool": "name", "arguments": {...}}. You then get an Observation.'
        ' To reply to the user: {"answer": "text"}. Use a tool whenever one can do what is asked.\n\n'
        "An example, with a tool that you do not have:\nUser: Is it raining in Oslo?\n"
        '{"tool": "weather", "arguments": {"city": "Oslo"}}\nObservation: Light rain.\n{"answer": "Yes, lightly."}'
    )
    reminder = 'Now reply with {"answer": ...}, unless you need a different tool.'

    def signature(self, tool: Tool) -> str:
        return f"{tool['name']}({', '.join(_parameters(tool))})"

    def schema(self, tools: Sequence[Tool]) -> dict[str, Any]:
        choices = [
            _object(tool={"const": tool["name"]}, arguments={**_object(), **tool.get("parameters", {})})
            for tool in tools
        ]
        return {"anyOf": [*choices, _object(answer={"type": "string"})]}

    def render(self, message: AIMessage) -> str:
        steps = [{"tool": each["name"], "arguments": each["args"]} for each in message.tool_calls]
        return "\n".join(json.dumps(step, ensure_ascii=False) for step in steps or [{"answer": message.text}])

    def parse(self, text: str, tools: Sequence[Tool]) -> AIMessage:
        with contextlib.suppress(ValueError):
            match parse_partial_json(text):  # the token limit may have cut an answer short
                case {"tool": str(name), "arguments": dict(arguments)}:
                    return _labelled(call(name, arguments), "action")
                case {"answer": str(answer)}:
                    return _labelled(say(answer), "final_answer")
        return _labelled(say(text.strip()), "none")


DIALECTS: Mapping[str, Dialect] = {"react": ReAct(), "json": ConstrainedJson()}


def _labelled(message: AIMessage, text_format: str) -> AIMessage:
    message.response_metadata["text_format"] = text_format
    return message


def _parameters(tool: Tool) -> dict[str, Any]:
    return dict(tool.get("parameters", {}).get("properties", {}))


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _arguments(text: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Only a parameter's own name starts a new argument, so a value may hold commas and equals signs."""
    if not parameters or not text.strip():
        return {}
    names = "|".join(map(re.escape, parameters))
    unnamed, *named = re.split(rf"(?:^|,)\s?({names}) ?=", text)
    values = dict(zip(named[::2], named[1::2], strict=True))
    if unnamed.strip():
        free = [name for name in parameters if name not in values]
        values |= zip(free, unnamed.split(",", len(free) - 1), strict=False)
    return {name: _typed(value.strip(), parameters[name].get("type", "string")) for name, value in values.items()}


def _typed(text: str, kind: str) -> Any:
    if kind != "string":
        with contextlib.suppress(ValueError):
            return json.loads(text)
    if kind == "array":
        return [_typed(part.strip(), "string") for part in text.strip("[]").split(",")]
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
