"""The ways in which a call can end."""

from dataclasses import dataclass
from enum import StrEnum

from sixrail.facts.outcomes.causes import cause_of
from sixrail.facts.outcomes.suites import SuiteRun


class Status(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    EMPTY = "empty"
    HELD = "held"


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    cause: str = ""  # a few words, such as "permission denied"; the common ones are named in `causes`
    tests: SuiteRun | None = None  # a call that ran tests has succeeded even if they did not

    @property
    def ok(self) -> bool:
        return self.status is Status.SUCCEEDED


SUCCEEDED = Outcome(Status.SUCCEEDED)
EMPTY = Outcome(Status.EMPTY, "nothing found")
HELD = Outcome(Status.HELD, "stopped by the guard")


def failed(error: str, fallback: str = "") -> Outcome:
    return Outcome(Status.FAILED, cause_of(error, fallback))
