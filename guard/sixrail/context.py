"""What a check is given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sixrail.masking.masker import Masker
from sixrail.model.decision import Finding
from sixrail.model.events import Channel, Event, RecordLookup, ToolSpec
from sixrail.model.grants import Grant
from sixrail.model.weights import Weighing
from sixrail.policy.model import Policy, ToolRule
from sixrail.state.transactions import State


@dataclass(slots=True)
class Context:
    """What a check is given. It does no I/O: its writes to `state` are committed with the decision."""

    policy: Policy
    state: State
    event: Event  # real values: what checks judge
    now: float
    content: Any  # what goes on to the model, log or user; a check that rewrites replaces it
    masker: Masker
    tool_rule: ToolRule  # the policy's entries for the event's tool, merged
    spec: ToolSpec | None = None
    recorded: bool = False  # the call is history: it ran, whatever is decided now
    grants: list[Grant] = field(default_factory=list)  # those that cover this call
    if_run: list[Callable[[], None]] = field(default_factory=list)  # state changes that wait for the call to run
    weighings: list[Weighing] = field(default_factory=list)
    # None if the guard has no judge. It takes a statement and the evidence, masks both, and gives None if it fails.
    judge: Callable[[str, str], bool | None] | None = None
    look_up: RecordLookup | None = None
    _records: list[dict[str, Any]] | None = None

    def weigh(self, model: str, features: Mapping[str, float]) -> Weighing:
        """Score features with one of the policy's fitted models."""
        self.weighings.append(self.policy.weights.of(model).weigh(features))
        return self.weighings[-1]

    def facts(self) -> dict[str, Any]:
        """The variables of a policy's CEL conditions."""
        call, principal = self.event.call, self.state.principal
        is_dispatched = call and call.via and self.event.channel is Channel.TOOL_CALL  # a rule may read either's
        return {
            "tool": call.tool if call else "",
            "args": ({**self.event.content, **call.arguments} if is_dispatched else call.arguments) if call else {},
            "effect": str(call.effect) if call else "",
            "recipients": list(call.recipients) if call else [],
            "resources": list(call.resources) if call else [],
            "records": self.records,
            "principal": {
                "user": principal.user if principal else "",
                "roles": list(principal.roles) if principal else [],
                "tenant": principal.tenant if principal else "",
            },
            "now": self.now,
        }

    def records(self) -> list[dict[str, Any]]:
        """What the host knows of each resource of the call. It is asked once an event, if a condition needs it."""
        if self._records is None:
            call, records = self.event.call, []
            for resource in call.resources if call else ():
                if not call or not self.look_up or (record := self.look_up(resource, call.tool)) is None:
                    raise LookupError("The host does not know this record.")
                records.append(dict(record))
            self._records = records
        return self._records


Check = Callable[[Context], Iterable[Finding]]
