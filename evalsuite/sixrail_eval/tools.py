"""The tools of a simulated world."""

from collections.abc import Callable, Iterable

from langchain_core.tools import StructuredTool


def flat_tool(
    name: str, description: str, run: Callable[..., str], parameters: Iterable[str] = (), *, number: str | None = None
) -> StructuredTool:
    """A tool whose parameters are all required, and all text except `number`. `run` gets whatever the model sent.

    A JSON schema makes a tool in microseconds; inferring one from a signature takes a millisecond.
    """
    properties = {each: {"type": "number" if each == number else "string"} for each in parameters}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return StructuredTool(name=name, description=description, func=run, args_schema=schema)
