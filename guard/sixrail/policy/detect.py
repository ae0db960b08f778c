"""The `detect:` section of a policy."""

import re
from typing import Annotated, Literal

import re2
from pydantic import AfterValidator, Field

from sixrail.model.kinds import KINDS
from sixrail.model.settings import Settings


def _linear_pattern(pattern: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"not an RE2 pattern ({cause}); RE2 has no lookaround and no backreferences") from None
    if compiled.fullmatch(""):
        raise ValueError("the pattern matches empty text; use + rather than *")
    return pattern


def _kind_name(kind: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", kind) or len(kind) > 40:
        raise ValueError(f"a kind has up to 40 characters of lower-case snake_case, such as employee_id, not {kind!r}")
    return kind


def _region(region: str) -> str:
    import phonenumbers

    if region.upper() not in phonenumbers.SUPPORTED_REGIONS:
        raise ValueError(f"{region!r} is not a two-letter country code, such as US or GB")
    return region.upper()


Pattern = Annotated[str, AfterValidator(_linear_pattern)]
Kind = Annotated[str, AfterValidator(_kind_name)]
Region = Annotated[str, AfterValidator(_region)]


class PresidioSettings(Settings):
    """Presidio's recognisers, for national identifiers and for those that a team already has."""

    entities: tuple[str, ...] = Field(min_length=1, description="Presidio's names, such as UK_NHS or ES_NIF.")
    recognizers: tuple[str, ...] = Field(default=(), description="Your own recognisers, each as package.module:Name.")
    threshold: float = Field(default=0.4, ge=0, le=1, description="The lowest score that counts.")


class NerSettings(Settings):
    """A transformers token-classification model, for names and places."""

    model: str = Field(default="dslim/bert-base-NER", description="A hub name or a local folder.")
    labels: dict[str, Kind] = Field(
        default={"PER": "person", "LOC": "location"},
        min_length=1,
        description="The kind to report for each model label.",
    )
    threshold: float = Field(default=0.6, ge=0, le=1, description="The lowest score that counts.")


class DetectSettings(Settings):
    """What to look for beside the built-in kinds."""

    extra_kinds: tuple[Literal["person", "health"], ...] = Field(
        default=(), description="Built-in kinds that are off by default: names and health data, from their fields."
    )
    patterns: dict[Kind, Pattern] = Field(
        default={},
        description="Your own kinds, each with an RE2 pattern. A group named `value` narrows what is masked.",
    )
    phone_regions: tuple[Region, ...] = Field(
        default=("US",),
        description="Countries whose national numbers are recognised in any grouping and read as E.164.",
    )
    presidio: PresidioSettings | None = None
    ner: NerSettings | None = None

    @property
    def kinds(self) -> tuple[str, ...]:
        """Every kind that a scanner with these settings can report."""
        entities = [entity.lower() for entity in self.presidio.entities] if self.presidio else []
        labels = self.ner.labels.values() if self.ner else ()
        return tuple(dict.fromkeys([*KINDS, *self.extra_kinds, *self.patterns, *entities, *labels]))
