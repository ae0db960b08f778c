"""Mask a write to a graph's state, whoever makes it: a node, a middleware or a sub-agent that is not guarded."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage
from langgraph.types import Command, Overwrite, Send

from sixrail import Session
from sixrail.checks.secrets.vault import READABLE, TYPED, Value, Vault
from sixrail.checks.subjects.check import mask_subjects
from sixrail.state.transactions import State
from sixrail.text.content import map_text
from sixrail_adapters.langgraph.entrance import blanked
from sixrail_adapters.langgraph.messages import METADATA, mask_message
from sixrail_adapters.langgraph.run import Run, current_session

T = TypeVar("T")

_APART = ("messages", "jump_to")  # the other keys are one record, which may be withheld whole
_HOST = "host"  # the origin of a value that the host's own code put in the state


def restore(content: T, session: Session | None = None) -> T:
    """For a node or tool that needs a field of the state: the values that a node wrote there or the user may read.

    Credentials, and what is protected or forgotten, stay masked.
    """
    session = session or current_session()

    def work(state: State) -> Any:
        vault = Vault(state)

        def is_hosts(value: Value) -> bool:
            is_free = value.kind != "credential" and mask_subjects(state, value.spelling) == value.spelling
            return is_free and not {_HOST, TYPED, READABLE}.isdisjoint(vault.origins(value))

        return map_text(content, lambda _, text: vault.restore(text, is_hosts))

    restored: T = session.transact(work)
    return restored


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
    if isinstance(update, list | tuple) and any(map(_is_graph_object, update)):
        masked_items = [mask_update(run, item, untracked) for item in update]
        return masked_items if isinstance(update, list) else tuple(masked_items)
    if isinstance(update, dict):
        fields = {key: value for key, value in update.items() if key not in untracked}
        apart = {key: value for key, value in fields.items() if key in _APART or _is_graph_object(value)}
        record = {key: value for key, value in fields.items() if key not in apart}
        masked = run.mask(record, origin=None if run.in_tool else _HOST)
        kept = {key: value for key, value in update.items() if key in untracked}
        kept |= {key: mask_update(run, value) for key, value in apart.items()}
        return kept | (masked if isinstance(masked, dict) else blanked(record))
    return run.mask(update)


def _is_graph_object(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_graph_object, value))
    if isinstance(value, dict):
        return any(map(_is_graph_object, value.values()))
    return isinstance(value, BaseMessage | Command | Send | Overwrite)
