"""Find the chat models inside bindings, fallbacks and chains."""

from collections.abc import Callable
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableParallel, RunnableSequence, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase

_PARTS: dict[type, tuple[str, ...]] = {
    RunnableBindingBase: ("bound",),
    RunnableWithFallbacks: ("runnable", "fallbacks"),
    RunnableSequence: ("first", "middle", "last"),
    RunnableParallel: ("steps__",),
}


def map_models(runnable: Any, change: Callable[[BaseChatModel], Any]) -> Any:
    """A copy with each chat model changed, or the runnable itself if none was."""
    if isinstance(runnable, BaseChatModel):
        return change(runnable)
    for kind, names in _PARTS.items():
        if isinstance(runnable, kind):
            old = {name: getattr(runnable, name) for name in names}
            new = {name: changed for name, part in old.items() if (changed := _map_part(part, change)) is not part}
            return runnable.model_copy(update=new) if new else runnable  # type: ignore[attr-defined]
    return runnable


def _map_part(part: Any, change: Callable[[BaseChatModel], Any]) -> Any:
    if not isinstance(part, dict | list | tuple):
        return map_models(part, change)
    old = dict(part if isinstance(part, dict) else enumerate(part))
    new = {key: map_models(each, change) for key, each in old.items()}
    if all(new[key] is each for key, each in old.items()):
        return part
    return new if isinstance(part, dict) else list(new.values())


def models_in(runnable: Any) -> list[BaseChatModel]:
    found: list[BaseChatModel] = []

    def note(model: BaseChatModel) -> BaseChatModel:
        found.append(model)
        return model

    map_models(runnable, note)
    return found
