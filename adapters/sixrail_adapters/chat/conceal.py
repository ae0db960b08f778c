"""Undo what the client was shown: turn a session's known values back into their placeholders.

A short value, a plain word or a name may have been found only by the words around it. Those are missing from the
reply or the call that the client sends back, so detection alone would hand it to the provider.
"""

from typing import Any, ClassVar

from sixrail import Channel, Session
from sixrail.checks.secrets.echoes import Echoes, merged
from sixrail.checks.secrets.vault import VALUES, Value
from sixrail.state.transactions import State
from sixrail.text.content import map_text

_SHORT = 8  # characters; a shorter value counts only where it stands alone


class _Issued(Echoes):
    """Every value that has a placeholder. A span's `value` is that placeholder's name."""

    table: ClassVar[str] = VALUES

    def apply(self, key: str, value: Any) -> None:
        kind, spelling, _, bare = Value(*value)
        if not bare or spelling not in self.values:
            super().apply(spelling, (kind, key))

    def is_inside_word(self, text: str, start: int, end: int) -> bool:
        neighbours = text[start - 1 : start] + text[end : end + 1]
        return end - start < _SHORT and any(each.isascii() and each.isalnum() for each in neighbours)


def conceal(session: Session, content: Any, channel: Channel, tool: str | None = None) -> Any:
    settings = session.guard.policy.secrets

    def work(state: State) -> Any:
        def rewrite(_: str, text: str) -> str:
            pieces, done = list[str](), 0
            for start, end, kind, name in merged([], state.session.view(_Issued).find(text)):
                if settings.action_for(kind, channel, tool) != "allow":
                    pieces += text[done:start], f"<{name}>"
                    done = end
            return "".join([*pieces, text[done:]])

        return map_text(content, rewrite) if state.session.count(VALUES) else content

    return content if session.guard.engine.shadow else session.transact(work)
