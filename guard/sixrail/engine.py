"""Turn one event into a decision: the single path that every interface takes."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter_ns
from typing import Any

import orjson

from sixrail.checks.authority import approvals
from sixrail.checks.order import checks_by_channel
from sixrail.checks.secrets.audience import show_recipients
from sixrail.checks.secrets.check import is_third_partys, prepared
from sixrail.checks.subjects.check import mask_subjects, without_hints
from sixrail.context import Check, Context
from sixrail.detect import Scanner
from sixrail.facts import flags, history
from sixrail.facts.calls import judged_call
from sixrail.judge import Judge
from sixrail.masking.masker import Masker
from sixrail.masking.restore import restore_argument
from sixrail.model.decision import STRENGTH, Action, Decision, Finding, user_decides
from sixrail.model.errors import cause_of
from sixrail.model.events import Channel, Event, RecordLookup, ToolSpec
from sixrail.model.records import Record, Timing, Verdict
from sixrail.policy.model import Policy
from sixrail.state.transactions import State
from sixrail.text.content import check_size, map_text


@dataclass(slots=True)
class Request:
    """An event as the caller gave it."""

    channel: Channel
    content: Any
    source: str | None = None
    tool: str | None = None
    call_id: str | None = None
    spec: ToolSpec | None = None
    error: bool | None = None
    recorded: bool = False
    structured: bool = False
    then: Callable[[State, Decision], None] | None = None  # an adapter's own writes, to commit with the decision
    verdicts: dict[tuple[str, str], bool | None] = field(default_factory=dict)  # so that a retry asks no judge again


def as_mapping(arguments: Any) -> Mapping[str, Any]:
    """A tool that takes one bare value is judged as if that were named `input`."""
    return arguments if isinstance(arguments, Mapping) else {} if arguments is None else {"input": arguments}


class Engine:
    def __init__(
        self,
        policy: Policy,
        clock: Callable[[], float],
        judge: Judge | None = None,
        records: RecordLookup | None = None,
        checks: Iterable[Check] = (),
    ) -> None:
        self.judge = judge
        self.records = records
        self.policy = policy
        self.clock = clock
        self.scanner = Scanner(policy.detect)
        self.shadow = policy.mode == "shadow"
        self.host_checks = list(checks)
        self.own_checks = [*policy.checks, *self.host_checks]
        self._checks = checks_by_channel(self.own_checks)
        self.may_wait = bool(judge or records or self.scanner.slow or policy.honesty.is_slow)

    def masker(self, state: State) -> Masker:
        return Masker(self.scanner, self.policy.secrets, state)

    def mask(
        self,
        content: Any,
        state: State,
        channel: Channel | None = None,
        tool: str | None = None,
        origins: Iterable[str] | None = (),
    ) -> Any:
        """Mask content outside any event. Its values are kept as coming from `origins`, or with None not at all."""
        return self.masker(state).mask_all(without_hints(state, mask_subjects(state, content)), channel, tool, origins)

    def decide(self, request: Request, state: State, *, observed: bool = False) -> tuple[Decision, Record | None]:
        """The decision, and its record if anyone is to observe it."""
        context = self._context(request, state)
        context.content = prepared(context)
        context.look_up = self.records
        if self.judge:
            context.judge = partial(self._ask, self.judge, request, state)
        findings: list[Finding] = []
        timings = []
        for name, check in self._checks[request.channel]:
            start = perf_counter_ns() if observed else 0
            findings += check(context)
            if observed:
                timings.append(Timing(name, start, perf_counter_ns()))

        approval, held = None, False
        is_call, may_hold = request.channel is Channel.TOOL_CALL, not (request.recorded or self.shadow)
        if findings:
            findings = [self._masked(finding, state) for finding in findings]
        if is_call and may_hold:
            findings, approval = approvals.settle(context, findings)
        if findings and may_hold:
            held = any(finding.action.holds for finding in findings)
        if is_call and user_decides(findings) and any(finding.action.holds for finding in findings):
            show_recipients(context)
        if not held:
            for change in context.if_run:
                change()
        history.append(state.session, context.event, held=held)
        if findings and (self.shadow or not request.recorded):
            flags.note(state.session, context.event, findings, context.now, approval, shadow=self.shadow)

        arguments = self._arguments(request, context) if is_call else None
        decision = self._decision(request, findings, context.content, arguments, approval)
        if context.weighings:
            decision = replace(decision, weighings=context.weighings)
        if request.then:
            request.then(state, decision)
        if not observed:
            return decision, None
        record = self._record(request, findings, context.now)
        record.turn, record.timings = context.event.turn, timings
        if context.event.call:
            record.tool = context.event.call.via or context.event.call.tool
            record.tool_declared = request.spec is not None or record.tool in self.policy.tools
        if is_call:
            record.facts = approvals.changes(state, self.policy.approvals.wait)
        return decision, record

    def fail(self, request: Request, error: Exception) -> tuple[Decision, Record]:
        """Deny what could not be checked."""
        rule, reason = cause_of(error)
        findings = [Finding("guard", Action.DENY, rule, reason)]
        arguments = request.content if self.shadow and request.channel is Channel.TOOL_CALL else None
        return self._decision(request, findings, {}, arguments, None), self._record(request, findings, self.clock())

    def _context(self, request: Request, state: State) -> Context:
        masker, channel = self.masker(state), request.channel
        turn, position = history.next_place(state.session)
        content = request.content
        if channel is Channel.SYSTEM or is_third_partys(channel, request.source):
            if isinstance(content, str):  # outside text is judged as it stands: a placeholder in it gains it nothing
                check_size(len(content))
        elif masker.may_hold_tags(content):
            restore = restore_argument if channel is Channel.TOOL_CALL else lambda vault, _, text: vault.restore(text)
            content = map_text(content, partial(restore, masker.vault))
        call, call_position = None, None
        if request.tool is not None:
            call, rule = judged_call(request.call_id or "", request.tool, content, request.spec, self.policy)
            call_position = position
        else:
            if request.call_id is not None:
                call, call_position = history.close_call(state.session, request.call_id)
            names = call.names if call else [request.source if channel is Channel.RETRIEVAL else None]
            rule = self.policy.tool_rule(*names)
        turn += channel is Channel.INPUT and request.source is None
        event = Event(channel, content, turn, position, request.source, call, call_position, request.error)
        now = self.clock()
        return Context(self.policy, state, event, now, request.content, masker, rule, request.spec, request.recorded)

    def _ask(self, judge: Judge, request: Request, state: State, statement: str, evidence: str) -> bool | None:
        question = self.mask((statement, evidence), state, origins=None)
        if question not in request.verdicts:
            try:
                request.verdicts[question] = judge.is_true(*question)
            except Exception as error:  # its message may quote the conversation
                logging.getLogger("sixrail").warning("The judge failed with %s.", type(error).__name__)
                request.verdicts[question] = None
        return request.verdicts[question]

    def _arguments(self, request: Request, context: Context) -> Any:
        """Even in shadow mode a tool gets real values for placeholders that were issued before."""
        if not context.tool_rule.keeps_placeholders(context.spec):
            return context.event.content
        return request.content if self.shadow else context.content

    def _masked(self, finding: Finding, state: State) -> Finding:
        if not finding.details and finding.notice is None and finding.explanation is None:
            return finding
        values, notice, why = self.mask([list(finding.details.values()), finding.notice, finding.explanation], state)
        return replace(finding, details=dict(zip(finding.details, values, strict=True)), notice=notice, explanation=why)

    def _decision(
        self, request: Request, findings: list[Finding], content: Any, arguments: Any, approval: str | None
    ) -> Decision:
        is_call = request.channel is Channel.TOOL_CALL
        acted = _strongest_first(findings) if findings else ()
        if self.shadow:
            return Decision(Action.ALLOW, request.content, arguments, findings=acted)
        if not acted:
            return Decision(Action.ALLOW, content, arguments)
        top, notice = acted[0], None
        if top.action.holds:
            arguments = None
            if not is_call:
                content = top.notice or f"[Withheld. {top.reason}]"
        elif top.action is Action.ANNOTATE:
            notice = " ".join(f.notice or f.reason for f in acted if f.action is Action.ANNOTATE)
            if isinstance(content, str) and not request.structured and not _is_json(content):
                content += f"\n\n{notice}"
        return Decision(top.action, content, arguments, top.check, top.rule, top.reason, notice, approval, acted)

    def _record(self, request: Request, findings: list[Finding], now: float) -> Record:
        return Record(
            "decision",
            now,
            self.policy.digest,
            shadow=self.shadow,
            channel=request.channel,
            action=max((f.action for f in findings), key=STRENGTH.__getitem__, default=Action.ALLOW),
            tool=request.tool,
            call_id=request.call_id,
            verdicts=[Verdict(f.check, f.action, f.rule, f.template) for f in findings],
        )


def _strongest_first(findings: list[Finding]) -> tuple[Finding, ...]:
    acted = [finding for finding in findings if finding.action is not Action.ALLOW]
    return tuple(sorted(acted, key=lambda finding: -STRENGTH[finding.action]))


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        orjson.loads(text)
    except ValueError:
        return False
    return True
