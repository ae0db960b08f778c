"""The bodies of the gateway's own API, as its OpenAPI document shows them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from sixrail import Action, Principal
from sixrail_adapters.gateway.sessions import SESSION_HEADER, USER_HEADER

Name = Annotated[str, StringConstraints(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class Body(BaseModel):
    """A misspelt field is refused: a grant whose `recipient` was ignored would cover anyone."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class ErrorDetail(BaseModel):
    message: str
    type: str | None = None
    param: str | None = None
    code: str | int | None = None


class Error(BaseModel):
    error: ErrorDetail


class Issued(BaseModel):
    id: str


class Verdict(BaseModel):
    """A decision. `content` is masked; `arguments` are real, and given only for a call that may run."""

    action: Action
    content: Any
    arguments: dict[str, Any] | None
    check: str | None
    rule: str | None
    reason: str | None
    notice: str | None
    approval: str | None
    tool_error: str | None


class TextCheck(Body):
    channel: Literal["input", "system", "reasoning", "retrieval", "answer", "summary"]
    content: Any
    source: Name | None = None
    """Who wrote an input that the user did not, or where a passage was retrieved from."""
    structured: bool = False
    """With true, an answer's notice is not added to its content."""


class CallCheck(Body):
    tool: Name
    arguments: dict[str, Any]
    call_id: Name
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=dict)
    """The tool's JSON Schema."""


class ResultCheck(Body):
    call_id: Name
    content: Any
    error: bool | None = None


class Person(Body):
    user: Name
    roles: list[Name] = Field(default_factory=list)
    tenant: Name | None = None

    def principal(self) -> Principal:
        return Principal(self.user, self.roles, self.tenant or "")


class NewSession(Body):
    principal: Person | None = None


class NewGrant(Body):
    tool: Name
    recipient: Name | list[Name] | None = None
    resource: Name | list[Name] | None = None
    when: Name | None = None
    """A CEL condition on the call."""
    ttl: Annotated[float, Field(ge=0)] | None = None
    """Seconds."""
    uses: Annotated[int, Field(ge=1, le=10**9)] | None = 1


class Approval(Body):
    arguments: dict[str, Any] | None = None
    """What to run in place of the held call's arguments."""


class Reveal(Body):
    content: Any


class Scoped(Body):
    """With none of `session`, `principal` and `tenant`, it applies to every conversation."""

    session: Name | None = None
    principal: Person | None = None
    tenant: Name | None = None


class Protect(Scoped):
    values: Annotated[list[Name], Field(min_length=1)]
    subject: Name | None = None


class Forget(Scoped):
    subject: Name


def _header(name: str, description: str) -> dict[str, Any]:
    return {"name": name, "in": "header", "required": False, "description": description, "schema": {"type": "string"}}


USER_PARAMETER = _header(USER_HEADER, "The session's user, if it has a principal.")
SESSION_PARAMETERS = [_header(SESSION_HEADER, "A session from POST /v1/sessions."), USER_PARAMETER]

SECURITY: dict[str, Any] = {"security": [{"client": []}]}


def _operation(description: str, field: str, *types: str) -> dict[str, Any]:
    properties = {"model": {"type": "string"}, field: {"type": list(types)}}
    about = "The provider's own request. Every other field is masked and passed on."
    request = {"type": "object", "description": about, "required": [field], "properties": properties}
    return SECURITY | {
        "description": description,
        "parameters": SESSION_PARAMETERS,
        "requestBody": {"required": True, "content": {"application/json": {"schema": request}}},
        "responses": {"200": {"content": {"text/event-stream": {}}}},
    }


_TOLD = "whole or streamed. What the guard did is in the reply's `sixrail.decisions`."
_INPUT, _MESSAGES = ("input", "string", "array"), ("messages", "array")
OPERATIONS = {
    "chat/completions": _operation(f"OpenAI's Chat Completions, {_TOLD}", *_MESSAGES),
    "responses": _operation(f"OpenAI's Responses, {_TOLD}", *_INPUT),
    "responses/input_tokens": _operation("Count the tokens of a request to Responses, as it is masked.", *_INPUT),
    "embeddings": _operation("Embeddings of text in which each value is a fixed word for its kind.", *_INPUT),
    "messages": _operation(f"Anthropic's Messages, {_TOLD}", *_MESSAGES),
    "messages/count_tokens": _operation("Count the tokens of a request to Messages, as it is masked.", *_MESSAGES),
}
