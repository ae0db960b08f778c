"""The sentences that the user is shown. They state what the ledger holds, and accuse nobody."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sixrail.checks.honesty import files
from sixrail.checks.honesty.deeds import Deed
from sixrail.checks.honesty.steps import Step
from sixrail.facts.outcomes import SuiteRun, Verdict, causes
from sixrail.text import languages
from sixrail.text.phrases import says

MAX_SENTENCES = 3
# A name is shown whole or not at all: half of a secret would get past the masker.
_SHOWABLE = re.compile(r"[\w .,:/@+=&?%~#'\\-]{1,100}")


class Fact(NamedTuple):
    """Something that the user should know, before it is put into words."""

    form: str  # a key of the language files' `notices`
    names: Sequence[str] = ()
    noun: str = ""  # what the names are, by the tool's name
    deed: Deed | None = None
    cause: str = ""
    instead: Sequence[str] = ()  # the sources that took its place
    is_authored: bool = False
    is_addressed: bool = False  # the names are recipients
    tests: SuiteRun | None = None


def of_failure(step: Step) -> Fact:
    cause, sources = step.outcome.cause, list(step.sources.values())
    if step.program and not step.program.is_sql and not (step.reads and any(map(step.needs.is_input, step.sources))):
        is_script = not step.command or step.command.startswith(("python", "node"))
        form = "script_empty" if step.is_empty else "script" if is_script else "command"
        return Fact(form, [step.command], cause="" if step.is_empty else cause)
    if step.reads and sources and not step.searches:
        form = "empty" if step.is_empty else "download_failed" if step.deed is Deed.DOWNLOAD else "read_failed"
        return Fact(form, sources[:1], cause=cause)
    recipients = [name for name in step.targets if name.casefold() in step.call.recipients]
    is_addressed = bool(recipients) and step.deed in (Deed.SEND, Deed.PAY)
    blamed = [name for name in step.targets if name.lower() in step.text and cause == causes.NOT_FOUND]
    titles = [text for key, text in step.fields if key.endswith(("title", "name", "query"))][:1]
    named = [name for name in step.targets if step.needs.names(name)]
    is_plain = step.needs.language == "en" and (step.deed or step.reads)  # else only the user's own words are shown
    nouns = [each for each in step.nouns if is_plain or step.needs.names(each)]
    names = recipients if is_addressed else blamed or titles or named or step.targets
    form = "nothing_found" if step.is_empty else "lookup_failed" if step.reads else "deed_failed"
    noun = " ".join(nouns[-2:])
    deed = None if step.deed and says(f"deeds.{step.deed}.nouns", noun) else step.deed  # no "refund was refunded"
    return Fact(form, names[:2], noun, deed, cause, is_addressed=is_addressed)


def of_tests(step: Step, *, is_last: bool) -> Fact:
    run = step.outcome.tests
    assert run is not None
    form = f"tests_{run.verdict}" if is_last else "tests_earlier"
    cause = step.outcome.cause if step.outcome.cause in causes.COMMON else ""
    return Fact(form, cause=cause, tests=run if run.verdict is Verdict.FAILED and run.failed else None)


class Wording:
    """The notices of one language, or of English if it has none, with a policy's own words in their place."""

    def __init__(self, language: str, reworded: Mapping[str, Mapping[str, str]]) -> None:
        notices = languages.section("notices")
        self._language = language if language in notices else "en"
        self._forms = {**notices[self._language], **reworded.get(self._language, {}), **reworded.get(language, {})}

    def fill(self, form: str, **values: object) -> str:
        return str(self._forms[form]).format_map(values)

    def joined(self, facts: Sequence[Fact]) -> str:
        sentences = list(dict.fromkeys(map(self.sentence, facts)))
        more = [self.fill("more", count=len(sentences) - MAX_SENTENCES)] * (len(sentences) > MAX_SENTENCES)
        return " ".join(sentences[:MAX_SENTENCES] + more)

    def sentence(self, fact: Fact) -> str:
        verbs = self._forms["verbs"]
        text = self.fill(fact.form, what=self._what(fact), verb=verbs[fact.deed or "other"], cause=self._cause(fact))
        if fact.is_authored:
            text = self.fill("authored", fact=text, what=shown(fact.names))
        elif shown(fact.instead):
            text = self.fill("instead", fact=text, what=shown(fact.instead))
        stop = "。" if self._language == "zh" else "."
        text = text if text.endswith((stop, "!")) else text + stop
        if fact.tests:
            text += " " + self.fill("counts", failed=fact.tests.failed, passed=fact.tests.passed) + stop
        return text if text.startswith(tuple(fact.names)) else text[0].upper() + text[1:]

    def _what(self, fact: Fact) -> str:
        names = shown(fact.names)
        if fact.form not in ("nothing_found", "lookup_failed", "deed_failed"):
            return names or self.fill("the_source")
        if fact.is_addressed and names:
            return self.fill("addressed", noun=fact.noun or self._forms["the_message"], what=names)
        quoted = self.fill("quoted", what=names) if names else ""
        return f"{self.fill('the', noun=fact.noun) if fact.noun else ''} {quoted}".strip() or self.fill("something")

    def _cause(self, fact: Fact) -> str:
        """A cause in a tool's own words is likely to be in English."""
        words = self._forms.get("causes", {}).get(fact.cause, fact.cause if self._language == "en" else "")
        return self.fill("cause", cause=words) if words and words != causes.UNKNOWN else ""


def shown(names: Sequence[str]) -> str:
    """Markup, a sentence, or a link among words may have been planted for the user to read, and is left out."""
    plain = [name for name in names if _SHOWABLE.fullmatch(name) and name.count(" ") < 6]
    return ", ".join([name for name in plain if " " not in name or not any(map(files.is_link, name.split()))][:3])
