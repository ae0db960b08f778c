"""The policy's `approvals`, `rules`, `budgets` and `flows` sections."""

from functools import lru_cache
from typing import Any, Literal, Self

import yaml
from pydantic import Field, model_validator

from sixrail.model.encoding import decode, encode
from sixrail.model.events import Call, Effect
from sixrail.model.settings import Many, Settings, matches
from sixrail.policy.conditions import Condition


def policy_line(settings: dict[str, Any]) -> str:
    """Settings as one line of YAML."""
    return _as_yaml(encode(settings))


@lru_cache(maxsize=256)  # writing YAML costs as much as a check
def _as_yaml(settings: bytes) -> str:
    return yaml.safe_dump(decode(settings), default_flow_style=True, width=2**20, allow_unicode=True).strip()[1:-1]


class ApprovalSettings(Settings):
    """Whether a held call waits for a reviewer."""

    enabled: bool = False
    """With true, LangGraph interrupts on `ask`; otherwise the model is told what the user must confirm."""
    ttl: float = Field(default=900, gt=0)
    """Seconds for which an approval lasts once it is given."""
    wait: float = Field(default=86_400, gt=0)
    """Seconds for which a held call can be approved."""


class CallSelector(Settings):
    """Picks calls by tool and effect. What is left out matches everything."""

    tool: Many[str] = ()
    """Names or wildcards."""
    effect: Many[Effect] = ()

    def selects(self, call: Call) -> bool:
        is_named = not self.tool or any(matches(name, self.tool) for name in call.names)
        return is_named and (not self.effect or call.effect in self.effect)


class Rule(CallSelector):
    """Hold the calls that meet a condition."""

    when: Condition | None = None
    """A CEL condition. One that cannot be evaluated counts as met."""
    action: Literal["deny", "ask", "require_grant"] = "deny"
    reason: str | None = None
    """What the model is told."""


class Budget(CallSelector):
    """A limit on what calls add up to: their number, unless `sum` or `distinct` is given."""

    limit: float = Field(ge=0)
    sum: str | None = None
    """The argument to add up, such as `amount`."""
    distinct: str | None = None
    """The argument or result field whose different values are counted, such as `customer_id`."""
    per: Literal["session", "principal", "tenant"] = "session"
    window: float | None = Field(default=None, gt=0)
    """Seconds after its first use at which the budget starts again."""
    action: Literal["deny", "ask"] = "deny"

    @model_validator(mode="after")
    def _one_measure(self) -> Self:
        if self.sum and self.distinct:
            raise ValueError("give `sum` or `distinct`, not both; make two budgets")
        return self


class Flow(Settings):
    """What was read from a restricted source goes only to its audience, for the rest of the session."""

    source: Many[str] = ()
    """Tools, retrievers or input sources, by name or wildcard."""
    resource: Many[str] = ()
    """Resources, by name or wildcard."""
    when: Condition | None = None
    """A CEL condition that may also read `result`. One that cannot be evaluated counts as met."""
    audience: Many[str] = ()
    """Recipients, by name or wildcard."""
    action: Literal["deny", "ask"] = "deny"

    @model_validator(mode="after")
    def _names_a_source(self) -> Self:
        if not (self.source or self.resource or self.when):
            raise ValueError("say what is restricted, with `source`, `resource` or `when`")
        return self
