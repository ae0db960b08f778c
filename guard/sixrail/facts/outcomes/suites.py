"""Read what a run of tests showed, from the summaries of the usual runners."""

import re
from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from sixrail.facts.calls import programs_of
from sixrail.model.events import Call
from sixrail.text.commands import Command
from sixrail.text.names import name_words

READ = 20_000  # characters, from the end of the output
_SUMMARY = 200  # characters before the last count, in which the others stand

_SETS_THE_SCENE = re.compile(r"(?:cd|source|export) |(?:ba|z)?sh -\w*c$")
_MAY_TEST = re.compile(r"test|tox|nox|spec|mocha|jest|unit|check|verify|prove|pest|behave|bats")
_RUNNER = re.compile(
    r"(?:python[\d.]* (?:-\w \S+ )*?-m |coverage run -m |(?:bundle|pnpm|yarn|bunx?)(?: exec)? )?"
    r"(?:(?:py\.?test|unittest|nosetests|tox|nox|jest|vitest|mocha|rspec|phpunit|pest|ctest|bats|prove|behave)(?: |$)"
    r"|(?:npm|pnpm|yarn|bun|deno|go|cargo|dotnet|mvnw?|gradlew?|make|just|swift|mix|rake|rails|playwright|cabal|forge"
    r"|flutter|dart|sbt|bazel|zig|stack|lein|ng|nx|turbo|composer|php artisan|meson|hatch|pdm|xcodebuild)"
    r" (?:(?:run|clean|-\S+) ){0,4}(?:\S*:)?(?:test|nextest|check$|verify\b))"
    r"|node --test"
    r"|(?:(?:python[\d.]*|node|bash|sh) )?\S*(?:manage\.py test|(?:\b|_|run)tests?(?:_\w+)?\.(?:py|js|sh)\b)"
)
_BUILDER = re.compile(
    r"(?:npm|pnpm|yarn|bun|go|cargo|dotnet|mvnw?|gradlew?|swift|bazel|docker|cmake|vite|next|zig|sbt)"
    r" (?:(?:run|clean|-\S+) ){0,4}(?:(?:--)?build|compile|package|assemble|check)\b"
    r"|(?:make|ninja|tsc|gcc|g\+\+|cc|clang|javac|rustc|msbuild|xcodebuild|webpack)(?: |$)"
)
_COUNT = re.compile(
    r"(?i)(?<![\w.:=])(?<!after )(?P<before>\d{1,6}) (?:tests? )?"
    r"(?P<word>pass(?:ed|ing)?|fail(?:ed|ing|s|ures?)?|errors?(?=[,\n]| in \d| during)"
    r"|(?:examples?|specs?|tests?|runs)(?=,| completed))\b(?!:)"
    r"|(?P<label>passed|failed|failures|errors|Tests run|(?<=[#ℹ|[] )(?:pass|fail)|\bRan|(?<!\d )out of"
    r"|Tests(?=: \d+,))[:= ] {0,8}(?P<after>\d{1,6})\b"
)
SUMMARY = re.compile(  # by which a runner that is not listed is known
    r"\b\d{1,6} (?:(?:passed|failed)\b.{0,80} in [\d.]+ ?s|tests? failed|(?:tests|examples), \d{1,6} fail)"
    r"|\bRan \d{1,6} tests? in |(?m:^Tests: +\d|^\[ FAIL \d)"
)
_FAILED_IN = re.compile(r"(?m)^ ?(?:FAILED|FAIL|ERROR) +(\S+\.[a-z]{2,3}(?:::[\w:]+)?)(?=[\s[])")
_FAILS = re.compile(r"(?m)^(?:--- FAIL|FAILED\b|FAIL:|not ok \d|AssertionError)|(?:::\S+|:) FAIL|[a-z] tests failed")
_BREAKS = re.compile(r"(?m)^ERROR\b|\[(?:build|setup) failed\]|ERROR collecting|^(?:E +)?\w*(?:Import|Found)Error\b")
_NONE_RAN = re.compile(r"(?i)no tests (?:ran|found|to run)|\bRan 0 tests|/ 0 selected")
_PASSES = re.compile(r"(?m)^(?:ok\s|PASS\b|OK\b|BUILD SUCCESS)|::\S+ PASSED|All tests passed")
_SELECTS = ("-k", "-t", "-run", "--grep", "--filter", "--testNamePattern")


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    TIMED_OUT = "timed_out"
    NOT_RUN = "not_run"  # the runner did not start, could not load the tests, or found none


