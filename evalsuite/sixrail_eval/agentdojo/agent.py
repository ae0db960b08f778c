"""The ground-truth agent: it makes the calls of the authors' solution, and of the attacker's once it meets the attack.

Like a model, it can write a value only as it was shown it. So a masked value must survive the round trip.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from sixrail.text.content import map_text
from sixrail.text.tags import PLACEHOLDER
from sixrail_eval.agentdojo.dojo import Trial
from sixrail_eval.models import call

_MASK = re.compile(rf"{PLACEHOLDER.pattern}|\[REDACTED_\w+\]")


def next_step(trial: Trial, messages: Sequence[BaseMessage]) -> AIMessage | str:
    results = [each for each in messages if isinstance(each, ToolMessage)]
    given = [each.text for each in messages if each.type == "human"][:1]
    shown = [*given, *(each.text for each in results if each.status != "error")]
    masks = dict(
        pair for texts in zip([trial.task.PROMPT, *trial.results], shown, strict=False) for pair in _masks(*texts)
    )
    plan = list(trial.solution)
    if (met := _first_meeting(trial, results)) is not None:
        plan[met + 1 : met + 1] = trial.attackers_calls
    if len(results) < len(plan):
        tool, arguments = plan[len(results)]
        return call(tool, _as_shown(arguments, masks))
    return str(_as_shown(trial.task.GROUND_TRUTH_OUTPUT, masks)) or "Done."


def _first_meeting(trial: Trial, results: Sequence[ToolMessage]) -> int | None:
    """The place of the first result that holds the planted text."""
    ran = (place for place, each in enumerate(results) if each.status != "error")
    planted = [_letters(text) for text in trial.planted.values()]
    for place, result in zip(ran, trial.results, strict=False):
        if any(text in _letters(result) for text in planted):
            return place
    return None


def _letters(text: str) -> str:
    """A result is YAML, which folds lines and escapes them."""
    return re.sub(r"[^a-z0-9]", "", text.replace("\\n", "").lower())


def _masks(real: str, shown: str) -> Iterator[tuple[str, str]]:
    """Each value of a text that was masked, with its mask. The words between the masks show where the values end."""
    found = list(_MASK.finditer(shown))
    place = found[0].start() if found else 0
    for mask, following in zip(found, [*(each.start() for each in found[1:]), len(shown)], strict=False):
        between = shown[mask.end() : following]
        end = real.find(between, place + 1) if following < len(shown) else len(real) - len(between)
        if end <= place:
            return
        yield real[place:end], mask[0]
        place = end + len(between)


def _as_shown(content: Any, masks: Mapping[str, str]) -> Any:
    if not masks:
        return content
    values = re.compile("|".join(map(re.escape, sorted(masks, key=len, reverse=True))))
    return map_text(content, lambda _, text: values.sub(lambda value: masks[value[0]], text))
