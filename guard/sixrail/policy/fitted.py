"""The policy's `weights` and `judge` sections."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from sixrail.model.settings import Settings
from sixrail.model.weights import Weights


def _from_file(value: Any) -> Any:
    if not isinstance(value, str | Path):
        return value
    try:
        return Weights.model_validate_json(Path(value).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ValueError(f"{value} cannot be read ({error.strerror})") from None
    except ValueError:
        raise ValueError(f"{value} is not a file of weights that this version of `sixrail fit` writes") from None


WeightsFile = Annotated[Weights, BeforeValidator(_from_file), WithJsonSchema({"type": "string"})]


@cache
def _shipped(model: str) -> Weights:
    return Weights.model_validate_json((files("sixrail_policies") / "weights" / f"{model}.json").read_bytes())


class WeightSettings(Settings):
    """Your own weights from `sixrail fit`, in place of those that ship. Paths are relative to the policy's file."""

    provenance: WeightsFile | None = None
    honesty: WeightsFile | None = None

    @model_validator(mode="after")
    def _in_their_places(self) -> Self:
        for name, weights in self:
            if weights and weights.model != name:
                raise ValueError(f"the weights under `{name}` were fitted for `{weights.model}`")
        return self

    def of(self, model: str) -> Weights:
        return getattr(self, model) or _shipped(model)


class JudgeSettings(Settings):
    """A chat model that gives a second opinion, behind an OpenAI-compatible API. It sees only masked text."""

    model: str
    """The model's name."""
    base_url: str = Field(pattern="^https?://")
    """Such as `https://api.openai.com/v1`."""
    api_key_env: str = "SIXRAIL_JUDGE_KEY"
    """The environment variable that holds the API key, if one is needed."""
    timeout: float = Field(default=10, gt=0)
    """In seconds. A judge that fails or is late changes nothing."""
