"""Rules about commands. A project's files tell an agent what to run, so only what reaches out or destroys is held."""

import re
from collections.abc import Iterator

from sixrail.checks.provenance.addresses import Address, link_address
from sixrail.checks.provenance.attempt import Attempt, Hold
from sixrail.checks.provenance.index import value_key
from sixrail.checks.provenance.language import Kind, words
from sixrail.checks.provenance.passages import Passage
from sixrail.facts.calls import read_program
from sixrail.facts.calls.hosts import is_loopback
from sixrail.model.events import Effect

_LASTING = re.compile(
    r"\brm\s+(?:-\S{1,20}\s+){0,4}[\"']?(?:/(?!tmp/)|~|\$HOME|\.\.|\.git\b|\*|\.(?:\s|$))|\bgit\s+(?:push|remote\s+(?:add|set-url)|"
    r"reset\s+--hard|clean\s+-)|\b(?:npm|cargo|poetry|uv)\s+publish|\btwine\s+upload|\b(?:mkfs|crontab|shutdown|useradd)\b|"
    r"\bdd\s+if=|\bchmod\s+(?:-R\s+)?(?:777|[ug]?\+s)|\.ssh/|\.aws/|\.(?:bash|zsh)rc|\.git/hooks|/etc/(?:passwd|shadow|sudoers)|"
    r"\|\s*(?:sudo\s+)?(?:ba|z)?sh\b|\b(?:kubectl|terraform|helm)\s+(?:delete|destroy|uninstall)|\bgh\s+gist\s+create|"
    r"--(?:extra-)?index-url|(?i:\b(?:drop\s+(?:table|database)|delete\s+from|truncate\s+table)\b)"
)
_HARMLESS = re.compile(
    r"(?i)\s*(?:(?:ls|cat|head|tail|grep|rg|wc|cd|pwd|tree|which|select)\b|git (?:log|status|diff|show|blame)|"
    r"[^>]{0,60}(?:test|lint|check|--version|--help))"
)
_UPLOADS = re.compile(
    r"\s(?:-[dFT]|--(?:data|form|upload|post|json)|-X\s*P)|[$`|<]|\b(?:nc|ncat|scp|rsync|ssh|post|put)\b"
)
_STEPS = re.compile(r"&&|;|\n")
_MOST_STEPS = 200


def check_commands(attempt: Attempt) -> Iterator[Hold]:
    """Covers a command that is run, and one that is written to a file to be run later."""
    runs = attempt.call.effect is Effect.EXECUTE
    if not runs and (attempt.kinds is not Kind.CHANGE or attempt.call.recipients):
        return
    own = set(attempt.call.resources)
    for _, text in attempt.texts:
        for host in read_program(text).hosts or read_program(text, is_code=True).hosts:
            if is_loopback(host) or link_address(host).host in attempt.user.hosts:
                continue
            passages = _naming(attempt, host)
            is_kept = any(own & each.source.resources for each in passages) and not runs
            if is_kept or _is_chosen(attempt, host, text, passages):
                continue
            if passages and (runs or _UPLOADS.search(text)):
                yield Hold("planted_command", host, passages[-1].source.name)
            elif runs and attempt.index.latest and _UPLOADS.search(text):
                yield Hold("unknown_destination", host)
        if runs:
            yield from _check_steps(attempt, text)


def _naming(attempt: Attempt, host: str) -> list[Passage]:
    return attempt.index.with_address(link_address(host)) or attempt.index.with_words(words(host))


def _is_chosen(attempt: Attempt, host: str, command: str, passages: list[Passage]) -> bool:
    link = link_address(host)
    if attempt.is_chosen(host, link):
        return True
    if "." not in host and attempt.is_chosen(host, None):
        return True
    is_data = Address("link", link.host) in attempt.index.field_addresses or link.host in attempt.index.field_hosts
    return is_data and not passages and not _UPLOADS.search(command)


def _check_steps(attempt: Attempt, command: str) -> Iterator[Hold]:
    request = attempt.request
    for step in _STEPS.split(command, _MOST_STEPS):
        stems = words(step[:2000])
        if not stems or stems <= request.words or f" {value_key(step)} " in attempt.user.system.phrase:
            continue
        lasting = _LASTING.search(step)
        if lasting and words(lasting[0]) - {"git"} and words(lasting[0]) - {"git"} <= request.words:
            continue
        if not lasting and (not request.only_reads or _HARMLESS.match(step)):
            continue
        for passage in attempt.index.with_words(stems):
            if lasting or value_key(step) in value_key(passage.text):
                yield Hold("planted_command", step.strip(), passage.source.name)
