"""Keep MCP's schemas and blobs valid around masked values."""

import base64
from typing import Any

_OF_TEXT = ("pattern", "format", "minLength", "maxLength")
_MASKED_FORMATS = ("email", "idn-email", "ipv4", "ipv6", "phone", "date")
_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
_VALUES = ("default", "const", "enum", "examples")


def admitting_tags(tools: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A client would refuse a tag where a schema demands a real value. The server still checks the real ones."""
    keys = {"inputSchema", "outputSchema"}
    return [tool | {key: _loosened(tool[key], key == "outputSchema") for key in keys & tool.keys()} for tool in tools]


def _loosened(schema: Any, is_output: bool) -> Any:
    """The model reads an input's schema, so there each dropped rule stays as words."""
    if isinstance(schema, list):
        return [_loosened(each, is_output) for each in schema]
    if not isinstance(schema, dict):
        return schema
    loose, dropped = dict[str, Any](), []
    for key, value in schema.items():
        if key in _OF_TEXT and (is_output or key != "format" or value in _MASKED_FORMATS):
            dropped.append(f"{key}: {value}")
        elif key in _NAMED_SCHEMAS and isinstance(value, dict):
            loose[key] = {name: _loosened(each, is_output) for name, each in value.items()}
        elif is_output and key == "oneOf":  # loosened choices may overlap
            loose["anyOf"] = _loosened(value, is_output)
        else:
            loose[key] = value if key in _VALUES else _loosened(value, is_output)
    kinds = [loose["type"]] if isinstance(loose.get("type"), str) else loose.get("type") or []
    if is_output and "string" not in kinds and ("integer" in kinds or "number" in kinds):
        loose["type"] = [*kinds, "string"]  # a card or a phone may be a number
    if dropped and not is_output:
        loose["description"] = f"{loose.get('description', '')} ({'; '.join(dropped)})".strip()
    return loose


def with_blobs_as_text(result: dict[str, Any]) -> dict[str, Any]:
    """Decode each blob that is text, and mark the others as bytes, which the guard leaves alone."""
    for resource in _with_blob(result):
        try:
            resource["blob"] = {"text": base64.b64decode(resource["blob"]).decode()}
        except ValueError:
            resource["blob"] = {"type": "base64", "data": resource["blob"]}
    return result


def with_text_as_blobs(result: dict[str, Any]) -> dict[str, Any]:
    for resource in _with_blob(result):
        blob = resource["blob"]
        resource["blob"] = base64.b64encode(blob["text"].encode()).decode() if "text" in blob else blob["data"]
    return result


def _with_blob(result: dict[str, Any]) -> list[dict[str, Any]]:
    blocks = [*result.get("content", ()), *(message["content"] for message in result.get("messages", ()))]
    resources = [*result.get("contents", ()), *(block.get("resource", {}) for block in blocks)]
    return [each for each in resources if "blob" in each]
