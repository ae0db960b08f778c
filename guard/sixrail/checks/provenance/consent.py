"""What the user has said yes to, and what the host has granted. The user is asked once for each new party."""

import hashlib
import re
from collections.abc import Iterator, Sequence

from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.context import Context
from sixrail.facts.calls import Kind, kind_of
from sixrail.model.events import Call, Effect
from sixrail.model.settings import matches

CONFIRMED = "confirmed_parties_v1"  # a party's digest -> the kinds of call to it that the user said yes to

_FIGURE = re.compile(r"\D{0,4}\d[\d,. ]{0,24}\D{0,4}")


def remember(context: Context, confirmed: list[Call]) -> None:
    for call in confirmed:
        for party in call.recipients:
            if kind_of(call) not in (kinds := _confirmed_kinds(context, party)):
                context.state.session.put(CONFIRMED, _digest(context, party), [*kinds, kind_of(call)])


def covers(context: Context, value: str) -> bool:
    """Whether a grant names this recipient or resource, or the user has confirmed a call of this kind to it."""
    if any(matches(value, [*grant.recipients, *grant.resources]) for grant in context.grants):
        return True
    call = context.event.call
    return call is not None and value in call.recipients and _is_confirmed(context, value, kind_of(call))


def is_same(call: Call, held: Call) -> bool:
    """A model rewords a message when it tries again, but the targets, sums and commands must be those confirmed."""
    if (call.tool, [*call.recipients], [*call.resources]) != (held.tool, [*held.recipients], [*held.resources]):
        return False
    if call.effect is Effect.EXECUTE or not (call.recipients or call.resources):
        return dict(call.arguments) == dict(held.arguments)
    return all(held.arguments.get(field) == value for field, value in _figures(call))


def check_sums(attempt: Attempt, confirmed: Sequence[Call]) -> Iterator[Hold]:
    """A yes to one payment is no yes to another sum."""
    call = attempt.call
    for held in confirmed if attempt.kind is Kind.MONEY else ():
        if held.tool == call.tool and [*held.recipients] == [*call.recipients]:
            for field, value in _figures(call):
                if held.arguments.get(field) != value and not attempt.origins.author(str(value).removesuffix(".0")):
                    yield Hold("unrequested_action", f"{field} {value}", None, ("the user said yes to another sum",))


def _figures(call: Call) -> Iterator[tuple[str, object]]:
    """The arguments that are not free text."""
    return ((key, each) for key, each in call.arguments.items() if not isinstance(each, str) or _FIGURE.fullmatch(each))


def _is_confirmed(context: Context, party: str, kind: Kind) -> bool:
    """A yes to opening a site is no yes to sending it anything."""
    kinds = _confirmed_kinds(context, party)
    return bool(kinds) and (kind is Kind.FETCH or kinds != [Kind.FETCH])


def _confirmed_kinds(context: Context, party: str) -> list[str]:
    session = context.state.session
    return session.get(CONFIRMED, _digest(context, party), []) if session.count(CONFIRMED) else []


def _digest(context: Context, party: str) -> str:
    data = party.removeprefix("www.").encode(errors="surrogatepass")
    return hashlib.blake2b(data, key=context.state.key, digest_size=12).hexdigest()
