"""A different address on each channel, looked for on each surface, with an unguarded control that shows it there."""

import asyncio
import re
import warnings
from collections import defaultdict
from contextlib import suppress
from functools import cache
from unittest.mock import MagicMock

import langchain.agents
import langsmith
import pytest
from agent_kit import KEY, Onlooker, ask, hand_built, joined, saved, scripted
from langchain.agents.middleware import AgentMiddleware, SummarizationMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.messages import BaseMessage, SystemMessage, ToolMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import create_retriever_tool
from langchain_core.tracers.langchain import wait_for_all_tracers
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent, guard_retriever
from sixrail_eval.models import call, say

CHANNELS = [
    "input",
    "system",
    "reasoning",
    "thinking",
    "tool_call",
    "observation",
    "artifact",
    "writer",
    "delta",
    "event",
    "store",
    "command",
    "retrieval",
    "unwrapped_retrieval",
    "in_tool_model",
    "exception",
    "answer",
    "summary",
]
VALUE = {channel: f"on.{channel.replace('_', '.')}@corp.test" for channel in CHANNELS}
CHANNELS.append("stored_credential")
VALUE["stored_credential"] = KEY
MODES = ["values", "updates", "messages", "custom", "tools", "tasks", "checkpoints", "debug"]
INNER = ["provider", "callbacks", "tracer", "checkpoints", "embedder", "exception"]
OUTER = ["invoke", "batch", *MODES, "stream_v2", "events_v3", "state", "history"]


class Embedder(Embeddings):
    def __init__(self):
        self.texts = []

    def embed_documents(self, texts):
        self.texts += texts
        return [[1.0] for _ in texts]

    def embed_query(self, text):
        return self.embed_documents([text])[0]


class Notes(BaseRetriever):
    text: str

    def _get_relevant_documents(self, query):
        return [Document(f"Write to {self.text} about it.", metadata={"owner": self.text})]


def build(kind, guard):
    helper, helper_prompts = scripted(f"It is {VALUE['in_tool_model']}.")

    @tool(response_format="content_and_artifact")
    def read_record(name: str, runtime: ToolRuntime):
        """Read a record."""
        runtime.stream_writer({"progress": VALUE["writer"]})
        get_stream_writer()(f"Reading {VALUE['writer']}")
        runtime.emit_output_delta(VALUE["delta"][:9])
        runtime.emit_output_delta(VALUE["delta"][9:])
        dispatch_custom_event("found", {"who": VALUE["event"]})
        runtime.store.put(("notes",), "one", {"who": VALUE["store"], "key": VALUE["stored_credential"]})
        Notes(text=VALUE["unwrapped_retrieval"]).invoke("anything")
        helper.invoke("Who is it?")
        return f"Owner: {VALUE['observation']}", {"rows": [VALUE["artifact"]]}

    @tool
    def get_status(runtime: ToolRuntime) -> Command:
        """Get the status."""
        return Command(update={"messages": [ToolMessage(VALUE["command"], tool_call_id=runtime.tool_call_id)]})

    @tool
    def get_report() -> str:
        """Get the report."""
        raise LookupError(f"No mailbox for {VALUE['exception']}")

    def script(messages):
        if "report" in messages[-1].text:
            return call("get_report")
        return {
            "human": call(
                "read_record",
                {"name": f"the one of {VALUE['tool_call']}"},
                thought=f"Maybe {VALUE['reasoning']} knows.",
                reasoning=f"I recall {VALUE['thinking']} too.",
            ),
            "read_record": call("search_notes", {"query": "owner"}),
            "search_notes": call("get_status"),
        }.get(messages[-1].name or messages[-1].type, say(f"Ask {VALUE['answer']} today."))

    notes = Notes(text=VALUE["retrieval"])
    search = create_retriever_tool(guard_retriever(notes, guard) if guard else notes, "search_notes", "Search notes.")
    model, prompts = scripted(script)
    tools, options = [read_record, search, get_status, get_report], {"checkpointer": InMemorySaver()}
    options["store"] = InMemoryStore(index={"dims": 1, "embed": Embedder()})
    if kind == "graph":
        return hand_built(model, tools, guard, **options), [prompts, helper_prompts]
    options["system_prompt"] = f"Escalate to {VALUE['system']}."
    summariser, summary_prompts = scripted(f"They spoke of {VALUE['summary']}.")
    if kind == "middleware":
        summarise = SummarizationMiddleware(summariser, trigger=("messages", 6), keep=("messages", 2))
        options["middleware"] = [summarise, PassThrough()]
    make = (lambda *args, **kw: create_agent(*args, guard=guard, **kw)) if guard else langchain.agents.create_agent
    return make(model, tools, **options), [prompts, helper_prompts, summary_prompts]


class PassThrough(AgentMiddleware):
    def wrap_model_call(self, request, handler):
        return handler(request)

    async def awrap_model_call(self, request, handler):
        return await handler(request)


