"""Items in the format of OpenAI's Responses API. One reply is a run of items."""

from collections.abc import Sequence
from typing import Any

from sixrail.conversation.formats.parts import (
    blocks_in,
    call_part,
    content_parts,
    free_call_part,
    text_part,
    texts_in,
    thought,
)
from sixrail.conversation.formats.places import Json, Path
from sixrail.conversation.messages import FormatError, Part
from sixrail.model.events import Channel

# The calls that a client runs, by their item's type: the tool's name if it is built in, and the arguments' field.
CALLS = {
    "function_call": (None, "arguments"),
    "custom_tool_call": (None, "input"),
    "shell_call": ("shell", "action"),
    "local_shell_call": ("local_shell", "action"),
    "apply_patch_call": ("apply_patch", "operation"),
    "computer_call": ("computer", "action"),
    "tool_search_call": ("tool_search", "arguments"),
}
_RESULTS = frozenset({"tool_search_output", *(f"{kind}_output" for kind in CALLS)})
_CHANNELS = {"user": Channel.INPUT, "system": Channel.SYSTEM, "developer": Channel.SYSTEM}


def kind_of(item: Any) -> str:
    if not isinstance(item, dict):
        return ""
    return str(item.get("type") or ("message" if "role" in item else "item_reference" if "id" in item else ""))


def is_call(item: Any) -> bool:
    """A shell in the provider's container and its own tool search have run already."""
    kind = kind_of(item)
    if kind == "shell_call":
        return not kind_of(item.get("environment")).startswith("container")
    return item.get("execution") != "server" if kind == "tool_search_call" else kind in CALLS


def is_reply(item: Any) -> bool:
    kind = kind_of(item)
    return item.get("role") == "assistant" if kind == "message" else kind == "reasoning" or kind.endswith("_call")


def parts(items: Sequence[Any], index: int, path: Path = ()) -> list[Part]:
    item = items[index]
    kind = kind_of(item)
    if not kind or (kind == "message" and item.get("role") not in ("assistant", *_CHANNELS)):
        raise FormatError("an item is an object with a `type`, or a `role`: user, assistant, system or developer")
    if kind == "message" and item["role"] != "assistant":
        return content_parts(_CHANNELS[item["role"]], item.get("content"), (*path, "content"))
    if kind == "message":
        return _said(item, path, Channel.ANSWER if _is_last_word(items, index) else Channel.REASONING)
    if kind == "reasoning":
        blocks = [(field, *each) for field in ("summary", "content") for each in blocks_in(item.get(field))]
        return [part for field, at, block in blocks for part in thought((*path, field, at, "text"), block.get("text"))]
    if is_call(item):
        tool, field = CALLS[kind]
        field = "actions" if item.get("actions") else field
        read = free_call_part if field in ("input", "actions") else call_part
        return [read(item.get("call_id"), tool or item.get("name"), item, path, field, path)]
    return _result(item, path) if kind in _RESULTS else []


def reply_parts(items: Sequence[Any]) -> list[Part]:
    if not isinstance(items, list) or any(kind_of(item) in ("", "item_reference") for item in items):
        raise FormatError("`output` is a list of items that each have a `type`")
    return [part for index, item in enumerate(items) if is_reply(item) for part in parts(items, index, (index,))]


def _is_last_word(items: Sequence[Any], index: int) -> bool:
    for later in range(index + 1, len(items)):
        if not is_reply(items[later]):
            break
        if is_call(items[later]) or kind_of(items[later]) == "message":
            return False
    return True


def _said(item: Json, path: Path, channel: Channel) -> list[Part]:
    said = [text_part(channel, texts_in(item.get("content"), (*path, "content")), "")]
    for at, block in blocks_in(item.get("content")):
        if isinstance(block.get("refusal"), str):
            said.append(text_part(channel, [((*path, "content", at, "refusal"), block["refusal"])], aside=True))
    return [part for part in said if part.content]


def _result(item: Json, path: Path) -> list[Part]:
    call_id, output = str(item.get("call_id") or item.get("id") or ""), item.get("output")
    failed = item.get("status") == "failed"
    if item["type"] == "shell_call_output":
        runs = blocks_in(output)
        streams = [(run.get(key), (*path, "output", at, key)) for at, run in runs for key in ("stdout", "stderr")]
        pieces = [piece for each in streams for piece in texts_in(*each)]
        failed = any(run.get("outcome") not in (None, {"type": "exit", "exit_code": 0}) for _, run in runs)
        return [text_part(Channel.OBSERVATION, pieces, call_id=call_id, error=failed or None)]
    output = None if item["type"] == "computer_call_output" else output  # a screenshot
    return content_parts(Channel.OBSERVATION, output, (*path, "output"), call_id=call_id, error=failed or None)
