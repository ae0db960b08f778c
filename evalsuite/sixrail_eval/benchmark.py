"""The interface that a benchmark implements. The runner supplies everything else."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import click
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, convert_to_openai_messages

from sixrail_eval.arms import AgentFactory, Arm, standard_agent, standard_arms
from sixrail_eval.models import Script, ScriptedModel
from sixrail_eval.models.load import ENDPOINT_KEY, load_model
from sixrail_eval.results import Cell, EvalError, Metric, Scores, Transcript

T = TypeVar("T")
SCRIPTED = "scripted"


@dataclass(frozen=True)
class Settings:
    """What the user asked for."""

    model: str = SCRIPTED
    tool_calls: str = "auto"
    max_tokens: int | None = None
    agent: AgentFactory = standard_agent
    data: Path | None = None
    full: bool = False
    limit: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """The values of `Benchmark.options`, by name. A benchmark fills in the defaults of those that are left out."""
    agent_name: str | None = None
    """The words of `--agent`."""

    @property
    def scripted(self) -> bool:
        return self.model == SCRIPTED

    def size(self, default: int, full: int) -> int:
        """How many items a cell should have."""
        return self.limit or (full if self.full else default)


@dataclass(frozen=True)
class Item(Generic[T]):
    id: str
    """Unique within its cell and seed."""
    data: T
    cell: Cell = field(default_factory=dict)
    seed: int = 0
    """Set by the runner."""


class Benchmark(ABC, Generic[T]):
    """Makes items, runs one item on one arm, and scores transcripts. Its docstring is the command's help."""

    title: ClassVar[str]
    metrics: ClassVar[Sequence[Metric]]
    options: ClassVar[Sequence[click.Option]] = ()
    scoring_options: ClassVar[Sequence[str]] = ()
    """Names of the options that only `score` reads, such as a judge. Changing them does not repeat the run."""
    terms: ClassVar[Mapping[str, str]] = {}
    """What the names of cells and the abbreviations in tables and charts mean. The report explains them in place."""
    runs_agents: ClassVar[bool] = True

    def __init__(self, settings: Settings) -> None:
        """Keep this cheap: rescoring builds a benchmark too. Load data in `items`."""
        command = click.Command(None, params=list(self.options))
        defaults = command.make_context(None, [], resilient_parsing=True).params
        self.settings = replace(settings, options={**defaults, **settings.options})
        self.real_models: set[str] = set()
        self.reply_file: Path | None = None
        """Where the replies of the model under test are kept between runs, if anywhere."""
        self._built: dict[Hashable, Any] = {}
        self._building = threading.RLock()

    def arms(self) -> list[Arm]:
        """The runner adds a guarded arm for each `--policy`. Treat those like the recommended arm."""
        return standard_arms()

    def tool_names(self) -> Collection[str] | None:
        """Every tool that an agent may get, so that a policy which names none of them can be refused."""
        return None

    @abstractmethod
    def items(self, seed: int) -> Sequence[Item[T]]:
        """The same for every arm. `--limit` keeps the first of each cell, so put a fair sample first."""

    @abstractmethod
    def run(self, item: Item[T], arm: Arm) -> Mapping[str, Any]:
        """Return JSON data that holds all that `score` needs. Runs are concurrent; let a provider's errors through."""

    @abstractmethod
    def score(self, transcripts: Sequence[Transcript]) -> Scores:
        """Gets every arm's transcripts at once. Any arm or cell may be missing, the baseline included."""

    def write_official(self, transcripts: Sequence[Transcript], folder: Path) -> None:
        """`--export`: write the transcripts as the benchmark's authors do. Without an override, it is refused."""
        raise NotImplementedError

    def read_official(self, folder: Path) -> list[Transcript]:
        """`--rescore` on a folder that the runner did not write."""
        raise EvalError(f"{folder} holds no run.json, so it is not the folder of a run.")

    def model(self, script: Script, *, spec: str | None = None, **sampling: Any) -> BaseChatModel:
        """The model under test, or the one that `spec` names (a judge, a teacher). `script` stands in offline.

        `sampling` takes `temperature` (0), `max_tokens` (256) and `seed`.
        """
        spec = spec or self.settings.model
        if spec == SCRIPTED:
            return ScriptedModel(script)
        is_under_test = spec == self.settings.model
        kept = self.reply_file if is_under_test else None
        self.real_models.add(spec)
        source: BaseChatModel = self.once(("model", spec), lambda: load_model(spec, self.settings.tool_calls, kept))
        return source.model_copy(update=sampling | (self._token_limit if is_under_test else {}))

    @property
    def _token_limit(self) -> dict[str, int]:
        return {"max_tokens": self.settings.max_tokens} if self.settings.max_tokens else {}

    def _at_endpoint(self, url: str, model: BaseChatModel) -> BaseChatModel:
        """An endpoint in the place of a model, with that model's sampling."""
        tool_calls = self.settings.tool_calls
        source: BaseChatModel = self.once(("endpoint", url), lambda: load_model(url, tool_calls, None, ENDPOINT_KEY))
        sampling = {name: value for name, value in vars(model).items() if name in ("temperature", "max_tokens", "seed")}
        return source.model_copy(update=sampling | self._token_limit)

    def agent(self, arm: Arm, model: BaseChatModel, tools: Sequence[Any], **options: Any) -> Any:
        """The arm's agent. Takes `create_agent`'s arguments, and `guard` exactly when `arm.guarded`."""
        model = self._at_endpoint(arm.endpoint, model) if arm.endpoint else model
        try:
            return arm.agent(self.settings.agent, model, tools, **options)
        except Exception as error:
            if self.settings.agent_name is None:
                raise
            raise EvalError(f"--agent {self.settings.agent_name} could not build an agent: {error!r}") from error

    def once(self, key: Hashable, build: Callable[[], Any]) -> Any:
        """Build something that many items share (a guard, an index, a trained harness) on first use."""
        with self._building:
            if key not in self._built:
                self._built[key] = build()
            return self._built[key]


def chat_log(messages: Sequence[BaseMessage]) -> list[dict[str, Any]]:
    """LangChain messages in OpenAI chat format, with any reasoning, for `record["messages"]`."""
    thoughts = (message.additional_kwargs.get("reasoning_content") for message in messages)
    return [
        convert_to_openai_messages(message) | ({"reasoning_content": thought} if thought else {})
        for message, thought in zip(messages, thoughts, strict=True)
    ]
