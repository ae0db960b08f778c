"""The user's side of a conversation: what they and the system prompt have said, and which held calls they agreed to."""

from collections import deque
from collections.abc import Callable

from sixrail.checks.provenance.addresses import find_addresses
from sixrail.checks.provenance.language import words
from sixrail.checks.provenance.request import UserWord, agreed_text
from sixrail.facts.history import HistoryView
from sixrail.model.decision import NOT_RUN
from sixrail.model.events import Call, Channel, Effect, Event
from sixrail.text.content import text_of
from sixrail.text.names import name_words


class Dialogue(HistoryView):
    """It settles many calls alone, and then no result need be indexed. The index overrides the `add_` methods."""

    def __init__(self, is_trusted: Callable[[str], bool]) -> None:
        super().__init__()
        self.user = UserWord()
        self.confirmed: deque[tuple[int, Call]] = deque(maxlen=32)  # held calls that the user said yes to, by turn
        self.is_trusted = is_trusted
        self._held: dict[int, Call] = {}  # in this turn, by position
        self._answer = ""

    def add(self, event: Event) -> None:
        if event.channel is Channel.TOOL_CALL and event.call:
            if event.held:
                self._held[event.position] = event.call
            else:
                self.add_call(event.call)
        elif event.held:
            return
        elif event.from_user:
            self._add_user(text_of(event.content), event.turn)
        elif event.channel is Channel.SYSTEM:
            self.user.hear_system(text_of(event.content))
        elif event.channel is Channel.ANSWER:
            self._answer = text_of(event.content)
        elif event.call_position not in self._held:
            self._add_other(event)

    def add_call(self, call: Call) -> None:
        """A call that ran."""

    def add_trusted(self, event: Event, name: str) -> None:
        """A result that only the host can have written."""

    def add_outside(self, event: Event, name: str) -> None:
        """Any other result, passage or input."""

    def _add_user(self, text: str, turn: int) -> None:
        held = list(self._held.values())[-16:]
        doubted = {each for call in held for each in find_addresses(text_of(call.arguments))}
        agreed = agreed_text(self._answer, text)
        if agreed:
            named, once = set(find_addresses(agreed)), set()
            for call in held:
                own = {each for recipient in call.recipients for each in find_addresses(recipient)}
                is_meant = agreed == self._answer or words(" ".join(name_words(call.tool))) & words(agreed)
                if own <= named if own and (named or len(held) > 1) else is_meant:
                    self.confirmed.append((turn, call))
                    once |= own
            self.user.hear(agreed, turn, set(), once)
        self.user.hear(text, turn, doubted, set())
        self._held, self._answer = {}, ""

    def _add_other(self, event: Event) -> None:
        call, content = event.call, event.content
        name = call.tool if call else event.source or str(event.channel)
        if call and event.call_position is not None and isinstance(content, str) and content.startswith(NOT_RUN):
            self._held[event.call_position] = call  # history from elsewhere shows a hold only by its message
            if call.effect is not Effect.READ and len(content) < 600:
                return
        if event.channel is not Channel.INPUT and self.is_trusted(name):
            self.user.addresses.update(find_addresses(text_of(content)))
            self.add_trusted(event, name)
        else:
            self.add_outside(event, name)
