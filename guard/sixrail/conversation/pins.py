"""Remember how a tool server first described itself, so that it cannot slip in new instructions later."""

import hashlib
import json
import os
from collections.abc import Mapping
from difflib import unified_diff
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from sixrail.model.errors import SixrailError


class _PinFile(BaseModel):
    version: Literal[1] = 1
    pinned: dict[str, dict[str, Any]] = {}  # by kind, such as "tools", and by name


class Pins:
    """One server's file in a folder. It is named by a digest, since a server's command or URL may hold a key."""

    def __init__(self, folder: Path, server: str) -> None:
        self._path = folder / f"{hashlib.sha256(server.encode()).hexdigest()[:24]}.json"

    def changes(self, kind: str, described: Mapping[str, Any]) -> dict[str, str]:
        """Pin what is new, and give the difference for each name whose description is not the pinned one."""
        pinned = self._read().pinned.get(kind, {})
        if new := {name: item for name, item in described.items() if name not in pinned}:
            self.accept(kind, new)
        changed = {name: item for name, item in described.items() if pinned.get(name, item) != item}
        return {name: _difference(pinned[name], item) for name, item in changed.items()}

    def accept(self, kind: str, described: Mapping[str, Any]) -> None:
        file = self._read()
        file.pinned.setdefault(kind, {}).update(described)
        draft = self._path.with_suffix(f".{os.getpid()}")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(file.model_dump_json(indent=1), encoding="utf-8")
            draft.replace(self._path)
        except OSError as error:
            raise SixrailError(f"{self._path} cannot be written ({error.strerror}); give --pins a folder.") from None

    def _read(self) -> _PinFile:
        try:
            return _PinFile.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return _PinFile()
        except (OSError, ValidationError):
            raise SixrailError(f"{self._path} cannot be read. Delete it to pin this server afresh.") from None


def _difference(before: Any, after: Any) -> str:
    """As escaped JSON, in which invisible characters show."""
    old, new = (json.dumps(each, indent=2, sort_keys=True).splitlines() for each in (before, after))
    return "\n".join(list(unified_diff(old, new, lineterm=""))[2:])
