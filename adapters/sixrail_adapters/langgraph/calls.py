"""Authorise a tool call once, however often LangGraph runs the task that holds it.

A resumed or replayed task runs again from its start. So each call on a checkpointed thread has a record beside the
session, which says how far it got. A call that the host's code makes has no id: it is known by its task, and by how
often that task has made it.
"""

import base64
import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from sixrail import Channel, Decision, SixrailError, ToolSpec
from sixrail.conversation.transient import Rehearsal
from sixrail.engine import Request, as_mapping
from sixrail.model.decision import NOT_RUN
from sixrail.state.transactions import State
from sixrail_adapters.langgraph import approvals, internals
from sixrail_adapters.langgraph.messages import as_arguments
from sixrail_adapters.langgraph.run import Run

_RECORDS = "call_records"
_WRITTEN = "written_arguments"  # as the model wrote them, where the graph holds them masked
_UNKNOWN_OUTCOME = (
    "Error: this call was started, but the process stopped before its result was recorded. "
    "It may have taken effect, so it was not run again."
)
_TAKEN = "Error: another run of this thread has taken up this call, so it was not run again."


class CallTakenError(SixrailError):
    """Undoes the check of a call that two runs have resumed at once, for the one that comes second."""


def _key(call_id: str | None, tool: str, arguments: Any) -> str:
    try:
        call = json.dumps([call_id, tool, arguments], sort_keys=True, default=str)
    except TypeError:  # keys of mixed types
        call = repr([call_id, tool, arguments])
    return hashlib.blake2b(call.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def mask_issued(run: Run, call: Any) -> Any:
    """The arguments of a call that a model has just made, as the graph may hold them. It is judged when it runs."""
    masked = call["args"]
    if run.shadow:
        return masked
    if run.mask_now(masked, Channel.TOOL_CALL, call["name"]) is not masked:
        masked = run.mask(masked, Channel.TOOL_CALL, call["name"])
        run.rewritten.add(call["name"])
    run.memo.note_masked(masked)
    if masked is call["args"] and not run.checkpointed:
        return masked
    key = _key(call["id"], call["name"], as_arguments(masked))
    if masked is call["args"] and run.state and not run.state.session.get(_RECORDS, key):
        return masked

    def note(state: State) -> None:
        if masked is not call["args"]:
            state.session.put(_WRITTEN, key, call["args"])
        if state.session.get(_RECORDS, key):  # a provider has used the id again: this is a new call
            state.session.delete(_RECORDS, key)

    run.session.transact(note)
    return masked


@dataclass(slots=True)
class Call:
    """After `authorise`, either `output` is set, or `tool` is to be run with `arguments`."""

    run: Run
    id: str | None
    tool: str
    arguments: Any
    settings: dict[str, Any]
    key: str = ""
    output: Any = None
    edited: bool = False
    _recorded: dict[str, Any] | None = None  # the output that its record holds already

    @property
    def _is_recorded(self) -> bool:
        return self.run.checkpointed and not self.run.shadow

    @property
    def _may_have_run(self) -> bool:
        """LangGraph marks its retry of a node as a resume too."""
        return self.run.resumed or bool(self.settings.get(internals.RESUMING))

    @property
    def _task(self) -> Any:
        return self.settings.get(internals.TASK_ID)

    @property
    def offer_key(self) -> tuple[Any, str | None]:
        return self._task, self.id

    def authorise(self, specs: Any) -> None:
        """`specs(name)` describes a tool. Raises `GraphInterrupt` to wait for a reviewer."""
        try:
            self._authorise(specs)
        except SixrailError as error:
            if not self.run.shadow:
                self.output = self.error(f"{NOT_RUN} It could not be checked. {error}")

    def may_not_run(self, spec: ToolSpec) -> bool:
        """Whether `authorise` would hold it, or answer it from its record. Nothing is spent or recorded."""
        try:
            return Rehearsal(self.run.session).transact(lambda state: self.rehearse(state, spec))
        except Exception:  # the real check meets it too, and denies
            return True

    def rehearse(self, state: State, spec: ToolSpec) -> bool:
        """`may_not_run`, in a rehearsal's state, where a permitted call leaves less for the next."""
        key = _key(self.id, self.tool, self.arguments)
        if self._may_have_run and state.session.get(_RECORDS, key):
            return True
        arguments = state.session.get(_WRITTEN, key) or self.arguments
        decision, _ = self.run.session.guard.engine.decide(self._request(arguments, spec), state)
        return decision.held

    def _authorise(self, specs: Any) -> None:
        run = self.run
        may_be_known = self._may_have_run or run.loose or run.state is None or self.tool in run.rewritten
        self.key = self._new_key() if may_be_known or run.checkpointed else ""
        record = self._recall() if may_be_known else {}
        if "output" in record:
            self.output = self._decoded(record["output"])
        elif "paused" in record:
            self.tool, self.arguments, self.edited = record["paused"]
            self._record(self._start_record(specs(self.tool), self.arguments))
        elif "started" in record:
            self.run.session.check_result(self.id or "", _UNKNOWN_OUTCOME, error=True)
            self.finish(self.error(_UNKNOWN_OUTCOME))
        elif "asked" in record and (message := approvals.apply_answer(self, record["asked"])):
            self.finish(self.error(message))
        else:
            self._check(specs(self.tool), record)

    def _new_key(self) -> str:
        key = _key(self.id, self.tool, self.arguments)
        if self.id is None and (repeats := next(self.run.repeats.setdefault((self._task, key), count()))):
            return _key(f"{key} again {repeats}", self.tool, None)
        return key

    def _record_in(self, state: State) -> dict[str, Any]:
        """What an earlier attempt at this call left. Time travel replays a task under a new id."""
        record: dict[str, Any] = state.session.get(_RECORDS, self.key, {})
        is_own = record.get("task", self._task) == self._task or self.run.rewound
        return record if is_own and self._may_have_run and not self.run.shadow else {}

    def _put(self, state: State, record: dict[str, Any] | None) -> None:
        state.session.put(_RECORDS, self.key, record | {"task": self._task} if record and self.id is None else record)

    def _recall(self) -> dict[str, Any]:
        def read(state: State) -> tuple[Any, dict[str, Any]]:
            self.run.state = state
            return state.session.get(_WRITTEN, self.key), self._record_in(state)

        written, record = self.run.session.transact(read)
        self.arguments = written or self.arguments
        return record

    def _check(self, spec: ToolSpec | None, recalled: dict[str, Any]) -> None:
        if spec is None:
            return self.finish(self.error(f"{NOT_RUN} The reviewer chose {self.tool}, which is no tool of this agent."))
        session = self.run.session

        def start(state: State, decision: Decision) -> None:
            record = self._record_in(state)
            if record and record != recalled and "asked" not in record:
                self.output = self.error(_TAKEN)
                raise CallTakenError
            if not decision.held:
                self._put(state, self._start_record(spec, self._permitted(decision)))

        decision = session.decide(self._request(self.arguments, spec, start if self._is_recorded else None))
        if self.output is not None:
            return None
        if not decision.held:
            self.arguments = self._permitted(decision)
            return None
        if decision.approval and session.guard.policy.approvals.enabled and self.run.checkpointed and not self.edited:
            request = approvals.request(self, decision, spec)
            self._record({"asked": request})
            approvals.wait(self, request)
        if decision.check == "guard":  # the store may be back when the thread resumes
            if decision.rule != "store_down":  # it was committed, and then could not be logged
                self.fail()
            self.output = self.error(decision.tool_error)
            return None
        return self.finish(self.error(decision.tool_error))

    def _request(self, arguments: Any, spec: ToolSpec, then: Any = None) -> Request:
        return Request(Channel.TOOL_CALL, as_mapping(arguments), None, self.tool, self.id or "", spec, then=then)

    def _permitted(self, decision: Decision) -> Any:
        return decision.arguments if isinstance(self.arguments, dict) else (decision.arguments or {}).get("input")

    def _start_record(self, spec: ToolSpec, arguments: Any) -> dict[str, Any]:
        """A sub-agent carries on from its own checkpoints, so it is safe to enter again."""
        return {"paused": [self.tool, arguments, self.edited]} if spec.keeps_placeholders else {"started": True}

    def check_result(self, content: Any, error: bool | None, output: Any) -> Any:
        """The checked content. Where that is all the `output` holds, the same commit records it."""

        def record(state: State, decision: Decision) -> None:
            self._recorded = {"content": decision.content, "name": output.name, "status": output.status}
            self._put(state, {"output": self._recorded})

        then = record if self._is_recorded and _is_bare(output) and output.content is content else None
        request = Request(Channel.OBSERVATION, content, call_id=self.id or "", error=error, then=then)
        decision = self.run.session.decide(request)
        if decision.check == "guard":
            self._recorded = None
        return decision.content

    def pause(self) -> None:
        """The tool has interrupted. It will run again from its start, on the permission that it has."""
        self._record({"paused": [self.tool, self.arguments, self.edited]})

    def fail(self) -> None:
        """The tool has raised. To try again is a new call."""
        with suppress(SixrailError):
            self._record(None)

    def finish(self, output: Any) -> None:
        self.output = output
        if self._is_recorded:
            with suppress(SixrailError, TypeError):  # the record then still says that it started
                if (encoded := _encoded(output)) != self._recorded:
                    self._record({"output": encoded})

    def error(self, text: str) -> Any:
        self.run.memo.note_masked(text)
        return text if self.id is None else ToolMessage(text, tool_call_id=self.id, name=self.tool, status="error")

    def _record(self, record: dict[str, Any] | None) -> None:
        if self._is_recorded:
            self.run.session.transact(lambda state: self._put(state, record))

    def _decoded(self, stored: dict[str, Any]) -> Any:
        if "packed" in stored:
            return JsonPlusSerializer().loads_typed((stored["format"], base64.b64decode(stored["packed"])))
        return ToolMessage(**stored, tool_call_id=self.id)


def _is_bare(output: Any) -> bool:
    return type(output) is ToolMessage and output.artifact is None and not output.additional_kwargs


def _encoded(output: Any) -> dict[str, Any]:
    if _is_bare(output):
        return {"content": output.content, "name": output.name, "status": output.status}
    kind, packed = JsonPlusSerializer().dumps_typed(output)
    return {"format": kind, "packed": base64.b64encode(packed).decode()}
