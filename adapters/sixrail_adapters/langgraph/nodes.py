"""The host's own nodes and middleware hooks write messages too, which go straight to streams and checkpoints."""

import copy
from dataclasses import replace
from functools import wraps
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite

from sixrail import Guard
from sixrail_adapters.langgraph.internals import RunnableCallable
from sixrail_adapters.langgraph.messages import each, mask_message, masker
from sixrail_adapters.langgraph.reply import METADATA
from sixrail_adapters.langgraph.run import Run, run_for


def with_masked_messages(node: Any, guard: Guard) -> Any:
    """A copy of a node that runs a function, with the messages that it returns masked. Any other node is left as is."""
    plain = node.bound
    if not isinstance(plain, RunnableCallable) or isinstance(plain, ToolNode) or guard.engine.shadow:
        return node
    bound, func, afunc = copy.copy(plain), plain.func, plain.afunc
    if func:

        @wraps(func)
        def masked(*args: Any, **kwargs: Any) -> Any:
            return _masked(run_for(guard), func(*args, **kwargs))

        bound.func = masked
    if afunc:

        @wraps(afunc)
        async def amasked(*args: Any, **kwargs: Any) -> Any:
            run = run_for(guard)
            return await run.session.run(_masked, run, await afunc(*args, **kwargs))

        bound.afunc = amasked
    return node.copy({"bound": bound})


def _masked(run: Run, update: Any) -> Any:
    if isinstance(update, Command):
        return replace(update, update=_masked(run, update.update))
    if isinstance(update, list):
        return each(update, lambda item: _messages(run, item) if isinstance(item, BaseMessage) else _masked(run, item))
    if isinstance(update, dict) and update.get("messages"):
        return update | {"messages": _messages(run, update["messages"])}
    return update


def _messages(run: Run, given: Any) -> Any:
    if isinstance(given, Overwrite):
        return Overwrite(_messages(run, given.value))
    if isinstance(given, list):
        return each(given, lambda item: _messages(run, item))
    if not isinstance(given, BaseMessage):
        return masker(run, None)(given)
    if METADATA in given.response_metadata:  # the guard's own refusal or notice, perhaps that its store is down
        return given
    return mask_message(run, given, whole=getattr(given, "artifact", None) is not None)
