"""One run of a guarded graph, and how the code inside it finds the run."""

from __future__ import annotations

import weakref
from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Mapping
from contextlib import aclosing, closing, suppress
from contextvars import ContextVar
from enum import Enum, auto
from typing import Any, TypeVar

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import CONFIG_KEYS, var_child_runnable_config
from langsmith import get_tracing_context, tracing_context
from langsmith.utils import tracing_is_enabled

from sixrail import Channel, Guard, Principal, Session, SixrailError
from sixrail.conversation import Thread
from sixrail_adapters.langgraph import private

T = TypeVar("T")

MARK = "sixrail_session"  # in the `response_metadata` of a reply that belongs to no thread
_END: Any = object()

current: ContextVar[Run | None] = ContextVar("sixrail_run", default=None)


class DefaultGuard(Guard):
    """The guard of an agent that was given none. Nested in another agent's run, it gives way to that one's."""


class Place(Enum):
    """Whose code is running, which says what becomes of its reports to callbacks."""

    GRAPH = auto()  # LangGraph's or the guard's: they hold no value, and pass
    NODE = auto()  # a node, edge or middleware of the host's: they are masked
    TOOL = auto()  # a tool or retriever: masked too, and nothing that comes in pieces is passed on
    PROVIDER = auto()  # a model's own: they are dropped


class Run:
    """Each node, tool and sub-agent works on a copy, which `but` changes to say where it is."""

    place = Place.GRAPH
    real = False  # this code holds real values, so it gets them back from models, tools and sub-agents
    channel: Channel | None = None  # what a model's reply is here, if the host has said
    request: Any = None  # in an agent's model node, the latest `ModelRequest`
    refusal: str | None = None  # the input was denied, and this is the answer
    step: Any = None  # that of the tool that is running, or that started this sub-agent

    loose = True  # a wrapper was called outside any guarded graph
    nested = False  # inside another guarded run, so nothing is the user's word and nothing is revealed
    embedded = False  # inside an unguarded graph, which takes in the answers to interrupts
    checkpointed = False
    resumed = False  # it carries on from a checkpoint, so a call may have run before
    rewound = False  # it replays from a checkpoint that the caller named

    def __init__(self, guard: Guard, thread: Thread) -> None:
        self.guard, self.thread, self.session, self.shadow = guard, thread, thread.session, thread.shadow
        self.traced = tracing_is_enabled()  # by LangSmith
        self.tools: Mapping[str, Any] = {}  # the graph's, by name
        self.metadata: dict[str, Any] = {}  # the config's entries that are recorded masked
        self.stored: list[Any] = []  # what this node or tool has seen the host's store hold
        self.offers: dict[Any, Any] = {}  # the calls that are now with the host's middleware
        self.locks: dict[str | None, Any] = {}  # for those calls, by their reply's id
        self.repeats: dict[tuple[Any, str], Iterator[int]] = {}  # counts a task's calls that have no id

    def but(self, **changes: Any) -> Run:
        other = object.__new__(Run)
        other.__dict__ = vars(self) | changes
        return other

    def entering(self, place: Place, **changes: Any) -> Run:
        """For a graph, node or tool, which starts with nothing said of its models."""
        return self.but(place=place, channel=None, request=None, loose=False, stored=[], **changes)


class Within:
    """Makes a run the current one for a block of code. It can be entered again, as for each step of a generator."""

    def __init__(self, run: Run, config: RunnableConfig | None = None) -> None:
        self.run, self._config = run, config

    def __enter__(self) -> None:
        run, self._tracing = self.run, None
        self._tokens: list[Any] = [current.set(run)]
        if self._config is not None:
            self._tokens.append(var_child_runnable_config.set(self._config))
        if run.traced and not run.shadow:  # a `@traceable` function reports its real values past every callback
            enabled = False if run.real or run.place in (Place.TOOL, Place.PROVIDER) else run.traced
            if enabled != tracing_is_enabled():
                self._tracing = tracing_context(**{**get_tracing_context(), "enabled": enabled})
                self._tracing.__enter__()

    def __exit__(self, *_: object) -> None:
        if self._tracing:
            self._tracing.__exit__(None, None, None)
        for token in self._tokens:
            token.var.reset(token)


