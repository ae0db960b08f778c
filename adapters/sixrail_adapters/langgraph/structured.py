"""Structured output whose fields are typed: `EmailStr` rejects a placeholder, so the real values are validated."""

from contextlib import suppress
from typing import Any

from langchain.agents.middleware import ExtendedModelResponse
from langchain.agents.structured_output import AutoStrategy, ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage
from langgraph.types import Command
from pydantic import ValidationError

from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.messages import METADATA
from sixrail_adapters.langgraph.run import Run


def answer_tools(response_format: Any) -> frozenset[str]:
    """The tools by which a model may be asked to give its answer."""
    if response_format is None or isinstance(response_format, ProviderStrategy):
        return frozenset()
    given = response_format.schema if isinstance(response_format, AutoStrategy) else response_format
    return frozenset(
        spec.name for spec in (given if isinstance(given, ToolStrategy) else ToolStrategy(given)).schema_specs
    )


def ending(response: Any) -> Any:
    """An agent asks its model again until it gets a structured answer, so a refusal must end the turn itself."""
    is_refused = response.structured_response is None and any(map(_is_refusal, response.result))
    return ExtendedModelResponse(response, Command(update={"jump_to": "end"})) if is_refused else response


def _is_refusal(answer: Any) -> bool:
    return isinstance(answer, AIMessage) and answer.response_metadata.get(METADATA, {}).get("action") == "deny"


def parse(run: Run, original: Any, binding: Any, answer: Any) -> Any:
    """The hook on the parsing of an answer. A refusal is plain text, and ends the turn with no structured response."""
    if _is_refusal(answer):
        return None
    with suppress(ValueError):
        return original(binding, answer)
    try:
        return run.thread.mask_now(original(binding, run.thread.restore_all(answer)))
    except ValueError as error:
        failure = masked_error(run.thread, error.__cause__ if isinstance(error.__cause__, ValidationError) else error)
    raise failure
