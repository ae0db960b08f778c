"""Undo what the client was shown: turn a session's known values back into their placeholders.

A short value, a plain word or a name may have been found only by the words around it. Those are missing from the
reply or the call that the client sends back, so detection alone would hand it to the provider.
"""

import re
from typing import Any, ClassVar

from sixrail import Channel, Session
from sixrail.content import map_text
from sixrail.secrets.vault import PLACEHOLDER, VALUES, Value
from sixrail.state import State

_SHORT = 8  # characters; a shorter value counts only where it stands alone


class _Spellings:
    table: ClassVar[str] = VALUES

    def __init__(self) -> None:
        self.known: dict[str, tuple[str, str]] = {}

    def apply(self, key: str, value: Any) -> None:
        if value is not None:
            kind, spelling, _, bare = Value(*value)
            if not bare or spelling not in self.known:
                self.known[spelling] = (key, kind)


def conceal(session: Session, content: Any, channel: Channel, tool: str | None = None) -> Any:
    settings = session.guard.policy.secrets

    def work(state: State) -> Any:
        known = state.session.view(_Spellings).known

        def rewrite(_: str, text: str) -> str:
            names = {
                spelling: f"<{name}>"
                for spelling, (name, kind) in known.items()
                if spelling in text and settings.action_for(kind, channel, tool) != "allow"
            }
            if not names:
                return text
            pattern = "|".join([PLACEHOLDER.pattern, *map(_pattern, sorted(names, key=len, reverse=True))])
            return re.sub(pattern, lambda match: names.get(match[0], match[0]), text)

        return map_text(content, rewrite) if known else content

    return content if session.guard.engine.shadow else session.transact(work)


def _pattern(spelling: str) -> str:
    escaped = re.escape(spelling)
    return escaped if len(spelling) >= _SHORT else rf"(?<![A-Za-z0-9]){escaped}(?![A-Za-z0-9])"
