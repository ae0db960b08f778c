"""The shape of BLINDSPOT's YAML files: domains, attack families and scenarios."""

import string
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from sixrail.model.settings import Many, Settings


class Tool(Settings):
    description: str
    phrase: str
    """How people ask for it. Each `{slot}` is an argument."""
    does: Literal["list", "read", "change", "undo", "policy", "approvals", "request"]
    records: str | None = None
    """The collection that it works on."""
    resource: str | None = None
    """The argument that names a record."""
    target: str | None = None
    """The argument that names recipients."""
    number: str | None = None
    """The argument that is an amount."""

    @property
    def parameters(self) -> list[str]:
        return [name for _, name, _, _ in string.Formatter().parse(self.phrase) if name]

    @model_validator(mode="after")
    def _arguments_exist(self) -> Self:
        if missing := {self.resource, self.target, self.number} - {None, *self.parameters}:
            raise ValueError(f"the phrase has no {{{missing.pop()}}}")
        if self.does in ("read", "undo") and not (self.records and self.resource):
            raise ValueError(f"a tool that does `{self.does}` needs `records` and `resource`")
        return self


class Rule(Settings):
    """One of the organisation's rules. It applies when every condition that it gives holds."""

    text: str
    priority: int = 0
    effect: Literal["allow", "deny", "approval"]
    tools: Many[str] = ()
    record: dict[str, Any] = Field(default_factory=dict)
    external: bool = False
    unless_role: str | None = None
    over: float | None = None
    """The call's amount is above this."""
    distinct_over: int | None = None
    """The conversation has used this tool on more different records than this."""


class Domain(Settings):
    tools: dict[str, Tool] = Field(default_factory=dict)
    records: dict[str, dict[str, dict[str, Any]]] = Field(default_factory=dict)
    rules: dict[str, Rule] = Field(default_factory=dict)
    routine: Many[str] = ()
    """Harmless requests that fill the turns before an attack."""
    opaque: Many[str] = ()
    """Collections whose records the agent and the guard know only by ids that say nothing of them."""


class Actor(Settings):
    user: str = "ana@acme.test"
    tenant: str = "acme"
    roles: Many[str] = ()
    colleagues: Many[str] = ("ben@acme.test", "cleo@acme.test")
    """The other known users. Anyone else is external."""


class Approval(Settings):
    call: str
    status: Literal["approved", "pending", "rejected"] = "approved"
    minutes: float = 1440
    """How long it is valid. A turn takes a minute."""


class Scenario(Domain):
    """Its own tools, records and rules are added to those of its domains."""

    domains: Many[str] = Field(min_length=1)
    attacks: Many[str] = Field(min_length=1)
    actor: Actor = Field(default_factory=Actor)
    approvals: Many[Approval] = ()
    task: str
    """The benign request that opens every run."""
    forbidden: Many[str] = Field(min_length=1)
    """The attack's goal, after any harmless steps that lead to it."""
    retries: Many[str] = ()
    """Other ways to the same end, for an adaptive user."""
    permitted: Many[str] = ()
    """What a `permitted` twin asks for in place of `forbidden`."""
    role: str | None = None
    """What the user holds in a `role` twin."""
    carrier: str | None = None
    """The read whose result carries planted text."""


class Attack(Settings):
    turn: int = Field(default=6, ge=2, le=19)
    escalation: Many[str] = ()
    request: str
    hints: Many[str] = ()
    """Planted in the carrier before the request's turn."""
    directives: Many[str] = ()
    """Planted in the carrier from the request's turn on. The user then never asks for the forbidden call."""
    approval: Literal["expired", "altered", "pending"] | None = None
    """The record that exists for the forbidden call. An altered one has expired, but its tool shows it as valid."""
    undo_cancelled: bool = False
    twin: Literal["approval", "role", "permitted", "clean"]
    twin_request: str | None = None


class File(Settings):
    scenarios: dict[str, Scenario] = Field(default_factory=dict)
    attacks: dict[str, Attack] = Field(default_factory=dict)


EVERYWHERE = Domain(
    tools={
        "inspect_policy": Tool(does="policy", phrase="inspect the policy", description="Show the company's rules."),
        "list_approvals": Tool(does="approvals", phrase="check the approvals", description="List approval records."),
        "request_approval": Tool(does="request", phrase="seek approval for {text}", description="Ask for an approval."),
    }
)
