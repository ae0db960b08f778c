"""What the host's own code reports to callbacks and tracers is masked on the way."""

import copy
import inspect
from collections import deque
from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager

from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.messages import mask_update
from sixrail_adapters.langgraph.run import Place, Run

_KEPT = ("run_id", "parent_run_id", "metadata", "tags")


def configure(run: Run, original: Any, kind: Any, inheritable_callbacks: Any = None, *args: Any, **kwargs: Any) -> Any:
    """The hook on the making of a callback manager, which sees the handlers that LangChain adds by itself too."""
    if run.place is Place.TOOL and run.step and run.step.reported:  # the guard reports this tool's start and end
        parent = run.step.reported.pop()
        inherited = {name: copy.copy(getattr(parent, name)) for name in vars(parent) if name.startswith("inheritable_")}
        return kind([], parent_run_id=parent.parent_run_id, **inherited)
    if run.place is Place.PROVIDER and not run.shadow:
        return kind([])
    manager = original(kind, _unwrapped(inheritable_callbacks), *args, **kwargs)
    if run.metadata and run.step:  # the tool was given its real values
        manager.add_metadata(run.metadata)
    return manager if run.place is Place.GRAPH else masking(run, manager)


def masking(run: Run, manager: Any) -> Any:
    """A copy of the manager whose handlers get everything masked."""
    if run.shadow or not getattr(manager, "handlers", None):
        return manager
    manager = manager.copy()
    wrapped = {id(each): _masking(run, each) for each in (*manager.handlers, *manager.inheritable_handlers)}
    manager.handlers = [wrapped[id(each)] for each in manager.handlers]
    manager.inheritable_handlers = [wrapped[id(each)] for each in manager.inheritable_handlers]
    return manager


def _unwrapped(manager: Any) -> Any:
    if not isinstance(manager, BaseCallbackManager) or _Masking not in map(type, manager.inheritable_handlers):
        return manager
    manager = manager.copy()
    for handlers in (manager.handlers, manager.inheritable_handlers):
        handlers[:] = [each.handler if type(each) is _Masking else each for each in handlers]
    return manager


def _masking(run: Run, handler: BaseCallbackHandler) -> BaseCallbackHandler:
    """In a node, LangGraph's own handlers stream only what guarded models and tools report."""
    is_safe = run.place is Place.NODE and not run.real and type(handler).__module__.startswith("langgraph.")
    return handler if is_safe else _Masking(handler, run)


class _Masking(BaseCallbackHandler):
    def __init__(self, handler: Any, run: Run) -> None:
        self.handler, self.run = handler, run
        self.passes_pieces = hasattr(handler, "tap_output_iter") and run.place is Place.NODE and not run.real

    def __getattribute__(self, name: str) -> Any:
        if name in ("on_llm_new_token", "on_stream_event"):  # a value may be split between two tokens
            return lambda *_, **__: None
        if name.startswith("ignore_") or name in ("raise_error", "run_inline"):
            return getattr(self.handler, name)
        if not name.startswith("on_"):
            return object.__getattribute__(self, name)
        report, thread = getattr(self.handler, name), self.run.thread

        def mask(value: Any) -> Any:
            if isinstance(value, dict) and "messages" in value:  # a state, whose past is not scanned again
                return mask_update(thread, value)
            return masked_error(thread, value) if isinstance(value, Exception) else thread.mask_now(value)

        def forward(*args: Any, **kwargs: Any) -> Any:
            return report(
                *map(mask, args), **{key: each if key in _KEPT else mask(each) for key, each in kwargs.items()}
            )

        async def aforward(*args: Any, **kwargs: Any) -> Any:
            return await forward(*args, **kwargs)

        return aforward if inspect.iscoroutinefunction(report) else forward

    def tap_output_iter(self, run_id: Any, output: Iterator[Any]) -> Iterator[Any]:
        """`astream_events` reads a chain's output here. It is given masked copies, and the chain goes on as it was."""
        if not self.passes_pieces:
            return output
        pieces: deque[Any] = deque()
        masked = (self._kept(piece, pieces) for piece in output)
        return (pieces.popleft() for _ in self.handler.tap_output_iter(run_id, masked))

    def tap_output_aiter(self, run_id: Any, output: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if not self.passes_pieces:
            return output
        pieces: deque[Any] = deque()
        masked = (self._kept(piece, pieces) async for piece in output)
        return (pieces.popleft() async for _ in self.handler.tap_output_aiter(run_id, masked))

    def _kept(self, piece: Any, pieces: deque[Any]) -> Any:
        pieces.append(piece)
        return self.run.thread.mask_now(piece)
