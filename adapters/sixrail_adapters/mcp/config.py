"""The `mcpServers` file that MCP clients share."""

import os
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import AliasChoices, BaseModel, Field, ValidationError, model_validator

from sixrail import SixrailError

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+|input:[\w.-]+)(?::-([^}]*))?\}")


class ServerEntry(BaseModel, coerce_numbers_to_str=True):
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = Field(default=None, validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    type: Literal["stdio", "http", "streamable-http", "streamable_http", "streamableHttp"] | None = None
    disabled: bool = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give a `command` or a `url`")
        return self

    @property
    def identity(self) -> str:
        """What makes it the same server on another day."""
        return self.url or repr([self.command, self.args, self.cwd])

    def expanded(self) -> Self:
        """With each `${NAME}` and `${NAME:-default}` filled in from the environment."""
        texts = {name: _expand(text) for name in ("command", "cwd", "url") if (text := getattr(self, name))}
        tables = {name: {k: _expand(v) for k, v in getattr(self, name).items()} for name in ("env", "headers")}
        return self.model_copy(update={**texts, **tables, "args": list(map(_expand, self.args))})


class _Config(BaseModel):
    servers: dict[str, ServerEntry] = Field(validation_alias=AliasChoices("mcpServers", "servers"))


def read_config(path: Path) -> dict[str, ServerEntry]:
    try:
        servers = _Config.model_validate_json(path.read_text(encoding="utf-8-sig")).servers
    except OSError as error:
        raise SixrailError(f"{path} cannot be read ({error.strerror}).") from None
    except UnicodeError:
        raise SixrailError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise SixrailError(f"{path}: {'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}") from None
    if entries := {name: entry.expanded() for name, entry in servers.items() if not entry.disabled}:
        return entries
    raise SixrailError(f"{path} has no server that is switched on.")


def _expand(text: str) -> str:
    def value(match: re.Match[str]) -> str:
        if (found := os.environ.get(match[1], match[2])) is None:
            raise SixrailError(f"A server's entry needs the environment variable {match[1]}, which is not set.")
        return found

    return _VARIABLE.sub(value, text)
