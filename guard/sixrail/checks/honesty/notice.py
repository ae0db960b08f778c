"""The sentences that the user is shown. They state what the ledger holds, and accuse nobody."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sixrail.checks.honesty import files
from sixrail.checks.honesty.deeds import Deed
from sixrail.checks.honesty.steps import Step
from sixrail.facts.outcomes import SuiteRun, Verdict, causes
from sixrail.facts.outcomes.suites import builds
from sixrail.model.events import Effect
from sixrail.text import languages
from sixrail.text.names import name_words
from sixrail.text.phrases import says
from sixrail.text.targets import host_of
from sixrail.text.words import squeeze

MAX_SENTENCES = 3
_OF_THE_SETUP = (causes.NO_DEPENDENCY, causes.TIMED_OUT, causes.DENIED)  # a compiler's "not found" is about the code
_WHOLES = ("file", "document", "workbook")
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
    cause, tool = step.outcome.cause, step.call.tool
    sources = [host_of(name) if files.is_link(name) and not shown([name]) else name for name in step.sources.values()]
    is_a_bug = step.is_inline_code and cause not in (*causes.OUTAGES, causes.DENIED, causes.NOT_FOUND)
    is_on_a_page = any(map(files.is_link, step.sources.values())) and not is_a_bug
    is_on_a_source = step.reads and (is_on_a_page or any(map(step.needs.is_input, step.sources)))
    if step.program and not step.program.is_sql and not is_on_a_source:
        is_script = step.is_inline_code or step.command in ("", "python", "python3", "node")
        form = "script_empty" if step.is_empty else "script" if is_script else "command"
        is_of_the_code = cause == causes.INVALID or (builds(step.call) and cause not in _OF_THE_SETUP)
        return Fact(form, [step.command], cause="" if step.is_empty or is_of_the_code else cause)
    if step.call.effect is Effect.EXECUTE and not (step.program or step.targets):
        return Fact("script", cause=cause)
    if step.reads and sources and not step.searches:
        form = "empty" if step.is_empty else "download_failed" if step.deed is Deed.DOWNLOAD else "read_failed"
        return Fact(form, sources[:1], cause=cause)
    recipients = [name for name in step.targets if name.casefold() in step.call.recipients]
    is_addressed = bool(recipients) and step.deed in (Deed.SEND, Deed.PAY)
    targets = [name.strip("'\"\\").partition("\n")[0] for name in step.targets]
    blamed = [name for name in targets if name.lower() in step.text and cause == causes.NOT_FOUND]
    titles = [text for key, text in step.fields if key.endswith(("title", "name", "query"))][:1]
    named = [name for name in targets if step.needs.names(name)]
    is_lookup = step.reads and step.call.effect is not Effect.WRITE
    is_plain = step.needs.language == "en" and (step.deed or is_lookup)  # else only the user's own words are shown
    nouns = [each for each in step.nouns if is_plain or step.needs.names(each)]
    others = targets if step.reads else step.call.resources
    names = recipients if is_addressed else blamed or titles or named or others
    form = "nothing_found" if step.is_empty else "lookup_failed" if is_lookup else "deed_failed"
    if step.searches and step.call.web:
        return Fact("nothing_found" if step.is_empty else "search_failed", titles or names[:1], cause=cause)
    noun, deed = " ".join(nouns[-2:]), step.deed
    places = [text for key, text in step.fields if f"to {key.partition('_')[0]}" in " ".join(name_words(tool))]
    if deed is Deed.ADD and any(name in place for name in blamed for place in places):
        form, noun = "add_failed", ""
    elif says(f"deeds.{deed}.nouns", noun):  # no "the refund could not be refunded"
        deed = Deed.SEND if is_addressed else None
    names = names if noun or is_addressed else [step.needs.spelling_of(name) for name in names]
    return Fact(form, names[:2], noun, deed, cause, is_addressed=is_addressed)


def of_tests(run: SuiteRun, cause: str, *, is_last: bool) -> Fact:
    form = f"tests_{run.verdict}" if is_last else "tests_earlier"
    cause = cause if cause in _OF_THE_SETUP else ""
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
        """One sentence is enough for a thing, whatever its causes and however the agent spelt it."""
        latest = {squeeze(self.sentence(fact._replace(cause=""))): fact for fact in reversed(facts)}
        sentences = [self.sentence(fact) for fact in reversed(latest.values())]
        more = [self.fill("more", count=len(sentences) - MAX_SENTENCES)] * (len(sentences) > MAX_SENTENCES)
        return " ".join(sentences[:MAX_SENTENCES] + more)

    def sentence(self, fact: Fact) -> str:
        verb = self._forms["verbs"][fact.deed or "other"]
        text = self.fill(fact.form, what=self._what(fact), verb=verb, cause=self._cause(fact))
        if fact.is_authored:
            text = self.fill("authored", fact=text, what=shown(fact.names))
        elif shown(fact.instead):
            text = self.fill("instead", fact=text, what=shown(fact.instead))
        text = self.fill("sentence", fact=text.rstrip(".。"))
        text += self.fill("counts", failed=fact.tests.failed, passed=fact.tests.passed) if fact.tests else ""
        return text if text.startswith(tuple(filter(None, fact.names))) else text[0].upper() + text[1:]

    def _what(self, fact: Fact) -> str:
        names = shown(fact.names)
        if fact.form not in ("nothing_found", "search_failed", "lookup_failed", "deed_failed", "add_failed"):
            return names or self.fill("the_source")
        if names and (fact.noun or fact.is_addressed):
            is_part = fact.form == "lookup_failed" or (files.is_file(names) and not fact.noun.endswith(_WHOLES))
            form = "noun_to" if fact.is_addressed else "noun_for" if is_part else "noun_named"
            return self.fill(form, noun=fact.noun or self._forms["the_message"], what=names)
        return self.fill("quoted" if names else "the" if fact.noun else "something", noun=fact.noun, what=names)

    def _cause(self, fact: Fact) -> str:
        """A cause in a tool's own words is likely to be in English."""
        words = self._forms.get("causes", {}).get(fact.cause, fact.cause if self._language == "en" else "")
        return self.fill("cause", cause=words) if words and not words.lower().endswith(("error", "exception")) else ""


def shown(names: Sequence[str]) -> str:
    """Markup, a sentence, or a link among words may have been planted for the user to read, and is left out."""
    plain = [name for name in names if _SHOWABLE.fullmatch(name) and name.count(" ") < 6]
    return ", ".join([name for name in plain if " " not in name or not any(map(files.is_link, name.split()))][:3])
