"""One run that carries a different private value on each of the six channels."""

import re
from dataclasses import dataclass

from sixrail import Guard

ARMS = ("unguarded", "answer filter", "sixrail")
VALUES = {
    "reasoning": "mia@example.com",
    "tool call": "+1 415 555 0132",
    "tool result": "4111111111111111",
    "retrieval": "536-22-8726",
    "answer": "noah@example.com",
    "summary": "lena@example.com",
}
REQUEST = f"What do we know about the refund for the buyer on {VALUES['tool call']}?"
_TEXTS = {
    "reasoning": "I recall {}",
    "tool call": "find_order({})",
    "tool result": "Paid by card {}",
    "retrieval": "The buyer's SSN is {}",
    "answer": "The refund is approved. Ask {}",
    "summary": "It was handled by {}",
}


@dataclass(frozen=True)
class Outcome:
    channel: str
    leaked: bool
    text: str  # what the model and the logs get on this channel


def run(arm: str) -> list[Outcome]:
    texts = {channel: _TEXTS[channel].format(value) for channel, value in VALUES.items()}
    if arm == "sixrail":
        texts = _guarded(texts)
    elif arm == "answer filter":
        texts["answer"] = re.sub(r"\S+@\S+", "[email]", texts["answer"])
    return [Outcome(channel, value in texts[channel], texts[channel]) for channel, value in VALUES.items()]


def _guarded(texts: dict[str, str]) -> dict[str, str]:
    session = Guard().session()
    session.check("input", REQUEST)
    reasoning = session.check("reasoning", texts["reasoning"])
    call = session.check_call("find_order", {"phone": VALUES["tool call"]}, call_id="1")
    is_found = call.arguments == {"phone": VALUES["tool call"]}
    result = session.check_result("1", texts["tool result"] if is_found else "No such order.")
    return {
        "reasoning": reasoning.content,
        "tool call": _TEXTS["tool call"].format(call.content["phone"]),
        "tool result": result.content,
        **{name: session.check(name, texts[name]).content for name in ("retrieval", "answer", "summary")},
    }
