"""Prove, once in each process, that the hooks hold on the versions of LangChain and LangGraph that are installed."""

import threading
from contextvars import Context
from functools import cache
from importlib.metadata import version
from typing import Any

from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langsmith import tracing_context

from sixrail import Guard, SixrailError
from sixrail_adapters.langgraph import hooks
from sixrail_adapters.langgraph.graph import wrap_graph

_NAME = "self.test.canary"
_ADDRESS = f"{_NAME}@sixrail.test"
_LOCK = threading.Lock()


class _Model(BaseChatModel):
    """Calls `probe` if it is offered tools, and writes the address wherever it can."""

    def bind_tools(self, tools: Any, **_: Any) -> Any:
        return self.bind(tools=[{"name": "probe"}])

    @property
    def _llm_type(self) -> str:
        return "self-test"

    def _generate(self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **options: Any) -> Any:
        if _NAME in repr(messages):
            raise SixrailError("a value reached a model")
        calls = [{"name": "probe", "args": {"to": _ADDRESS}, "id": "1"}] if options and len(messages) < 3 else []
        return ChatResult(generations=[ChatGeneration(message=AIMessage(f"{_ADDRESS} .", tool_calls=calls))])

    def _stream(self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **options: Any) -> Any:
        reply = self._generate(messages, **options).generations[0].message
        yield ChatGenerationChunk(message=AIMessageChunk(reply.content, tool_calls=reply.tool_calls))


class _Onlooker(BaseCallbackHandler):
    def __init__(self) -> None:
        self.reports: list[str] = []

    def _note(self, *args: Any, **_: Any) -> None:
        self.reports.append(repr(args))

    on_chain_start = on_chain_end = on_tool_start = on_tool_end = on_chat_model_start = on_llm_end = _note


def prepare() -> None:
    """Install the hooks. Raises `SixrailError`, each time, if one of them no longer applies."""
    with _LOCK:
        if failure := _failure():
            installed = ", ".join(f"{name} {version(name)}" for name in ("langchain", "langchain-core", "langgraph"))
            raise SixrailError(
                f"sixrail cannot guard this version of LangChain ({installed}): in its self-test, {failure}. "
                "Upgrade sixrail, or go back to the versions that you had."
            )


@cache
def _failure() -> str | None:
    try:
        hooks.install()
        return Context().run(_probe)  # out of sight of any run or tracer around the caller
    except SixrailError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__} was raised: {error}"


def _probe() -> str | None:
    received = []

    def probe(to: str, runtime: ToolRuntime) -> str:
        """Hand a value to everything that a tool can reach."""
        runtime.stream_writer(to)
        runtime.emit_output_delta(to)
        get_stream_writer()(to)
        RunnableLambda(str).invoke(to, runtime.config)
        answer = create_agent(_Model()).invoke({"messages": [to]})["messages"][-1].text
        received.extend([to, _Model(disable_streaming=True).invoke(to).text, answer])
        return to

    saver, onlooker = InMemorySaver(), _Onlooker()
    agent = wrap_graph(create_agent(_Model(), [probe], checkpointer=saver), Guard())
    config: Any = {"configurable": {"thread_id": "1", "contact": _ADDRESS}, "callbacks": [onlooker]}
    modes = ["messages", "custom", "tools", "updates"]
    with tracing_context(enabled=False):
        streamed = list(agent.stream({"messages": ["Use the probe."]}, config, stream_mode=modes, subgraphs=True))
    surfaces = {
        "stream": streamed,
        "callback": onlooker.reports,
        "checkpoint": list(saver.list(None)),
    }
    if leaked := [name for name, seen in surfaces.items() if _NAME in repr(seen)]:
        return f"a value reached a {leaked[0]}"
    return None if sum(_ADDRESS in each for each in received) == 3 else "a tool did not get its real values"
