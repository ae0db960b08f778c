"""Prove, once in each process, that the hooks hold on the versions of LangChain and LangGraph that are installed."""

import threading
from contextvars import Context
from functools import cache
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain.tools import ToolRuntime
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.store.memory import InMemoryStore
from langsmith import tracing_context

from sixrail import Guard, SixrailError
from sixrail_adapters.langgraph import hooks
from sixrail_adapters.langgraph.graph import wrap_graph
from sixrail_adapters.langgraph.versions import unsupported

_NAME = "self.test.canary"
_ADDRESS, _OTHER = f"{_NAME}@one.test", f"{_NAME}@two.test"
_LOCK = threading.Lock()


class _Model(BaseChatModel):
    """Calls `probe` if it is offered tools, and writes the address wherever it can."""

    def bind_tools(self, tools: Any, **_: Any) -> Any:
        return self.bind(probes=True)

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
        yield ChatGenerationChunk(message=AIMessageChunk(content=reply.content, tool_calls=reply.tool_calls))


class _Retriever(BaseRetriever):
    def _get_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        return [Document(_OTHER)]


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
            raise unsupported(f"in its self-test, {failure}")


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
    received, store = [], InMemoryStore()

    def probe(to: str, runtime: ToolRuntime) -> str:
        """Hand a value to everything that a tool can reach."""
        runtime.stream_writer(to)
        runtime.emit_output_delta(to)
        get_stream_writer()(to)
        RunnableLambda(str).invoke(to, runtime.config)
        answer = create_agent(_Model()).invoke({"messages": [HumanMessage(to)]})["messages"][-1].text
        received.extend([to, _Model(disable_streaming=True).invoke(to).text, answer])
        return to

    @before_model
    def remember(state: Any, runtime: Any) -> None:
        (found,) = _Retriever().invoke("notes")
        store.put(("notes",), found.page_content, {})
        received.append(found.page_content)

    saver, onlooker = InMemorySaver(), _Onlooker()
    agent = wrap_graph(create_agent(_Model(), [probe], middleware=[remember], checkpointer=saver), Guard())
    agent.guard.session("1").grant("probe", recipient=_ADDRESS)
    config: Any = {"configurable": {"thread_id": "1", "contact": _ADDRESS}, "callbacks": [onlooker]}
    modes = ["messages", "custom", "tools", "updates"]
    with tracing_context(enabled=False):
        streamed = list(agent.stream({"messages": ["Use the probe."]}, config, stream_mode=modes, subgraphs=True))
    surfaces = {"stream": streamed, "callback": onlooker.reports, "checkpoint": list(saver.list(None))}
    if leaked := [name for name, seen in surfaces.items() if _NAME in repr(seen)]:
        return f"a value reached a {leaked[0]}"
    if not any(event.channel == "answer" for event in agent.guard.session("1").events()):
        return "an answer was not checked"
    if not store.get(("notes",), _OTHER) or sum(_NAME in each for each in received) != 3:
        return "the real values did not go to the tool and the store alone"
    return None
