"""Tools that a provider executes never pass the guard, so they need the policy's consent."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any

from sixrail import Guard, PolicyError
from sixrail.conversation import matches

_SCHEMA_KEYS = frozenset({"function", "input_schema", "parameters", "properties", "function_declarations", "toolSpec"})
# Providers define these, but the client runs them.
_CLIENT_TYPES = (
    "function",
    "custom",
    "object",
    "bash_",
    "text_editor_",
    "memory_",
    "computer",
    "apply_patch",
    "local_",
)
_OPTIONS = {"web_search_options": "web_search", "mcp_servers": "mcp"}


def refuse_provider_tools(guard: Guard, tools: Iterable[Any], options: Mapping[str, Any], model: Any = None) -> None:
    if guard.engine.shadow:
        return
    settings = getattr(model, "__dict__", {})
    options = ChainMap(dict(options), settings.get("model_kwargs") or {}, settings)
    found = [[name] for option, name in _OPTIONS.items() if options.get(option) not in (None, [])]
    found += [names for tool in tools if isinstance(tool, dict) and (names := _provider_names(tool))]
    for names in found:
        if not any(matches(name, guard.policy.provider_tools) for name in names):
            raise PolicyError(
                f"The model's provider would execute the tool {names[0]}, out of the guard's sight. "
                f"To allow that, add `provider_tools: [{names[0]}]` to the policy."
            )


def _provider_names(tool: dict[str, Any]) -> list[str]:
    kind = str(tool.get("type", ""))
    if not _SCHEMA_KEYS.isdisjoint(tool) or kind.startswith(_CLIENT_TYPES) or (not kind and "name" in tool):
        return []
    return [str(name) for name in (tool.get("name"), kind) if name] or list(tool)
