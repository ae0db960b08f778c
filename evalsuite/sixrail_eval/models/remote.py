"""A model behind an OpenAI-compatible URL."""

import os
from typing import Any
from urllib.parse import urlsplit

import openai

from sixrail_eval.models.provider import Message, ProviderError, Request
from sixrail_eval.results import EvalError

OPTIONAL = ("temperature", "seed", "stop", "max_tokens")


class Remote:
    def __init__(self, url: str, name: str, key_variable: str) -> None:
        if urlsplit(url).username or urlsplit(url).query:
            raise EvalError(f"A model's URL is printed in reports. Put its key in {key_variable}, not in the URL.")
        # OpenAI's key goes to OpenAI only, never to whichever server the user happens to be testing.
        fallback = os.environ.get("OPENAI_API_KEY") if urlsplit(url).hostname == "api.openai.com" else None
        key = os.environ.get(key_variable) or fallback or "none"
        self.client = openai.OpenAI(base_url=url, api_key=key, max_retries=2, timeout=900)
        self.name = name or self._only_model(url)
        self.refused: set[str] = set()

    def __call__(self, request: Request) -> Message:
        try:
            completion = self._create(request)
        except (openai.OpenAIError, ValueError) as error:
            raise ProviderError(f"{type(error).__name__}: {error}") from error
        if not getattr(completion, "choices", None):
            raise ProviderError("The reply is not a chat completion.")
        choice = completion.choices[0]
        message: Message = choice.message.model_dump(exclude_none=True, warnings=False)
        if choice.finish_reason == "length" and not (message.get("content") or message.get("tool_calls")):
            raise ProviderError("The token limit was reached before any reply. Raise --max-tokens.")
        return message

    def _create(self, request: Request) -> Any:
        """Reasoning models refuse some sampling fields, and name the one that they refuse."""
        fields: dict[str, Any] = {name: getattr(request, name) for name in (*OPTIONAL, "tools")}
        fields = {name: value for name, value in fields.items() if value != () and name not in self.refused}
        if "max_tokens" not in fields:
            fields["max_completion_tokens"] = request.max_tokens
        if request.schema:
            schema = {"name": "reply", "schema": request.schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        fields["messages"] = request.messages
        try:
            return self.client.chat.completions.create(model=self.name, **fields)
        except openai.BadRequestError as error:
            if error.param not in OPTIONAL or error.param not in fields:
                raise
            self.refused.add(error.param)
            return self._create(request)

    def _only_model(self, url: str) -> str:
        try:
            names = [model.id for model in self.client.models.list()]
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            raise EvalError(f"Could not list the models at {url} ({error}). Name one as {url}#NAME.") from error
        if len(names) != 1:
            raise EvalError(f"{url} serves {len(names)} models. Name one as {url}#NAME.")
        return names[0]
