"""Middleware may carry out a call itself, so a call that would be held is never offered to it.

Any other is judged at the tool, as middleware has left it; or afterwards, if it never got there.
"""

import asyncio
import threading
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.prebuilt import ToolNode

from sixrail import SixrailError, ToolSpec
from sixrail.conversation import CallState, would_stop
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.calls import Call
from sixrail_adapters.langgraph.messages import mask_update
from sixrail_adapters.langgraph.run import Run, current, settings_of


def screen_wrappers(node: ToolNode, reviewed: Collection[str]) -> None:
    """A reviewer's edit may turn a held call into a permitted one, so the tools that are `reviewed` pass."""

    def screen(kind: type[_Screen]) -> Callable[[Any], Any]:
        return lambda wrapper: wrapper if isinstance(wrapper, _Screen) else kind(wrapper, reviewed)

    private.wrap_call_wrappers(node, screen(_Screen), screen(_AsyncScreen))


@dataclass
class _Screen:
    """Outside a guarded run, the node goes on working as it did."""

    wrapper: Any
    reviewed: Collection[str]

    def __call__(self, request: Any, handler: Any) -> Any:
        if (run := current.get()) is None or run.shadow:
            return self.wrapper(request, handler)
        offer = Offer(run, request, self.reviewed)
        with offer.lock(threading.Lock), offer:
            return offer.screen() or offer.settle(self.wrapper(offer.request, handler))


class _AsyncScreen(_Screen):
    async def __call__(self, request: Any, handler: Any) -> Any:
        if (run := current.get()) is None or run.shadow:
            return await self.wrapper(request, handler)
        offer, off_loop = Offer(run, request, self.reviewed), run.session.run
        async with await off_loop(offer.lock, asyncio.Lock):
            with offer:
                held = await off_loop(offer.screen)
                return held or await off_loop(offer.settle, await self.wrapper(offer.request, handler))


class Offer:
    """One call, while the host's `wrap_tool_call` has it."""

    def __init__(self, run: Run, request: Any, reviewed: Collection[str]) -> None:
        self._run, self.request, self._reviewed = run, request, reviewed
        self._call = Call(run, request.tool_call, request.tool, settings_of())
        self._offered = self._call.tool, self._call.arguments
        self._is_taken = False

    def __enter__(self) -> None:
        self._run.offers[self._call.place] = self

    def __exit__(self, *_: object) -> None:
        self._run.offers.pop(self._call.place, None)

    def lock(self, new_lock: Callable[[], Any]) -> Any:
        """What to hold meanwhile: a lock, if the calls of this reply cannot all have what they would spend."""
        state, run = self.request.state, self._run
        messages = state.get("messages", ()) if isinstance(state, dict) else getattr(state, "messages", state)
        reply = next((each for each in reversed(messages) if isinstance(each, AIMessage)), None)
        if reply is None or len(reply.tool_calls) < 2:
            return nullcontext()
        if reply.id not in run.locks:  # the first to answer does so before any of the calls has spent
            calls = [Call(run, each, run.tools.get(each["name"]), settings_of()) for each in reply.tool_calls]
            compete = not all(map(_stopped, _stopped(*calls)))  # one of them would run if it were alone
            run.locks.setdefault(reply.id, new_lock() if compete else nullcontext())
        return run.locks[reply.id]

    def screen(self) -> Any:
        """What stands in for the result of a call that may not run. Raises `GraphInterrupt` to wait for a reviewer."""
        call = self._call
        if call.tool in self._reviewed or not _stopped(call):
            return None
        if call.started().is_over:
            return call.result()
        if call.edited:
            self._offered = call.tool, self._run.thread.mask(call.arguments)
            made = {**self.request.tool_call, "name": call.tool, "args": self._offered[1]}
            self.request = self.request.override(tool_call=made, tool=call.runner)
        return None

    def take(self, arrived: Call) -> Call | None:
        """The call has reached a tool. Gives the permission that it has already, once, unless it was changed."""
        call, unused, self._is_taken = self._call, not self._is_taken, True
        if not (unused and call.state is CallState.RUNNING and (arrived.tool, arrived.arguments) == self._offered):
            return None
        call.runner = arrived.runner  # middleware may have supplied it
        return call

    def settle(self, output: Any) -> Any:
        """Mask what middleware returned. If it ran the call itself, that is the call's result, and it spends now."""
        call, refused = self._call, isinstance(output, ToolMessage) and output.status == "error"
        if self._is_taken or (refused and call.state is CallState.NEW):
            try:
                return mask_update(self._run.thread, output)
            except SixrailError as error:
                return ToolMessage(f"[The result is withheld. {error}]", tool_call_id=call.id, status="error")
        if call.state is CallState.NEW:
            call.started()
        if not call.is_over:
            call.finish(output)
        return call.result()


def _stopped(*calls: Call) -> list[Call]:
    """Those that would not run, if they were made in this order."""
    stops = would_stop(calls[0].session, [(call, call.spec(call.tool) or ToolSpec()) for call in calls])
    return [call for call, stop in zip(calls, stops, strict=True) if stop]
