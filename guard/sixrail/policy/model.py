"""The policy: one section for each check, and what it says about each tool."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any, Literal

from pydantic import Field, ImportString

from sixrail.model.events import Effect, ToolSpec
from sixrail.model.settings import Many, Settings, matches
from sixrail.policy.authority import ApprovalSettings, Budget, Flow, Rule
from sixrail.policy.detect import DetectSettings
from sixrail.policy.fitted import JudgeSettings, WeightSettings
from sixrail.policy.honesty import FailureSigns, HonestySettings
from sixrail.policy.lessons import LessonsSettings
from sixrail.policy.provenance import Organisation, ProvenanceSettings
from sixrail.policy.secrets import SecretSettings
from sixrail.policy.subjects import SubjectSettings


class ToolRule(Settings):
    """What the policy says about a tool. Whatever it leaves out is inferred."""

    effect: Effect | None = None
    """What the tool does to the world."""
    web: bool | None = None
    """Whether it reaches the open web."""
    recipient: Many[str] = ()
    """Arguments that name recipients, beside those that are recognised anyway (to, cc, bcc, ...)."""
    resource: Many[str] = ()
    """Arguments that name what it acts on."""
    requires: Literal["grant", "approval", "nothing"] = "nothing"
    """What the host must have given before it runs."""
    audience: Literal["user", "model"] = "model"
    """With `user`, the user may read the personal data in its results."""
    receives: Many[str] = ()
    """Kinds of value that it gets in the clear wherever they came from, such as `credential`."""
    restore: bool | None = None
    """With false it is called with placeholders; with true it gets real values even if it is a sub-agent."""
    trusted: bool = False
    """Nobody but the host can write to its results, so instructions in them are not planted."""
    failure: FailureSigns | None = None
    """How it reports failure."""

    def keeps_placeholders(self, spec: ToolSpec | None) -> bool:
        return not self.restore if self.restore is not None else bool(spec and spec.keeps_placeholders)


class McpSettings(Settings):
    """For `sixrail mcp`."""

    all_writing_tools: bool = False
    """Every tool with which the client can write a file is behind the proxy, so files' contents are masked too."""


class Policy(Settings):
    """A sixrail policy."""

    version: Literal[1] = 1
    """The version of this file format."""
    extends: str | None = None
    """A built-in policy's name, or a path relative to this file."""
    mode: Literal["enforce", "shadow"] = "enforce"
    """`shadow` records decisions and changes nothing."""
    tools: dict[str, ToolRule] = Field(default_factory=dict)
    """By name or wildcard. Every entry that matches applies; a more specific one wins a conflict."""
    provider_tools: Many[str] = ()
    """Tools that the model's provider may execute, out of the guard's sight."""
    organisation: Organisation = Field(default_factory=Organisation)
    detect: DetectSettings = Field(default_factory=DetectSettings)
    secrets: SecretSettings = Field(default_factory=SecretSettings)
    subjects: SubjectSettings = Field(default_factory=SubjectSettings)
    approvals: ApprovalSettings = Field(default_factory=ApprovalSettings)
    rules: dict[str, Rule] = Field(default_factory=dict)
    budgets: dict[str, Budget] = Field(default_factory=dict)
    flows: dict[str, Flow] = Field(default_factory=dict)
    provenance: ProvenanceSettings = Field(default_factory=ProvenanceSettings)
    honesty: HonestySettings = Field(default_factory=HonestySettings)
    lessons: LessonsSettings = Field(default_factory=LessonsSettings)
    checks: Many[ImportString[Callable[..., Any]]] = ()
    """Your own checks, each as `module:function`. The module is imported when the policy loads."""
    weights: WeightSettings = Field(default_factory=WeightSettings)
    mcp: McpSettings = Field(default_factory=McpSettings)
    judge: JudgeSettings | None = None

    @cached_property
    def digest(self) -> str:
        """Identifies what the policy says, however its files were laid out."""
        return hashlib.sha256(self.model_dump_json(exclude={"extends"}).encode()).hexdigest()[:16]

    @cached_property
    def tool_rule(self) -> Callable[..., ToolRule]:
        """The merged entries for a tool and any dispatcher that runs it. What either requires is required."""
        general_first = sorted(self.tools, key=lambda name: ("*" not in name and "?" not in name, len(name)))

        @lru_cache(maxsize=1024)
        def merged(tool: str | None, via: str | None = None) -> ToolRule:
            tools = [each for each in (tool, via) if each is not None]
            entries = [self.tools[name] for name in general_first if any(matches(each, [name]) for each in tools)]
            settings = {key: getattr(entry, key) for entry in entries for key in entry.model_fields_set}
            if via:
                required = {merged(each).requires for each in tools}
                settings["requires"] = next(each for each in ("grant", "approval", "nothing") if each in required)
            return ToolRule(**settings)

        return merged

    def likely_misspellings(self, tools: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each name that is limited here and matches no tool, with the unlimited tool that it nearly spells."""
        limited = [name for name, rule in self.tools.items() if rule.requires != "nothing"]
        limited += [name for each in (*self.rules.values(), *self.budgets.values()) for name in each.tool]
        free = {tool.lower(): tool for tool in tools if not matches(tool, limited)}
        for name in dict.fromkeys(limited):
            if not any(matches(tool, [name]) for tool in tools):
                yield from ((name, free[near]) for near in get_close_matches(name.lower(), free, n=1, cutoff=0.9))

    @property
    def needs_state(self) -> bool:
        """Whether it relies on grants, budgets or flows, which a conversation's own messages cannot carry."""
        by_rule = any(rule.action == "require_grant" for rule in self.rules.values())
        return (
            bool(self.budgets or self.flows) or by_rule or any(rule.requires == "grant" for rule in self.tools.values())
        )
