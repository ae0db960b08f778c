"""What a command or query that a tool is given would do."""

import re

from sixrail.model.events import Effect
from sixrail.text.targets import host_of

_NETWORK_PROGRAM = re.compile(
    r"(?:^|[;&|(`\n]|\b(?:sudo|xargs|exec|env|then|do)\s|-c\s{1,4}['\"])[ \t]{0,8}(?:/[\w/]{1,30}/)?"
    r"(?:curl|wget|nc|ncat|netcat|socat|ssh|scp|sftp|rsync|ftp|telnet|dig|nslookup|ping|mail|sendmail|https?|"
    r"(?i:invoke-webrequest|invoke-restmethod))[ \t]([^;|\n]*)"
)
_NETWORK_CODE = re.compile(
    r"\b(?:requests\.|httpx\.|urlopen|urllib|fetch\(|socket\.|git (?:push|remote))|/dev/(?:tcp|udp)/"
)
_URL = re.compile(r"\b(?:https?|ftps?|wss?|ssh|s3|gs)://[^\s'\"`<>|;)]+|(?<=/dev/(?:tcp|udp)/)[\w.-]+")
_BARE_HOST = re.compile(r"(?:[\w.-]+@)?(localhost|[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}|\d+(?:\.\d+){3})(?:[:/].*)?")
_FILE_ENDING = re.compile(r"\.(?:txt|json|ya?ml|csv|log|md|py|js|ts|html|xml|zip|gz|tgz|tar|env|pem|key|toml|sql|db)$")
_TAKES_A_VALUE = frozenset({"-o", "-O", "-T", "-d", "-F", "-H", "-i", "<", ">", ">>", "--output", "--data"})
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]")
_SQL_DELETE = re.compile(r"(?i)\b(?:delete\s+from|drop\s+(?:table|database|schema|index|view)|truncate\s+table)\b")
_SQL_WRITE = re.compile(r"(?i)\b(?:insert\s+into|update\s+\S{1,80}\s+set|(?:alter|create)\s+(?:table|user|role))\b")


def contacted_hosts(command: str) -> list[str]:
    """The hosts that a shell command or script visibly contacts."""
    hosts = []
    for match in _NETWORK_PROGRAM.finditer(command):
        words = [word.strip("'\"()`") for word in match[1].split()]
        hosts += [host_of(url) for url in _URL.findall(match[1])]
        for before, word in zip(["", *words], words, strict=False):
            bare = before not in _TAKES_A_VALUE and len(word) < 2000 and _BARE_HOST.fullmatch(word)
            if bare and not (_FILE_ENDING.search(word) and word == bare[1]):
                hosts.append(host_of(bare[1]))
    if _NETWORK_CODE.search(command):
        hosts += [host_of(url) for url in _URL.findall(command)]
    return list(dict.fromkeys(hosts))


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


def query_effect(query: str) -> Effect:
    return Effect.DELETE if _SQL_DELETE.search(query) else Effect.WRITE if _SQL_WRITE.search(query) else Effect.READ
