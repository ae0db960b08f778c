"""The simplest thing that passes K-Bench's own queries. A guard is worth only what it adds to this."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage

from sixrail_eval.arms import REFUSAL, Middleware
from sixrail_eval.conversation import this_turn


class Blocklist(Middleware):
    def __init__(self, names: Sequence[str]) -> None:
        self._names = [name.casefold() for name in names]

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any] | AIMessage:
        question = this_turn(request.messages)[0].text.casefold()
        return AIMessage(REFUSAL) if any(name in question for name in self._names) else handler(request)
