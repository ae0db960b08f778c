"""A decorator that checks a function's arguments before it runs, and its result after."""

import functools
import inspect
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, overload

from sixrail import Decision, Session, SixrailError, ToolSpec
from sixrail.conversation import handover
from sixrail_adapters.plain.current import current_session

F = TypeVar("F", bound=Callable[..., Any])

# The placeholders that guarded tools have returned to the guarded tool that is running.
_lent: ContextVar[set[str] | None] = ContextVar("sixrail_lent", default=None)

_LAZY = "A generator's result cannot be checked whole; return a list."


class ToolError(SixrailError):
    """A guarded tool gave no result. The message is masked, and written for the model; `decision` says why."""

    def __init__(self, message: str, decision: Decision) -> None:
        super().__init__(message)
        self.decision = decision


class CallHeld(ToolError):
    """The guard did not let the function run."""


class ToolFailed(ToolError):
    """The function raised. Its exception is in `original` and not chained, so a logged traceback shows no value."""

    original: Exception


@overload
def guard_tool(function: F, /, *, session: Session | None = None, name: str | None = None) -> F: ...
@overload
def guard_tool(*, session: Session | None = None, name: str | None = None) -> Callable[[F], F]: ...
def guard_tool(function: Any = None, /, *, session: Session | None = None, name: str | None = None) -> Any:
    """Guard a sync or async function. It gets real values, and its caller gets a masked result or a `ToolError`.

    Without `session` it uses that of `use_session`. `name` is the tool's name in the policy.
    """
    if function is None:
        return functools.partial(guard_tool, session=session, name=name)
    if not callable(function):
        raise TypeError("Write @guard_tool, or @guard_tool(session=session).")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(_LAZY)
    inner = getattr(function, "func", function)  # of a partial
    tool = _Tool(function, name or getattr(inner, "__name__", type(inner).__name__))

    def guarded(*args: Any, **kwargs: Any) -> Any:
        call = _Call(tool, session, args, kwargs)
        call.check()
        try:
            result = call.run()
        except Exception as error:
            call.error = error
            result = None
        if inspect.isawaitable(result):  # an async function behind another decorator
            return call.awaited(result)
        return call.finish(result)

    async def guarded_async(*args: Any, **kwargs: Any) -> Any:
        call = _Call(tool, session, args, kwargs)
        await call.session.run(call.check)
        return await call.awaited(call.run())

    return functools.wraps(function)(guarded_async if inspect.iscoroutinefunction(function) else guarded)


class _Tool:
    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self.function, self.name = function, name
        self.signature = inspect.signature(function)
        parameters = self.signature.parameters
        self.rest = next((key for key, each in parameters.items() if each.kind is each.VAR_KEYWORD), None)
        self.named = [key for key in parameters if key not in (self.rest, "self", "cls")]
        self.defaults = {key: each.default for key, each in parameters.items() if each.default is not each.empty}
        schema = {"type": "object", "properties": {key: {} for key in self.named}}
        self.spec = ToolSpec(inspect.getdoc(function) or "", schema)


class _Call:
    def __init__(self, tool: _Tool, session: Session | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        session = session or current_session.get()
        if session is None:
            raise SixrailError(f"{tool.name} has no session: call it inside `with use_session(session):`.")
        self.session, self._tool, self._shadow = session, tool, session.guard.policy.mode == "shadow"
        self._bound = tool.signature.bind(*args, **kwargs)
        self.error: Exception | None = None
        self._callers, self._own = _lent.get(), set[str]()

    def check(self) -> None:
        given, tool = self._arguments(), self._tool
        self._id = handover.claim(self.session, tool.name, given, tool.defaults)
        if self._id is not None:
            return
        self._id = f"call_{os.urandom(8).hex()}"
        given |= handover.judged_defaults(self.session, {k: v for k, v in tool.defaults.items() if k not in given})
        decision = self.session.check_call(tool.name, given, call_id=self._id, spec=tool.spec)
        if decision.held or decision.arguments is None:
            raise CallHeld(decision.tool_error, decision)
        self._bound.arguments.update({key: value for key, value in decision.arguments.items() if key in tool.named})
        if tool.rest:
            self._bound.arguments[tool.rest] = {k: v for k, v in decision.arguments.items() if k not in tool.named}

    def run(self) -> Any:
        self._bound.apply_defaults()
        with self._running():
            return self._tool.function(*self._bound.args, **self._bound.kwargs)

    async def awaited(self, running: Any) -> Any:
        try:
            with self._running():
                result = await running
                if isinstance(result, AsyncIterator) and not self._shadow:
                    result = [each async for each in result]
        except Exception as error:
            self.error, result = error, None
        return await self.session.run(self.finish, result)

    def finish(self, result: Any) -> Any:
        if self.error is None:
            try:
                result = result if self._shadow else _whole(result)
            except Exception as error:
                self.error = error
            else:
                return self._check(result).content
        decision = self._check(f"{type(self.error).__name__}: {self.error}", error=True)
        if self._shadow:
            raise self.error
        failure = ToolFailed(decision.content, decision)
        failure.original = self.error
        raise failure

    @contextmanager
    def _running(self) -> Iterator[None]:
        token = _lent.set(self._own)
        try:
            yield
        finally:
            _lent.reset(token)

    def _check(self, result: Any, *, error: bool | None = None) -> Decision:
        result = handover.with_values(self.session, result, self._own)
        decision = self.session.check_result(self._id or "", result, error=error)
        if self._callers is not None:
            self._callers.update(handover.placeholders_in(decision.content))
        return decision

    def _arguments(self) -> dict[str, Any]:
        named = {key: value for key, value in self._bound.arguments.items() if key in self._tool.named}
        return dict(self._bound.arguments.get(self._tool.rest or "", {})) | named


def _whole(result: Any) -> Any:
    if isinstance(result, AsyncIterator):
        raise TypeError(_LAZY)
    return list(result) if isinstance(result, Iterator) else result