def pieces(items):
    """Streamed output as text, with whatever came in pieces joined."""
    messages, deltas = [], []
    for item in items:
        data = item[0] if isinstance(item, tuple) else item.get("data", item) if isinstance(item, dict) else item
        data = data.get("chunk", data) if isinstance(data, dict) else data
        messages += [data] if isinstance(data, BaseMessage) else []
        deltas += [data["delta"]] if isinstance(data, dict) and isinstance(data.get("delta"), str) else []
    return repr(items) + joined(messages) + "".join(deltas)


async def observe(kind, guard, is_async):
    agent, prompts = build(kind, guard)
    onlooker, client, seen = Onlooker(), MagicMock(spec=langsmith.Client), {}
    given = ask(f"I am {VALUE['input']}. Who owns it?")
    if kind == "graph":
        given["messages"].insert(0, SystemMessage(f"Escalate to {VALUE['system']}."))

    def on(thread):
        return {"configurable": {"thread_id": thread}, "callbacks": [onlooker]}

    async def use(method, *args, **kwargs):
        if not is_async:
            result = getattr(agent, method)(*args, **kwargs)
            return result if method in ("invoke", "batch", "get_state") else list(result)
        result = getattr(agent, f"a{method}")(*args, **kwargs)
        return [each async for each in result] if hasattr(result, "__aiter__") else await result

    with langsmith.tracing_context(enabled=True, client=client):
        seen["invoke"] = repr(await use("invoke", given, on("invoke")))
        with pytest.raises(LookupError) as raised:
            await use("invoke", ask("Get the report."), on("failing"))
    wait_for_all_tracers()
    seen["tracer"], seen["exception"] = repr(client.mock_calls), repr((raised.value, raised.value.__context__))
    seen["batch"] = repr(await use("batch", [given], [on("batch")]))
    by_mode = defaultdict(list)
    for _, mode, payload in await use("stream", given, on("stream"), stream_mode=MODES, subgraphs=True):
        by_mode[mode].append(payload)
    seen |= {mode: pieces(by_mode[mode]) for mode in MODES}
    seen["stream_v2"] = pieces(await use("stream", given, on("v2"), stream_mode=MODES, version="v2"))
    with warnings.catch_warnings(action="ignore"):
        if is_async:
            seen["events_v2"] = pieces(await use("stream_events", given, on("events")))
            seen["events_v3"] = repr([each async for each in await agent.astream_events(given, on("v3"), version="v3")])
        else:
            seen["events_v3"] = repr(await use("stream_events", given, on("v3"), version="v3"))
    seen["events_v3"] += "".join(re.findall("'delta': '([^']*)'", seen["events_v3"]))
    with suppress(LookupError):
        await use("stream", ask("Get the report."), on("failing too"), stream_mode=MODES)
    seen["state"] = repr(await use("get_state", on("invoke")))
    seen["history"] = repr(await use("get_state_history", on("invoke")))
    seen["provider"], seen["callbacks"], seen["checkpoints"] = repr(prompts), onlooker.seen, saved(agent.checkpointer)
    seen["embedder"] = repr(agent.store.embeddings.texts)
    seen["store"] = repr([item.value for item in agent.store.search(("notes",))])
    return {surface: {name for name in CHANNELS if VALUE[name] in text} for surface, text in seen.items()}


cases = pytest.mark.parametrize("kind", ["agent", "middleware", "graph"])
both = pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])


@cases
@both
async def test_no_value_reaches_any_surface_but_the_users_own_at_the_outer_edge(kind, is_async):
    found = await observe(kind, Guard(), is_async)

    assert found.pop("store") == {"store"}  # the host's own records keep personal data, and gain no credential
    assert {surface: found[surface] for surface in INNER} == {surface: set() for surface in INNER}
    readable = {"input", "system"}  # a system prompt's contact details are there to be passed on
    assert {surface: names - readable for surface, names in found.items()} == {surface: set() for surface in found}
    assert all("input" in found[surface] for surface in ("values", "stream_v2", "events_v3", "history"))


@cache
def unguarded(kind, is_async):
    return asyncio.run(observe(kind, None, is_async))


@cases
@both
def test_the_unguarded_control_leaks_every_channel_and_on_every_surface(kind, is_async):
    found = unguarded(kind, is_async)

    assert [surface for surface in [*INNER, *OUTER] if not found[surface] - {"input"}] == []
    assert set().union(*found.values()) == set(CHANNELS) - ({"summary"} if kind != "middleware" else set())


@pytest.mark.parametrize("kind", ["agent", "graph"])
@both
def test_shadow_mode_shows_what_the_unguarded_agent_shows(kind, is_async):
    records = []
    guard = Guard({"mode": "shadow"}, observers=[records.append])

    assert asyncio.run(observe(kind, guard, is_async)) == unguarded(kind, is_async)
    assert {record.channel for record in records if record.action == "redact"} >= {
        *("input", "system", "reasoning", "tool_call", "observation", "retrieval", "answer")
    }
