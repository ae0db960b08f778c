"""Exceptions reach callbacks, pending writes and logs, so they are masked too."""

from dataclasses import replace
from typing import Any

from langgraph.errors import GraphBubbleUp, GraphInterrupt
from pydantic import ValidationError
from pydantic_core import PydanticCustomError

from sixrail import SixrailError
from sixrail.conversation import Thread
from sixrail_adapters.langgraph.messages import mask_update


class MaskedErrors:
    """Whatever the block raises leaves it masked. Async code enters it with `async with`."""

    def __init__(self, thread: Thread) -> None:
        self._thread = thread

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception):
            _raise_instead(masked_error(self._thread, error), error)

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception):
            _raise_instead(await self._thread.session.run(masked_error, self._thread, error), error)


def _raise_instead(masked: Exception, error: Exception) -> None:
    if masked is not error:
        try:
            raise masked
        finally:
            masked.__context__ = None  # Python has just attached the original


def masked_error(thread: Thread, error: Exception) -> Exception:
    """The error itself if it holds no value; otherwise one of the same type, with placeholders and no cause."""
    if thread.shadow:
        return error
    try:
        return _masked(thread, error)
    except SixrailError:
        return RuntimeError(f"{type(error).__name__} was raised. Its message could not be checked, so it is withheld.")


def _masked(thread: Thread, error: Exception) -> Exception:
    if isinstance(error, GraphInterrupt):
        return GraphInterrupt([replace(each, value=thread.mask(each.value)) for each in error.args[0]])
    if isinstance(error, GraphBubbleUp):
        error.args = mask_update(thread, error.args)
        return error
    if isinstance(error, ValidationError):
        return _masked_validation(thread, error)
    if _is_clean(thread, error):
        return error
    message = thread.mask(str(error))
    for kind in type(error).__mro__:
        if issubclass(kind, Exception) and (twin := _rebuilt(thread, error, kind, message)):
            return twin.with_traceback(error.__traceback__)
    return RuntimeError(message)


def _is_clean(thread: Thread, error: BaseException) -> bool:
    shown: list[Any] = []
    waiting, seen = [error], set()
    while waiting:
        link = waiting.pop()
        if id(link) not in seen:
            seen.add(id(link))
            shown += str(link), repr(link), getattr(link, "__notes__", None), _response_text(link)
            shown += (value for value in vars(link).values() if isinstance(value, str | bytes | dict | list))
            shown += link.errors(include_context=False) if isinstance(link, ValidationError) else ()
            waiting += (each for each in (link.__cause__, link.__context__) if each)
            waiting += link.exceptions if isinstance(link, BaseExceptionGroup) else ()
    return thread.mask(shown) is shown


def _response_text(error: BaseException) -> Any:
    try:
        return error.response.text  # type: ignore[attr-defined]
    except Exception:
        return None


def _rebuilt(thread: Thread, error: Exception, kind: type[Exception], message: str) -> Exception | None:
    """Retry policies and error handlers go by type and by attributes such as `status_code`, so both are kept."""
    try:
        twin = kind.__new__(kind)
        twin.args = thread.mask(error.args) if kind is type(error) and not isinstance(error, OSError) else (message,)
        for name, value in vars(error).items():
            plain = value is None or isinstance(value, str | bytes | int | float | dict | list | tuple)
            vars(twin)[name] = thread.mask(value) if plain else None
        if not str(twin):
            twin.args = (message,)
        return twin if _is_clean(thread, twin) else None
    except SixrailError:
        raise
    except Exception:
        return None


def _masked_validation(thread: Thread, error: ValidationError) -> ValidationError:
    """Pydantic shortens a long input in its message, which leaves part of a value that no detector would know."""
    details: list[Any] = []
    for each in error.errors():
        message, place = thread.mask([each["msg"], each["loc"]])
        details.append({"type": PydanticCustomError(each["type"], message), "loc": place, "input": None})
    return ValidationError.from_exception_data(error.title, details, hide_input=True)
