"""One run of a guarded graph: its session, and how the wrappers inside the graph find it."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import CONFIG_KEYS, var_child_runnable_config

from sixrail import Channel, Guard, Principal, Session, SixrailError, Stream
from sixrail.state.transactions import State
from sixrail_adapters.langgraph.memo import Memo

# LangGraph keeps keys with this prefix out of checkpoints, traces, debug streams and requests to remote graphs.
RUN = "__pregel_sixrail_run"

tool_run: ContextVar[Run | None] = ContextVar("sixrail_tool_run", default=None)  # a tool may pass on no config


class DefaultGuard(Guard):
    """The guard of an agent that was given none. Nested in another agent's run, it gives way to that one's."""


@dataclass(slots=True)
class Run:
    session: Session
    nested: bool = False  # inside another guarded run, so nothing is the user's word and nothing is revealed
    in_tool: bool = False
    loose: bool = False  # a wrapper was called outside any guarded graph
    checkpointed: bool = False
    resumed: bool = False  # it carries on from a checkpoint, so a call may have run before
    rewound: bool = False  # it replays from a checkpoint that the caller named
    embedded: bool = False  # inside an unguarded graph, which takes in the answers to interrupts
    sealed: bool = False  # none of the host's code is given the graph's messages
    lineage: object = None  # of a sealed run's messages; see `transcripts`
    refusal: str | None = None  # the input was denied, and this is the answer
    rewritten: set[str] = field(default_factory=set)  # tools in whose calls the model wrote out a value
    offers: dict[Any, Any] = field(default_factory=dict)  # the calls that are now with the host's middleware
    repeats: dict[tuple[Any, str], Iterator[int]] = field(default_factory=dict)  # counts a task's calls with no id
    turns: dict[str | None, Any] = field(default_factory=dict)  # by a reply's id; see `offers.turn_of`
    memo: Memo = field(default_factory=Memo)
    state: State | None = None  # as last read, for callers that may not wait on the store

    @property
    def shadow(self) -> bool:
        return self.session.guard.engine.shadow

    def refresh(self) -> State:
        """Read the session, and drop what was worked out before a subject was protected or forgotten."""

        def read(state: State) -> State:
            self.memo = Memo.of(state)
            return state

        self.state = self.session.transact(read)
        return self.state

    def mask(
        self, content: Any, channel: Channel | None = None, tool: str | None = None, *, origin: str | None = None
    ) -> Any:
        """Mask content that is no new event. The `origin` of its values says who may have them back."""
        if self.shadow or not content:
            return content
        origins = [origin] if origin else []
        return self.session.transact(
            lambda state: self.session.guard.engine.mask(content, state, channel, tool, origins)
        )

    def stream(self, *channels: Channel) -> Stream:
        """Start a stream on the state as last read. Closing it reads the store."""
        return Stream(self.session, self.session.guard.engine, self.state, channels)

    def mask_now(self, content: Any, channel: Channel | None = None, tool: str | None = None) -> Any:
        """Mask without waiting on the store, for hooks that run on an event loop. New placeholders are not kept."""
        return self.session.guard.engine.mask(content, self.state or self.refresh(), channel, tool, None)


def settings_of(config: RunnableConfig | None = None) -> dict[str, Any]:
    """The `configurable` entries that apply here: the caller's, over those of the surrounding run."""
    around = (var_child_runnable_config.get() or {}).get("configurable") or {}
    return around | given_settings(config) if config else around


def given_settings(config: RunnableConfig | None) -> dict[str, Any]:
    """A config's `configurable` entries, and those that stand beside them, which LangGraph takes too."""
    beside = {key: value for key, value in (config or {}).items() if key not in CONFIG_KEYS}
    return ((config or {}).get("configurable") or {}) | beside


def surrounding_run(settings: dict[str, Any]) -> Run | None:
    run = settings.get(RUN)
    return run if isinstance(run, Run) else tool_run.get()


def run_for(guard: Guard, config: RunnableConfig | None = None) -> Run:
    """The run that a wrapper was called in. Outside a guarded graph it is a loose one, on the config's thread."""
    settings = settings_of(config)
    run = surrounding_run(settings)
    if run is None:
        return Run(guard.session(settings.get("thread_id"), principal=_principal(settings)), loose=True)
    if run.session.guard is guard or isinstance(guard, DefaultGuard):
        return run
    session = guard.session(run.session.id, principal=_principal(settings))
    return replace(run, session=session, memo=Memo(), state=None, sealed=False, lineage=None)


def current_step() -> int:
    """The number of the graph's step that is running. It goes on counting over a checkpointed thread's runs."""
    step: int = (var_child_runnable_config.get() or {}).get("metadata", {}).get("langgraph_step", 0)
    return step


def current_session() -> Session:
    """The session of the guarded run that this node, tool or middleware is part of."""
    run = surrounding_run(settings_of())
    if run is None:
        raise SixrailError("No guarded graph is running here. Outside a run, use guard.session(thread_id).")
    return run.session


def _principal(settings: dict[str, Any]) -> Principal | None:
    """Only an object counts: a server's clients can put any JSON in a config, and strings reach checkpoint metadata."""
    principal = settings.get("principal")
    if principal is not None and not isinstance(principal, Principal):
        raise TypeError('configurable["principal"] must be a sixrail.Principal, such as Principal("ana").')
    user = settings.get("langgraph_auth_user")
    if principal is None and (name := getattr(user, "identity", None)):
        return Principal(str(name), tuple(getattr(user, "permissions", None) or ()))
    return principal
