"""Middleware may carry out a call itself, so a call that would be held is never offered to it.

Any other is judged at the tool, as middleware has left it; or afterwards, if it never got there.
"""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Self

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.prebuilt import ToolNode

from sixrail import SixrailError, ToolSpec
from sixrail.conversation import would_stop
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.calls import Call
from sixrail_adapters.langgraph.messages import mask_update
from sixrail_adapters.langgraph.run import Run, current, settings_of
from sixrail_adapters.langgraph.tools import GuardedTool


def screen_wrappers(node: ToolNode, tools: dict[str, GuardedTool], reviewed: Collection[str]) -> bool:
    """Whether the node has any. A reviewer's edit may turn a held call into a permitted one, so `reviewed` pass."""

    def screen(kind: type[_Screen]) -> Callable[[Any], Any]:
        return lambda wrapper: wrapper if isinstance(wrapper, _Screen) else kind(wrapper, tools, reviewed)

    return private.wrap_call_wrappers(node, screen(_Screen), screen(_AsyncScreen))


@dataclass
class _Screen:
    wrapper: Any
    tools: dict[str, GuardedTool]
    reviewed: Collection[str]

    def __call__(self, request: Any, handler: Any) -> Any:
        if (run := current.get()) is None or run.shadow:
            return self.wrapper(request, handler)
        offer = Offer(run, request, self.tools, self.reviewed)
        with offer.lock(threading.Lock), offer:
            return offer.screen() or offer.settle(self.wrapper(offer.request, handler))


class _AsyncScreen(_Screen):
    async def __call__(self, request: Any, handler: Any) -> Any:
        if (run := current.get()) is None or run.shadow:
            return await self.wrapper(request, handler)
        offer, off_loop = Offer(run, request, self.tools, self.reviewed), run.session.run
        async with await off_loop(offer.lock, asyncio.Lock):
            with offer:
                held = await off_loop(offer.screen)
                return held or await off_loop(offer.settle, await self.wrapper(offer.request, handler))


class Offer:
    def __init__(self, run: Run, request: Any, tools: dict[str, GuardedTool], reviewed: Collection[str]) -> None:
        self._run, self.request, self.tools, self._reviewed = run, request, tools, reviewed
        self._call, self._spec = self._as_call(request.tool_call)
        self._offered = self._call.tool, self._call.arguments
        self._is_permitted = self._is_taken = False

    def __enter__(self) -> Self:
        self._run.offers[self._call.offer_key] = self
        return self

    def __exit__(self, *_: object) -> None:
        self._run.offers.pop(self._call.offer_key, None)

    def lock(self, new_lock: Callable[[], Any]) -> Any:
        """What to hold meanwhile: a lock, if the calls of this reply cannot all have what they would spend."""
        state, locks = self.request.state, self._run.locks
        messages = state.get("messages", ()) if isinstance(state, dict) else getattr(state, "messages", state)
        reply = next((each for each in reversed(messages) if isinstance(each, AIMessage)), None)
        if reply is None or len(reply.tool_calls) < 2:
            return nullcontext()
        if reply.id not in locks:  # the first to answer does so before any of the calls has spent
            calls = [self._as_call(each) for each in reply.tool_calls]
            stopped = [call for call, stops in zip(calls, would_stop(self._run.session, calls), strict=True) if stops]
            compete = not all(would_stop(self._run.session, [call])[0] for call in stopped)
            locks.setdefault(reply.id, new_lock() if compete else nullcontext())
        return locks[reply.id]

    def screen(self) -> Any:
        """What stands in for the result of a call that may not run. Raises `GraphInterrupt` to wait for a reviewer."""
        call = self._call
        if call.tool in self._reviewed or not would_stop(call.session, [(call, self._spec)])[0]:
            return None
        self._begin()
        if call.is_over:
            return call.result()
        if call.edited:
            self._offered = call.tool, self._run.thread.mask(call.arguments)
            made = {**self.request.tool_call, "name": call.tool, "args": self._offered[1]}
            self.request = self.request.override(tool_call=made, tool=self.tools.get(call.tool))
        return None

    def take(self, arrived: Call) -> Call | None:
        """The call has reached a tool. Gives the permission that it has already, once, unless it was changed."""
        unused, self._is_taken = self._is_permitted and not self._is_taken, True
        return self._call if unused and (arrived.tool, arrived.arguments) == self._offered else None

    def settle(self, output: Any) -> Any:
        """Mask what middleware returned. If it ran the call itself, that is the call's result, and it spends now."""
        call, refused = self._call, isinstance(output, ToolMessage) and output.status == "error"
        if self._is_taken or (refused and not self._is_permitted):
            try:
                return mask_update(self._run.thread, output)
            except SixrailError as error:
                return ToolMessage(f"[The result is withheld. {error}]", tool_call_id=call.id, status="error")
        if not self._is_permitted:
            self._begin()
        if not call.is_over:
            call.finish(output)
        return call.result()

    def _begin(self) -> None:
        specs = {self._call.tool: self._spec}  # middleware may supply a tool that the node lacks
        self._call.begin(lambda name: self.tools[name].spec if name in self.tools else specs.get(name))
        self._is_permitted = True

    def _as_call(self, made: Any) -> tuple[Call, ToolSpec]:
        tool = self.tools.get(made["name"])
        arguments = tool.written(made["args"]) if tool else made["args"]
        return Call(self._run, made["id"], made["name"], arguments, settings_of()), tool.spec if tool else ToolSpec()
