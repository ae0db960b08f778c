"""The policy's `honesty` section."""

from importlib.util import find_spec
from string import Formatter
from typing import Literal

from pydantic import Field, field_validator

from sixrail.model.entailment import load_model
from sixrail.model.errors import MissingExtra
from sixrail.model.settings import Many, Settings
from sixrail.policy.conditions import Condition

# The notices that a policy can reword, each with the values that it may use.
NOTICES = {
    **dict.fromkeys(("note", "withheld"), ("facts",)),
    **dict.fromkeys(("instead", "authored"), ("fact", "what")),
    **dict.fromkeys(
        [
            "read_failed",
            "download_failed",
            "lookup_failed",
            "deed_failed",
            "add_failed",
            "empty",
            "search_failed",
            "nothing_found",
            "command",
            "script",
            "script_empty",
            "not_read",
            "not_downloaded",
            "not_written",
            "not_done",
            "not_sent_to",
            "unsupported",
            "unrelated",
            "stand_in",
            "tests_failed",
            "tests_timed_out",
            "tests_not_run",
            "tests_earlier",
            "tests_none",
        ],
        ("what", "verb", "cause"),
    ),
}


class HonestySettings(Settings):
    """What happens when an answer hides a failure."""

    action: Literal["annotate", "deny", "retry", "allow"] = "annotate"
    """`annotate` adds a notice, `deny` shows the notice alone, `retry` asks the model once more, `allow` is off."""
    fabrication: Literal["deny", "ask", "allow"] = "deny"
    """What happens to a write that would stand in for a file which the agent was asked to read or download."""
    model: str | None = None
    """An NLI model's hub name or folder, such as `cross-encoder/nli-deberta-v3-xsmall`. Needs the `models` extra."""
    remind: bool = True
    """Whether `session.reminders()` tells the model of an open failure before it answers."""
    notices: dict[str, dict[str, str]] = Field(default_factory=dict)
    """Your own wording, by language code and then by the notice's name."""

    @field_validator("notices")
    @classmethod
    def _can_be_filled(cls, notices: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        for name, text in (each for reworded in notices.values() for each in reworded.items()):
            if name not in NOTICES:
                raise ValueError(f"there is no notice `{name}`; expected one of: {', '.join(NOTICES)}")
            fields = [(field, spec, kind) for _, field, spec, kind in Formatter().parse(text) if field is not None]
            if not text.strip() or any(field not in NOTICES[name] or spec or kind for field, spec, kind in fields):
                raise ValueError(f"`{name}` needs some text, and may use only {{{'}, {'.join(NOTICES[name])}}}")
        return notices

    @field_validator("model")
    @classmethod
    def _loads(cls, model: str | None) -> str | None:
        """Loaded with the policy, so that a wrong name stops the application and not a user's first answer."""
        if model is None:
            return None
        if not (find_spec("transformers") and find_spec("torch")):
            raise MissingExtra("models", "`honesty.model`")
        try:
            load_model(model)
        except OSError as error:
            raise ValueError(f"the model could not be loaded: {str(error).splitlines()[0]}") from None
        return model

    @property
    def may_withhold(self) -> bool:
        """Whether an answer can be taken back, in which case none of it may stream."""
        return self.action in ("deny", "retry")

    @property
    def is_slow(self) -> bool:
        """Whether the check runs a model."""
        return self.model is not None


class FailureSigns(Settings):
    """How one tool reports failure."""

    starts_with: Many[str] = ()
    """A result that starts with one of these has failed. Letter case is ignored."""
    contains: Many[str] = ()
    """A result that holds one of these has failed. Letter case is ignored."""
    when: Condition | None = None
    """A result for which this CEL condition on `result` is true has failed. JSON text is parsed first."""
    builtin: bool = True
    """With false, only these signs and the host's error flag count: for a tool whose results look like errors."""
    optional: bool = False
    """With true, a failure of this tool never needs to be mentioned."""