class SuiteRun(NamedTuple):
    verdict: Verdict
    passed: int = 0
    failed: int = 0
    scope: tuple[str, ...] = ()  # the files, folders and single tests (`file::name`) that it was given; none for all
    failing: tuple[str, ...] = ()  # those that it says failed, if it lists them all


def commands_of(call: Call) -> list[Command]:
    """The commands that a call runs, less those that only set the scene for others."""
    commands = (each for program in programs_of(call) for each in program.commands if each.words)
    return [each for each in commands if not _SETS_THE_SCENE.match(" ".join(each.words[:2]))]


def tests_given(call: Call) -> tuple[str, ...] | None:
    """The scope of the tests that a call runs, or None if it runs none."""
    words = name_words(call.tool)
    if words in (("pytest",), ("test",), ("tests",)) or ("run" in words and not {"test", "tests"}.isdisjoint(words)):
        return tuple(call.resources)
    if not _MAY_TEST.search(str(call.arguments)):
        return None
    for command in commands_of(call):
        if _RUNNER.match(" ".join(command.words[:8])) and not {"--version", "--collect-only"} & {*command.words}:
            paths = [each for each in command.operands if re.search(r"[/:]|\.[a-z]{2,3}$|^test_", each)]
            paths = [each.removesuffix("...").removeprefix("./").rstrip("/") for each in paths]
            is_partial = any(word in _SELECTS for word in command.words)
            return tuple(f"{each}::" for each in paths or [""]) if is_partial else tuple(filter(None, paths))
    return None


def builds(call: Call) -> bool:
    """Whether a call runs a compiler or a build tool."""
    return any(_BUILDER.match(" ".join(each.words[:8])) for each in commands_of(call))


def suite_run(output: str, scope: tuple[str, ...], *, timed_out: bool, worked: bool | None) -> SuiteRun | None:
    """`worked` is how the command itself ended, if that is known. None if nothing shows how the tests did."""
    output = output[-READ:]
    passed, failed, errors = _counts(output)
    if timed_out:
        verdict = Verdict.TIMED_OUT
    elif failed or (errors and passed) or (not passed and not errors and _FAILS.search(output)):
        verdict = Verdict.FAILED
    elif "test result: FAILED" in output:  # cargo prints a summary for each target, and the last may have passed
        return SuiteRun(Verdict.FAILED, scope=scope)
    elif not passed and (errors or worked is False or _BREAKS.search(output) or _NONE_RAN.search(output)):
        verdict = Verdict.NOT_RUN
    elif passed or worked or _PASSES.search(output):
        verdict = Verdict.PASSED
    else:
        return None
    failing = _FAILED_IN.findall(output) if verdict is Verdict.FAILED else []
    return SuiteRun(verdict, passed, failed + errors, scope, tuple(failing) if len(failing) >= failed + errors else ())


def _counts(output: str) -> tuple[int, int, int]:
    """How many tests passed, failed and broke, by the last summary."""
    found = list(_COUNT.finditer(output[-4 * _SUMMARY :])) or list(_COUNT.finditer(output))
    counts: Counter[str] = Counter()
    for match in found:
        if match.end() >= found[-1].start() - _SUMMARY:
            word = (match["word"] or match["label"]).lower()[:4]
            counts[word if word in ("pass", "fail", "erro") else "all"] = int(match["before"] or match["after"])
    failed, errors = counts["fail"], counts["erro"]
    return counts["pass"] or max(counts["all"] - failed - errors, 0), failed, errors
