"""Flow rules: once a session has read a restricted source, it sends only to that source's audience.

The mark is on the session and not on the text, because a model can paraphrase anything that it has read.
"""

from collections.abc import Iterator
from typing import Any

import orjson

from sixrail.checks.authority.mentions import mentioned_resources
from sixrail.context import Context
from sixrail.facts.calls import normalise_recipients, normalise_resource
from sixrail.model.decision import Action, Explanation, Finding
from sixrail.model.events import Call, Effect
from sixrail.model.settings import matches
from sixrail.policy import conditions
from sixrail.policy.authority import Flow, policy_line

READ = "restricted_reads"  # the names of the flows whose source has been read


def note_read(context: Context) -> None:
    event, session = context.event, context.state.session
    sources = event.call.names if event.call else [event.source]
    for name, flow in context.policy.flows.items():
        is_unread = not event.from_user and not session.get(READ, name)
        if is_unread and any(_is_restricted(context, flow, source) for source in sources):
            session.put(READ, name, True)


def check_flows(context: Context, call: Call) -> Iterator[Finding]:
    if not (call.web or call.effect is Effect.SEND or (call.recipients and call.effect is not Effect.READ)):
        return
    for name, flow in context.policy.flows.items():
        if not (context.state.session.get(READ, name) or _shares_source(context, flow, call)):
            continue
        audience = normalise_recipients(flow.audience)
        granted = [pattern for grant in context.grants for pattern in grant.recipients] if flow.action == "ask" else []
        outsiders = [each for each in call.recipients if not matches(each, [*audience, *granted])]
        if outsiders or not call.recipients:
            template = f"This conversation involves data restricted by {name}, and {{target}} is outside its audience."
            target = outsiders[0] if outsiders else "this tool's destination"
            line = policy_line({"flows": {name: {"audience": [*flow.audience, *outsiders]}}}) if outsiders else ""
            why = Explanation(allow=line)
            yield Finding("authority", Action(flow.action), f"flow:{name}", template, {"target": target}, None, why)


def _shares_source(context: Context, flow: Flow, call: Call) -> bool:
    """Whether the call itself sends a restricted record, which need not have been read."""
    if flow.resource:
        return _names_resource(flow, call)
    if not flow.when or not conditions.uses(flow.when, "records") or conditions.uses(flow.when, "result"):
        return False
    return conditions.holds(flow.when, context.facts(), on_error=True)


def _is_restricted(context: Context, flow: Flow, source: str | None) -> bool:
    call = context.event.call
    if flow.source and not (source and matches(source, flow.source)):
        return False
    if flow.resource and not (_names_resource(flow, call) if call else matches(source or "", flow.resource)):
        return False
    facts = context.facts() | {"result": _parsed(context.event.content)} if flow.when else {}
    return flow.when is None or conditions.holds(flow.when, facts, on_error=True)


def _names_resource(flow: Flow, call: Call) -> bool:
    """Letter case and leading folders are ignored: both can differ while the file is the same."""
    patterns = [normalise_resource(pattern).casefold() for pattern in flow.resource]
    patterns += [f"*/{pattern}" for pattern in patterns]
    return any(matches(resource.casefold(), patterns) for resource in mentioned_resources(call))


def _parsed(result: Any) -> Any:
    try:
        return orjson.loads(result)
    except ValueError:
        return result
