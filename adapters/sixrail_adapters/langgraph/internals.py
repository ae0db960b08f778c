"""Every use of a private name in LangChain, LangGraph and LangSmith.

Public methods report to callbacks before a wrapper can mask anything, so the wrappers call the layer beneath them.
The versions are bounded in pyproject.toml, and the leak matrix in the tests fails if this layer moves.
"""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from contextvars import ContextVar, copy_context
from functools import cached_property, lru_cache
from typing import Any, Self

from langchain.agents.factory import _supports_provider_strategy as supports_provider_strategy
from langchain_core.callbacks import (
    AsyncCallbackManagerForLLMRun,
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForLLMRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.prompt_values import ChatPromptValue
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool, StructuredTool, Tool, ToolException
from langchain_core.tools import base as tool_base
from langchain_core.tracers.context import _configure_hooks, tracing_v2_callback_var
from langgraph._internal import _constants
from langgraph._internal._runnable import RunnableCallable
from langgraph.prebuilt import ToolNode, ToolRuntime, tool_node
from langgraph.prebuilt.tool_node import _get_all_injected_args
from langgraph.pregel._tools import _tool_call_writer as tool_output_writer
from langsmith._internal._context import _TRACING_ENABLED
from pydantic import ValidationError

__all__ = ["RunnableCallable", "supports_provider_strategy", "tool_output_writer"]

CHECKPOINTER = _constants.CONFIG_KEY_CHECKPOINTER
RESUME_MAP = _constants.CONFIG_KEY_RESUME_MAP
RESUMING = _constants.CONFIG_KEY_RESUMING
RUNTIME = _constants.CONFIG_KEY_RUNTIME
STREAM = _constants.CONFIG_KEY_STREAM
TASK_ID = _constants.CONFIG_KEY_TASK_ID
_RUNTIME_FIELDS = ("context", "store", "stream_writer", "execution_info", "server_info")
RUN_ARGUMENT = "sixrail_run"  # carries the run from a model's public methods to its private ones


def take_resume(settings: dict[str, Any]) -> Any:
    """The answer that was given without an interrupt's id. The first to ask for it takes it."""
    return settings[_constants.CONFIG_KEY_SCRATCHPAD].get_null_resume(True)


def ambient_handlers() -> list[Any]:
    """Callback handlers that LangChain adds to every run by itself, such as a usage counter."""
    return [variable.get() for variable, *_ in _configure_hooks]


class Surroundings:
    """Sets context variables for a block of code. It can be entered again, as for each step of a generator."""

    def __init__(self, values: dict[ContextVar[Any], Any]) -> None:
        self._values = values

    def __enter__(self) -> None:
        self._tokens = list(map(ContextVar.set, self._values, self._values.values()))

    def __exit__(self, *_: object) -> None:
        for token in self._tokens:
            token.var.reset(token)


def tracing(enabled: bool | None) -> dict[ContextVar[Any], Any]:
    """Whether LangChain may start a LangSmith tracer of its own accord."""
    return {_TRACING_ENABLED: enabled, tracing_v2_callback_var: None}


def unobserved(shadow: bool) -> Surroundings:
    """A model or retriever that is built on others would report their raw output to the surrounding run."""
    config = {**(var_child_runnable_config.get() or {}), "callbacks": None}
    return Surroundings({} if shadow else {var_child_runnable_config: config, **tracing(False)})


class ModelShell(BaseChatModel):
    """A chat model that answers for `inner` in everything but generating."""

    inner: Any

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Prompt caching and strict tool schemas are switched on by `isinstance`."""
        return type(self.inner)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "inner":
            raise AttributeError(name)
        return getattr(self.inner, name)

    def __repr__(self) -> str:
        return f"guarded {self.inner!r}"

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise TypeError("A guarded model holds its guard, so it cannot be pickled.")

    @property
    def _llm_type(self) -> str:
        return str(self.inner._llm_type)

    @cached_property
    def _serialized(self) -> dict[str, Any]:
        """Without its `repr`, which shows every field: a prompt, an example or a recorded reply."""
        return {key: value for key, value in self.inner._serialized.items() if key != "repr"}

    def _get_invocation_params(self, stop: list[str] | None = None, **kwargs: Any) -> Any:
        run = kwargs.get(RUN_ARGUMENT)
        params = self.inner._get_invocation_params(stop=stop, **_theirs(kwargs))
        own = {key: value for key, value in params.items() if key not in kwargs and isinstance(value, list | dict)}
        if not own or run is None or run.state is None or run.shadow:
            return params
        return params | {key: run.mask_now(value) for key, value in own.items()}

    def _get_ls_params(self, stop: list[str] | None = None, **kwargs: Any) -> Any:
        return self.inner._get_ls_params(stop=stop, **_theirs(kwargs))

    def _get_llm_string(self, stop: list[str] | None = None, **kwargs: Any) -> Any:
        return self.inner._get_llm_string(stop=stop, **_theirs(kwargs))

    def _combine_llm_outputs(self, llm_outputs: list[Any]) -> Any:
        return self.inner._combine_llm_outputs(llm_outputs)

    def _requires_finish_signal(self) -> Any:
        return self.inner._requires_finish_signal()

    def _should_stream(self, *, async_api: bool, run_manager: Any = None, **kwargs: Any) -> bool:
        streams = self.inner._should_stream(async_api=async_api, run_manager=run_manager, **kwargs)
        return bool(streams) and self.may_stream()

    def _should_use_protocol_streaming(self, *, async_api: bool, run_manager: Any = None, **kwargs: Any) -> bool:
        wanted = super()._should_use_protocol_streaming(async_api=async_api, run_manager=run_manager, **kwargs)
        return wanted and self._should_stream(async_api=async_api, **{"stream": True, **kwargs})

    _stream_chat_model_events = property(lambda _: None)  # a provider's own event stream would pass the wrapper by
    _astream_chat_model_events = property(lambda _: None)

    def get_num_tokens_from_messages(self, *args: Any, **kwargs: Any) -> Any:
        return self.inner.get_num_tokens_from_messages(*args, **kwargs)

    def get_token_ids(self, text: str) -> Any:
        return self.inner.get_token_ids(text)

    def may_stream(self) -> bool:
        raise NotImplementedError

    def to_messages(self, given: Any) -> list[BaseMessage]:
        if type(given) is list and all(issubclass(kind, BaseMessage) for kind in set(map(type, given))):
            return given
        return super()._convert_input(given).to_messages()

    @staticmethod
    def as_prompt(messages: list[BaseMessage]) -> ChatPromptValue:
        """Spares LangChain a second pass over the whole conversation."""
        return ChatPromptValue.model_construct(messages=messages)

    def inner_generate(self, messages: list[BaseMessage], options: dict[str, Any]) -> ChatResult:
        generate = self.inner._generate
        result: ChatResult = generate(messages, **options, **_unheard(generate, CallbackManagerForLLMRun))
        return result

    async def inner_agenerate(self, messages: list[BaseMessage], options: dict[str, Any]) -> ChatResult:
        generate = self.inner._agenerate
        result: ChatResult = await generate(messages, **options, **_unheard(generate, AsyncCallbackManagerForLLMRun))
        return result

    def inner_stream(self, messages: list[BaseMessage], options: dict[str, Any]) -> Iterator[ChatGenerationChunk]:
        yield from self.inner._stream(messages, **options)

    def inner_astream(self, messages: list[BaseMessage], options: dict[str, Any]) -> AsyncIterator[ChatGenerationChunk]:
        chunks: AsyncIterator[ChatGenerationChunk] = self.inner._astream(messages, **options)
        return chunks


class RunnableModel(BaseChatModel):
    """What a model's `bind_tools` returned, where no chat model can be seen inside it."""

    runnable: Any

    @property
    def _llm_type(self) -> str:
        return "runnable"

    def _generate(self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any) -> Any:
        return ChatResult(generations=[ChatGeneration(message=self.runnable.invoke(messages))])

    async def _agenerate(self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any) -> Any:
        return ChatResult(generations=[ChatGeneration(message=await self.runnable.ainvoke(messages))])


def _unheard(generate: Any, manager: Any) -> dict[str, Any]:
    """A run manager that reports to nobody, for a model that expects one."""
    expects = _expects_manager(getattr(generate, "__func__", generate))
    return {"run_manager": manager.get_noop_manager()} if expects else {}


@lru_cache(maxsize=256)
def _expects_manager(function: Any) -> bool:
    return "run_manager" in inspect.signature(function).parameters


def _theirs(kwargs: dict[str, Any]) -> dict[str, Any]:
    kwargs.pop(RUN_ARGUMENT, None)
    return kwargs


class _Entry:
    """A tool's function, with what it asks to be given worked out once: LangChain reads its hints on every call."""

    def __init__(self, function: Callable[..., Any], observer: str) -> None:
        self._function = function
        self._observer = observer if observer in inspect.signature(function).parameters else None
        self._config = tool_base._get_runnable_config_param(function)

    def __call__(self, args: Any, kwargs: dict[str, Any], config: RunnableConfig, manager: Any) -> Any:
        if self._observer:
            kwargs[self._observer] = manager.get_child() if self._observer == "callbacks" else manager
        if self._config:
            kwargs[self._config] = config
        return self._function(*args, **kwargs)


class ToolShell(BaseTool):
    """A tool that looks like `inner` to models and to ToolNode. `_run` gets the unparsed input and the call's id."""

    inner: BaseTool

    @classmethod
    def around(cls, tool: BaseTool, **fields: Any) -> Self:
        shared = BaseTool.model_fields.keys() - {"handle_tool_error", "handle_validation_error", "response_format"}
        return cls.model_construct(inner=tool, **{name: getattr(tool, name) for name in shared}, **fields)

    @property
    def func(self) -> Any:
        """ToolNode reads injected arguments from this function's annotations."""
        return getattr(self.inner, "func", None) or getattr(self.inner, "coroutine", None)

    @property
    def args(self) -> dict[str, Any]:
        return self.inner.args

    @property
    def tool_call_schema(self) -> Any:
        return self.inner.tool_call_schema

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.inner.get_input_schema(config)

    @cached_property
    def injected(self) -> frozenset[str]:
        """The arguments that the host fills in, not the model."""
        found = _get_all_injected_args(self.inner)
        names = {*found.all_injected_keys, *found.state, found.store, found.runtime, *self.inner._injected_args_keys}
        return frozenset(name for name in names if name)

    @cached_property
    def state_fields(self) -> list[str]:
        """The injected arguments that hold one field of the graph's state."""
        return [name for name, key in _get_all_injected_args(self.inner).state.items() if key]

    def written(self, tool_input: Any) -> Any:
        """The arguments that are the model's."""
        if not isinstance(tool_input, dict):
            return tool_input
        return {key: value for key, value in tool_input.items() if key not in self.injected}

    _filter_injected_args = written

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> Any:
        return (tool_input, tool_call_id), {}

    @cached_property
    def _has_own_entry(self) -> bool:
        """Whether the tool's class has logic above `_run`, which must not be skipped."""
        kind, usual = type(self.inner), (BaseTool, StructuredTool, Tool)
        names = ("invoke", "ainvoke", "run", "arun")
        return any(all(getattr(kind, name) is not getattr(base, name) for base in usual) for name in names)

    def run_inner(self, given: Any, call_id: str | None, config: RunnableConfig, manager: Any) -> Any:
        """What the tool's own `run` would return, without its reports to callbacks."""
        if self._has_own_entry:
            return self.inner.invoke(self._as_call(given, call_id), config)
        try:
            arguments = self.inner._to_args_and_kwargs(given, call_id)
            return self._output(self._sync_entry(*arguments, config, manager), call_id)
        except (ValidationError, ToolException) as error:
            return self._handled(error, call_id)

    async def arun_inner(self, given: Any, call_id: str | None, config: RunnableConfig, manager: Any) -> Any:
        inner = self.inner
        if self._has_own_entry:
            return await inner.ainvoke(self._as_call(given, call_id), config)
        if type(inner)._arun is BaseTool._arun or getattr(inner, "coroutine", True) is None:
            return await asyncio.to_thread(self.run_inner, given, call_id, config, manager.get_sync())
        try:
            arguments = inner._to_args_and_kwargs(given, call_id)
            return self._output(await self._async_entry(*arguments, config, manager), call_id)
        except (ValidationError, ToolException) as error:
            return self._handled(error, call_id)

    def _as_call(self, given: Any, call_id: str | None) -> Any:
        return given if call_id is None else {"type": "tool_call", "name": self.name, "args": given, "id": call_id}

    @cached_property
    def _sync_entry(self) -> _Entry:
        is_function = type(self.inner) is StructuredTool and self.inner.func
        return _Entry(self.func, "callbacks") if is_function else _Entry(self.inner._run, "run_manager")

    @cached_property
    def _async_entry(self) -> _Entry:
        coroutine = self.inner.coroutine if type(self.inner) is StructuredTool else None
        return _Entry(coroutine, "callbacks") if coroutine else _Entry(self.inner._arun, "run_manager")

    def _output(self, response: Any, call_id: str | None) -> Any:
        artifact = None
        if self.inner.response_format == "content_and_artifact":
            if not isinstance(response, tuple) or len(response) != 2:
                raise ValueError(f"The tool {self.name} must return a pair: its content and its artifact.")
            response, artifact = response
        return tool_base._format_output(response, artifact, call_id, self.name, "success")

    def _handled(self, error: ValidationError | ToolException, call_id: str | None) -> Any:
        content: Any
        if isinstance(error, ToolException) and self.inner.handle_tool_error:
            content = tool_base._handle_tool_error(error, flag=self.inner.handle_tool_error)
        elif isinstance(error, ValidationError) and self.inner.handle_validation_error:
            content = tool_base._handle_validation_error(error, flag=self.inner.handle_validation_error)
        else:
            raise error
        return tool_base._format_output(content, None, call_id, self.name, "error")


def run_lone_calls_in_place(node: ToolNode) -> None:
    """An agent's ToolNode gets one call at a time, yet starts a thread for it, which slows the tool and its checks."""
    pooled = node._func

    def run(input: Any, config: RunnableConfig, runtime: Any) -> Any:
        calls, kind = node._parse_input(input)
        if len(calls) != 1 or asyncio._get_running_loop():  # a tool may start a loop of its own, even in a notebook
            return pooled(input, config, runtime)
        (own,) = tool_node._configs_for_tool_calls(config, calls)
        shared = {name: getattr(runtime, name) for name in _RUNTIME_FIELDS}
        state, tools = node._extract_state(input, own), list(node.tools_by_name.values())
        given: Any = ToolRuntime(state=state, tool_call_id=calls[0]["id"], config=own, tools=tools, **shared)
        return node._combine_tool_outputs([copy_context().run(node._run_one, calls[0], kind, given)], kind)

    node.func = run


def retrieve(retriever: BaseRetriever, query: str, options: dict[str, Any]) -> list[Document]:
    options = _retriever_options(retriever, options, CallbackManagerForRetrieverRun)
    return retriever._get_relevant_documents(query, **options)


async def aretrieve(retriever: BaseRetriever, query: str, options: dict[str, Any]) -> list[Document]:
    options = _retriever_options(retriever, options, AsyncCallbackManagerForRetrieverRun)
    return await retriever._aget_relevant_documents(query, **options)


def _retriever_options(retriever: BaseRetriever, options: dict[str, Any], manager: Any) -> dict[str, Any]:
    options = options if retriever._expects_other_args else {}
    return {**options, "run_manager": manager.get_noop_manager()} if retriever._new_arg_supported else options