def steps(run: Run, items: Any) -> Generator[Any, None, None]:
    """A generator's items, each made within the run. Their reader stays outside it."""
    within = Within(run)
    with closing(items):
        while True:
            with within:
                item = next(items, _END)
            if item is _END:
                return
            yield item


async def asteps(run: Run, items: Any) -> AsyncGenerator[Any, None]:
    within = Within(run)
    async with aclosing(items):
        while True:
            with within:
                item = await anext(items, _END)
            if item is _END:
                return
            yield item


def settings_of(config: RunnableConfig | None = None) -> dict[str, Any]:
    """The `configurable` entries that apply here: the caller's, over those of the surrounding run."""
    around = (var_child_runnable_config.get() or {}).get("configurable") or {}
    return around | given_settings(config) if config else around


def given_settings(config: RunnableConfig | None) -> dict[str, Any]:
    """A config's `configurable` entries, and those that stand beside them, which LangGraph takes too."""
    beside = {key: value for key, value in (config or {}).items() if key not in CONFIG_KEYS}
    return ((config or {}).get("configurable") or {}) | beside


def run_for(guard: Guard, config: RunnableConfig | None = None, given: Any = None) -> Run:
    """The run that a wrapper was called in. Outside a guarded graph it is a loose one, on the config's thread."""
    run = current.get()
    if run and run.guard is guard:
        return run
    settings = settings_of(config)
    run = run or (passed if isinstance(passed := settings.get(private.RUN), Run) else None)  # from another thread
    if run is None:
        return Run(guard, Thread.open(guard, settings.get("thread_id"), _principal(settings), _mark_in(given)))
    if run.guard is guard or isinstance(guard, DefaultGuard):
        return run
    thread = run.thread.under(guard, _principal(settings))
    return run.but(guard=guard, thread=thread, session=thread.session, shadow=thread.shadow)


def run_for_part(guard: Guard, config: RunnableConfig | None, given: Any = None) -> Run:
    """`run_for` a model, tool or retriever, which an unguarded graph must not use."""
    run = run_for(guard, config, given)
    if run.loose and private.TASK_ID in settings_of(config) and not run.shadow:
        raise SixrailError(
            "Only a part of this agent is guarded, so placeholders would reach its other tools and its user. "
            "Guard the whole of it: guard_graph(agent, guard)."
        )
    return run


def current_session() -> Session:
    """The session of the guarded run that this node, tool or middleware is part of."""
    if (run := current.get()) is None:
        raise SixrailError("No guarded graph is running here. Outside a run, use guard.session(thread_id).")
    return run.session


def restore(content: T, session: Session | None = None) -> T:
    """Real values for a node or middleware. Credentials, and what is protected or forgotten, stay masked."""
    return Thread(session or current_session()).restore(content)


def once_for_each(work: Callable[[Any], T]) -> Callable[[Any], T]:
    """Cache a function of one object for as long as that lives. Tools and response formats cannot be hashed."""
    results: dict[int, T] = {}

    def cached(given: Any) -> T:
        if (result := results.get(id(given))) is None:
            result = work(given)
            with suppress(TypeError):  # a mapping has no weak reference
                weakref.finalize(given, results.pop, id(given), None)
                results[id(given)] = result
        return result

    return cached


def _mark_in(given: Any) -> Any:
    """That of the last reply among the messages that the caller sends back."""
    messages = given.get("messages") if isinstance(given, dict) else given
    for message in reversed(messages) if isinstance(messages, list) else ():
        fields = vars(message) if isinstance(message, AIMessage) else message
        metadata = fields.get("response_metadata") if isinstance(fields, dict) else None
        if isinstance(metadata, dict) and MARK in metadata:
            return metadata[MARK]
    return None


def _principal(settings: dict[str, Any]) -> Principal | None:
    """Only an object counts: a server's clients can put any JSON in a config, and strings reach checkpoint metadata."""
    principal = settings.get("principal")
    if principal is not None and not isinstance(principal, Principal):
        raise TypeError('configurable["principal"] must be a sixrail.Principal, such as Principal("ana").')
    user = settings.get("langgraph_auth_user")
    if principal is None and (name := getattr(user, "identity", None)):
        return Principal(str(name), tuple(getattr(user, "permissions", None) or ()))
    return principal
