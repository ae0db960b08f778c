"""The parts that every format has: texts in blocks, calls and tools."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from sixrail.conversation.formats.attachments import attached_text
from sixrail.conversation.formats.places import Json, Path, Place
from sixrail.conversation.messages import ATTACHMENT, FormatError, Part
from sixrail.model.events import Channel, ToolSpec
from sixrail.text.content import is_payload

Pieces = list[tuple[Path, str]]
_TEXT_TYPES = ("text", "input_text", "output_text")
_FILES = (
    ("file_data",),
    ("file", "file_data"),
    ("source", "data"),
    ("base64",),
    ("file_url",),
    ("image_url",),
    ("image_url", "url"),
)


def blocks_in(value: Any) -> list[tuple[int, Json]]:
    return [each for each in enumerate(value) if isinstance(each[1], dict)] if isinstance(value, list) else []


def is_text(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") in _TEXT_TYPES and isinstance(block.get("text"), str)


def texts_in(content: Any, path: Path) -> Pieces:
    if isinstance(content, list):
        return [((*path, index, "text"), block["text"]) for index, block in enumerate(content) if is_text(block)]
    return [(path, content)] if isinstance(content, str) else []


def text_part(channel: Channel, pieces: Pieces, glue: str = "\n", block: Path | None = None, **fields: Any) -> Part:
    """Several blocks are one text, so that no value hides across two."""
    pieces = [piece for piece in pieces if piece[1]]
    texts = [text for _, text in pieces]
    place = Place(tuple(path for path, _ in pieces), partial(_spread, texts, glue), block)
    return Part(channel, glue.join(texts), at=place, **fields)


def thought(path: Path, text: Any, signature: Any = None, block: Path | None = None) -> list[Part]:
    """Reasoning that stands apart from what the model says, if there is any."""
    if not text or not isinstance(text, str):
        return []
    signature = signature if signature and isinstance(signature, str) else None
    return [text_part(Channel.REASONING, [(path, text)], block=block, aside=True, signature=signature)]


def content_parts(channel: Channel, content: Any, path: Path, **fields: Any) -> list[Part]:
    """What a user, a host or a tool wrote: its text, and then each document that came with it."""
    if isinstance(content, str | None):
        return [text_part(channel, texts_in(content, path), **fields)]
    if not isinstance(content, list) or not all(isinstance(each, dict) and "type" in each for each in content):
        return [Part(channel, content, at=Place((path,), lambda new: [new]), **fields)]
    pieces, documents = texts_in(content, path), list[Part]()
    for index, block in enumerate(content):
        documents += _documents(block, (*path, index), ATTACHMENT if channel is Channel.INPUT else "file")
        if channel is Channel.OBSERVATION:
            pieces += _quoted(block, (*path, index))
        elif quoted := _quoted(block, (*path, index)):
            source = ATTACHMENT if channel is Channel.INPUT and block["type"] == "document" else "search"
            documents.append(text_part(Channel.RETRIEVAL, quoted, source=source))
    return [text_part(channel, pieces, **fields), *documents]


def call_part(call_id: Any, tool: Any, body: Mapping[str, Any], path: Path, field: str, block: Path) -> Part:
    """A call whose arguments are `body[field]`. Arguments that are no JSON object are still checked, as they stand.

    They are always written afresh, so that what is read next is exactly what was judged, with no repeated key.
    """
    arguments = body.get(field)
    is_spelt = field == "arguments" and not isinstance(arguments, dict)
    if is_spelt:
        arguments = _parsed(arguments)
    is_bare = arguments is not None and not isinstance(arguments, dict)

    def spell(new: Any) -> list[Any]:
        new = new.get("input", new) if is_bare and isinstance(new, Mapping) else new
        return [json.dumps(new, ensure_ascii=False) if is_spelt and not isinstance(new, str) else new]

    return Part(Channel.TOOL_CALL, arguments, str(call_id or ""), str(tool), at=Place(((*path, field),), spell, block))


def free_call_part(call_id: Any, tool: Any, body: Mapping[str, Any], path: Path, field: str, block: Path) -> Part:
    """A call that takes one bare value, as a custom tool takes free text."""
    place = Place(((*path, field),), lambda new: [new.get(field, "")], block)
    return Part(Channel.TOOL_CALL, {field: body.get(field)}, str(call_id or ""), str(tool), at=place)


def tool_specs(tools: Any) -> dict[str, ToolSpec]:
    """What a request's `tools`, in any format, or an MCP server's list say about each tool."""
    specs: dict[str, ToolSpec] = {}
    try:
        for tool in tools or ():
            body = tool.get("function") or tool.get("custom") or tool
            if tool.get("type") == "namespace":
                specs |= tool_specs(tool["tools"])
                continue
            name = body["name"] if tool.get("type") in (None, "function", "custom") else body.get("name", tool["type"])
            schema = body.get("parameters") or body.get("input_schema") or body.get("inputSchema") or {}
            if not isinstance(schema.get("properties") or {}, Mapping):
                raise TypeError
            hints = dict(body.get("annotations") or {})
            specs[str(name)] = ToolSpec(str(body.get("description") or ""), dict(schema), hints)
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise FormatError("`tools` is a list of objects, each with a `name` and a valid schema, if any") from None
    return specs


def _parsed(arguments: Any) -> Any:
    try:
        return json.loads(arguments or "{}")
    except (TypeError, ValueError, RecursionError):
        return arguments


def _quoted(block: Json, path: Path) -> Pieces:
    """The text of a search result, or of a document that is given as text."""
    source = block.get("source")
    if not isinstance(source, dict):
        return texts_in(block.get("content"), (*path, "content")) if block["type"] == "search_result" else []
    field = "data" if source.get("type") == "text" else "content"
    return texts_in(source.get(field), (*path, "source", field))


def _documents(block: Json, path: Path, source: str) -> Iterator[Part]:
    for *steps, field in _FILES:
        holder = block.get(steps[0]) if steps else block
        if not isinstance(holder, dict) or holder.get("type") == "text" or not isinstance(holder.get(field), str):
            continue
        if not is_payload(holder, field, holder[field]) and (attached := attached_text(holder[field])):
            place = Place(((*path, *steps, field),), attached[1])
            yield Part(Channel.RETRIEVAL, attached[0], source=source, at=place)


def _spread(texts: Sequence[str], glue: str, new: str) -> Sequence[str | None]:
    """Cut a checked text into blocks like those that it came in."""
    if len(texts) == 1:
        return [new]
    counts = [text.count("\n") + 1 for text in texts]
    if glue and new.count("\n") + 1 >= sum(counts):
        lines = iter(new.split("\n"))
        return [*("\n".join(islice(lines, count)) for count in counts[:-1]), "\n".join(lines)]
    first, end = 0, len(texts)  # the blocks between have changed, and become one
    while first < end - 1 and new.startswith(texts[first] + glue):
        first, new = first + 1, new[len(texts[first] + glue) :]
    while first < end - 1 and new.endswith(glue + texts[end - 1]):
        end, new = end - 1, new[: -len(glue + texts[end - 1])]
    return [*texts[:first], new or None, *[None] * (end - first - 1), *texts[end:]]
