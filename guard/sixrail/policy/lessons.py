"""The policy's `lessons` section."""

from typing import Any, Literal

from pydantic import Field, model_validator

from sixrail.model.settings import Settings


class LessonsSettings(Settings):
    """Learning from failures and from reviewers. `lessons: true` turns it on with these defaults."""

    enabled: bool = False
    """On by default once the section has any other key. What the host pins or teaches applies either way."""
    scope: Literal["principal", "session"] = "principal"
    """Who shares what is learned. A session with no principal keeps it to itself."""
    failures: int = Field(default=3, ge=2, le=10)
    """How many like failures in a row teach a lesson."""
    trial_after: float = Field(default=600, gt=0)
    """Seconds until one trial call is let through. The wait doubles each time that the trial fails."""
    ttl: float = Field(default=7 * 86_400, gt=0)
    """Seconds for which a learned lesson lasts after its latest evidence."""

    @model_validator(mode="before")
    @classmethod
    def _switch(cls, given: Any) -> Any:
        if isinstance(given, bool):
            return {"enabled": given}
        return {"enabled": True} | given if isinstance(given, dict) and given else given

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> Any:
        return {"anyOf": [{"type": "boolean"}, handler(schema)]}
