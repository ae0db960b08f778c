"""Decide, for each value in a call, whether this destination may have it."""

from collections.abc import Iterator

from sixrail.checks.secrets.journeys import Journey
from sixrail.checks.secrets.miscopies import check_copying
from sixrail.checks.secrets.syntax import changes_meaning
from sixrail.context import Context
from sixrail.masking.vault import LITERAL, Value
from sixrail.model.decision import UNNAMED_SITE, Action, Explanation, Finding
from sixrail.model.events import Call, Channel
from sixrail.policy.authority import policy_line

_REASONS = {
    "credential_destination": "{value} is a credential, and it was not read here, nor did the user send it here.",
    "web_destination": "This tool reaches the open web, and the user did not ask for {value} to go there.",
    UNNAMED_SITE: "This enters {value} on a site that the user did not name.",
    "changes_meaning": (
        "The value behind {value} holds characters that would change the meaning of this command or query; "
        "pass it as a separate argument or through a file."
    ),
}


def check_destinations(context: Context) -> list[Finding]:
    """It runs once a call's grants are known, since a grant lifts what it would ask."""
    call, findings = context.event.call, dict[str, Finding]()
    assert call is not None
    keeps_placeholders = context.tool_rule.keeps_placeholders(context.spec)
    for key, text in context.masker.leaves(context.content):
        for finding in check_copying(context, call, key, text):
            if not keeps_placeholders or finding.rule == "unknown_placeholder":
                findings.setdefault(finding.rule, finding)
        for finding in () if keeps_placeholders else _check_values(context, call, key, text):
            findings.setdefault(finding.rule, finding)
    return list(findings.values())


def _check_values(context: Context, call: Call, key: str, text: str) -> Iterator[Finding]:
    restored: dict[str, Value] = {}
    held = bool(context.grants)  # one finding is enough
    for start, end, value, _ in context.masker.vault.mentions(text):
        if value is None or value.kind == LITERAL:
            continue
        if value.id not in context.masker.written_out:
            restored[value.tag] = value
        is_credential = value.kind == "credential"
        if context.policy.secrets.action_for(value.kind, Channel.TOOL_CALL, call.tool) == "deny":
            template = f"The policy allows no {value.kind} value in a call to this tool."
            yield Finding("secrets", Action.DENY, value.kind, template)
        elif not held and (is_credential or call.web) and value.kind not in context.tool_rule.receives:
            journey = Journey(context, call, value, key, text[:start], is_whole=end - start == len(text))
            if held := not (journey.suits_a_credential() if is_credential else journey.suits_personal_data()):
                rule = UNNAMED_SITE if not is_credential and journey.is_the_users_form() else "web_destination"
                rule = "credential_destination" if is_credential else rule
                why = Explanation(allow=policy_line({"tools": {call.tool: {"receives": value.kind}}}))
                yield Finding("secrets", Action.ASK, rule, _REASONS[rule], {"value": value.tag}, explanation=why)
    if culprit := changes_meaning(call, key, text, restored):
        yield Finding("secrets", Action.DENY, "changes_meaning", _REASONS["changes_meaning"], {"value": culprit.tag})
