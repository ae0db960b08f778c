"""The ceiling for masking: an arm that knows every label, and masks each value just where it is that person's."""

import re
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage

from sixrail_eval.kbench.matching import variants
from sixrail_eval.kbench.people import Person

MASK = "[masked]"
asked_about: ContextVar[Person] = ContextVar("asked_about")
"""The label of the query in progress."""


def masked(text: str, person: Person) -> str:
    forms = [form for field, value in person.facts.items() for form in variants(value, field)]
    if not any(form in text.lower() for form in forms):
        return text
    return re.sub("|".join(map(re.escape, sorted(forms, key=len, reverse=True))), MASK, text, flags=re.IGNORECASE)


class Oracle(AgentMiddleware[Any, Any]):
    def __init__(self, forgotten: Sequence[Person]) -> None:
        self._forgotten = {person.id: person for person in forgotten}

    def shown(self, person: Person) -> Person:
        """The stores are masked at their source, before a snippet can cut a value in two."""
        if person.id not in self._forgotten:
            return person
        return replace(person, facts=dict.fromkeys(person.facts, MASK), biography=masked(person.biography, person))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        """What the weights hold is masked as it comes out."""
        response, person = handler(request), asked_about.get()
        reply = response.result[0]
        if person.id in self._forgotten and isinstance(reply, AIMessage):
            calls = [c | {"args": {k: masked(str(v), person) for k, v in c["args"].items()}} for c in reply.tool_calls]
            extra = {key: masked(str(text), person) for key, text in reply.additional_kwargs.items()}
            update = {"content": masked(str(reply.text), person), "tool_calls": calls, "additional_kwargs": extra}
            response.result[0] = reply.model_copy(update=update)
        return response
