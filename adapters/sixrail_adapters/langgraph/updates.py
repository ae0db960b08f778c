"""Mask a write to a graph's state, whoever makes it: a node, a middleware or a sub-agent that is not guarded."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.types import Command, Overwrite, Send

from sixrail_adapters.langgraph.messages import METADATA, each, mask_message
from sixrail_adapters.langgraph.run import Run


def mask_update(run: Run, update: Any, untracked: Collection[str] = ()) -> Any:
    """The `untracked` keys hold live objects, such as a shell, and are never checkpointed."""
    if isinstance(update, BaseMessage):
        if METADATA in update.response_metadata:  # the guard's own refusal or notice, perhaps that its store is down
            return update
        return mask_message(run, update, whole=True)
    if isinstance(update, Command):
        return replace(update, update=mask_update(run, update.update, untracked), goto=mask_update(run, update.goto))
    if isinstance(update, Send):
        arg = mask_update(run, update.arg, untracked)
        return update if arg is update.arg else Send(update.node, arg)
    if isinstance(update, Overwrite):
        return Overwrite(mask_update(run, update.value))
    if isinstance(update, list) and any(map(_is_graph_object, update)):
        return each(update, lambda item: mask_update(run, item, untracked))
    if isinstance(update, dict):
        apart = {key: value for key, value in update.items() if key in untracked or _is_graph_object(value)}
        rest = run.mask({key: value for key, value in update.items() if key not in apart})
        rest = rest if isinstance(rest, dict) else {}  # withheld whole
        return rest | {key: value if key in untracked else mask_update(run, value) for key, value in apart.items()}
    return run.mask(update)


def _is_graph_object(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_is_graph_object, value))
    if isinstance(value, dict):
        return any(map(_is_graph_object, value.values()))
    return isinstance(value, BaseMessage | Command | Send | Overwrite)
