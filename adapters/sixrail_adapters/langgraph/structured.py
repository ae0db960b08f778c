"""Structured output whose fields are typed: `EmailStr` rejects a placeholder, so the real values are validated."""

import copy
from typing import Annotated, Any

from langchain.agents.structured_output import AutoStrategy, ProviderStrategy, ToolStrategy
from pydantic import PlainValidator, TypeAdapter, ValidationError

from sixrail import Guard
from sixrail.checks.secrets.vault import Vault
from sixrail.text.content import map_text
from sixrail_adapters.langgraph import internals
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.run import run_for


class Formats:
    """An agent's `response_format` under each strategy that it may be asked for by."""

    def __init__(self, given: Any, guard: Guard) -> None:
        self._guard, self._native = guard, None
        if not isinstance(given, ToolStrategy | ProviderStrategy):
            self._schema = given.schema if isinstance(given, AutoStrategy) else given
            given = ToolStrategy(self._schema)
        else:
            self._schema = None
        self.declared = self._tolerant(given)
        self.answer_tools = frozenset(spec.name for spec in getattr(given, "schema_specs", ()))

    def choose(self, request: Any) -> Any:
        """The format for this request: the provider's own where the host left the choice open and the model has one."""
        if request.response_format is not self.declared or self._schema is None:
            return request.response_format
        if not internals.supports_provider_strategy(request.model, request.tools):
            return self.declared
        self._native = self._native or self._tolerant(ProviderStrategy(self._schema))
        return self._native

    def _tolerant(self, strategy: Any) -> Any:
        if self._guard.engine.shadow:
            return strategy
        strategy = copy.copy(strategy)
        if isinstance(strategy, ToolStrategy):
            strategy.schema_specs = [self._tolerant_spec(spec) for spec in strategy.schema_specs]
        else:
            strategy.schema_spec = self._tolerant_spec(strategy.schema_spec)
        return strategy

    def _tolerant_spec(self, spec: Any) -> Any:
        if spec.schema_kind == "json_schema":  # LangChain does not validate these
            return spec
        adapter: TypeAdapter[Any] = TypeAdapter(spec.schema)

        def validate(data: Any) -> Any:
            try:
                return adapter.validate_python(data)
            except ValidationError:
                run = run_for(self._guard)
            vault = Vault(run.state or run.refresh())
            try:
                return run.mask_now(adapter.validate_python(map_text(data, lambda _, text: vault.restore(text))))
            except ValidationError as error:
                failure = masked_error(run, error)
            raise failure

        spec = copy.copy(spec)
        spec.schema = Annotated[Any, PlainValidator(validate)]
        return spec
