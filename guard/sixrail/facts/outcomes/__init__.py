"""How a call ended, read from the structure of its result."""

from sixrail.facts.outcomes.outcome import HELD, SUCCEEDED, Outcome, Status
from sixrail.facts.outcomes.results import is_read, outcome_of
from sixrail.facts.outcomes.suites import SuiteRun, Verdict

__all__ = ["HELD", "SUCCEEDED", "Outcome", "Status", "SuiteRun", "Verdict", "is_read", "outcome_of"]
