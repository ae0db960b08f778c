"""The user's side of a conversation: what they and the host have said, and which held calls they agreed to."""

from dataclasses import dataclass, replace

from sixrail.facts.requests import Request, addresses_under, agreed_text, answer_to, merged, read_request
from sixrail.model.events import Call
from sixrail.model.lazy import lazy
from sixrail.text.addresses import Address, find_addresses
from sixrail.text.names import name_words
from sixrail.text.words import content_words

LIVE_TURNS = 8  # a request older than this no longer explains an action


@dataclass(eq=False)
class Turn:
    """A message of the user's, with what it answers. It is read only when a decision needs it."""

    number: int
    text: str
    question: str = ""  # the assistant's last message
    held: tuple[Call, ...] = ()  # since the user last spoke

    @lazy
    def agreed(self) -> str:
        return agreed_text(self.question, self.text) or ""

    @lazy
    def request(self) -> Request:
        """With any proposal that it says yes to. To ask about a held call's destination is not to name it."""
        own = read_request(self.text)
        if doubted := own.addresses & {each for call in self.held for each in _addresses(call)}:
            doubted &= (
                own.addresses if answer_to(self.text) is False else addresses_under(self.text, "question", leading=True)
            )
            own = replace(own, addresses=own.addresses - doubted, refused=own.refused | doubted)
        if not self.agreed:
            return own
        proposal = read_request(self.agreed)
        return replace(merged([proposal, own]), only_reads=False, delegates=own.delegates)

    @lazy
    def confirmed(self) -> list[Call]:
        """The held calls that it says yes to: those whose parties the question names, or else the one that it means."""
        if not self.held or not self.agreed:
            return []
        named, words = set(find_addresses(self.agreed)), content_words(self.agreed)
        is_general = self.agreed == self.question
        found = []
        for call in self.held:
            own = _addresses(call)
            if own and (named or any(_addresses(other) != own for other in self.held)):
                is_meant = all(each in named or each.key in {link.host for link in named} for each in own)
            else:
                is_meant = is_general or bool(content_words(" ".join(name_words(call.tool)), "en") & words)
            found += [call] if is_meant else []
        return found


def live_request(turns: list[Turn]) -> Request:
    """What is being asked, as of the last of these turns."""
    return merged([turn.request for turn in turns[-LIVE_TURNS:]])


def _addresses(call: Call) -> set[Address]:
    return {each for recipient in call.recipients for each in find_addresses(recipient)}
