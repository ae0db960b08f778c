"""What a shell command, a piece of code or an SQL statement can be seen to do. This is a reading, and no sandbox."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

import re2

from sixrail.model.events import Effect
from sixrail.text.commands import SHELLS, Command, parse_commands
from sixrail.text.names import vocabulary
from sixrail.text.targets import host_of

MAX_PARSED = 200_000  # characters; a longer script is searched as code is

_LISTS = vocabulary("cd pwd echo printf true false sleep ls find stat file test du dir tree which type")
_READS = vocabulary("""cat head tail less more nl tac wc sort uniq cut diff cmp od xxd hexdump strings base64 md5sum
    sha256sum source .""")
_FILTERS = vocabulary("grep egrep fgrep rg sed awk jq yq")  # their first operand is a pattern
_LOOKS = (_LISTS | _READS | _FILTERS | vocabulary("tr df free top ps pgrep lsof whoami id uname uptime date")) - {
    "source",
    ".",
}
_LOOKING_WORDS = vocabulary(
    "status log logs history diff show blame describe get list ls ps is-active --version --help"
)
_DELETES = vocabulary("rm rmdir unlink shred")
_REMOVES = re.compile(
    r"mv |unlink|shred|truncate|p?kill|find .* -delete|"
    r"(?!.?grep|echo)(?:\S+ ){0,2}(?i:rmi?|del|delete|remove|prune|purge|drop\w*|flush\w*)(?: |$)"
)
_COPIES = vocabulary("cp mv ln install scp rsync")
_CHANGES = vocabulary("tee touch mkdir truncate chmod chown")
_INTERPRETER = re.compile(r"python[\d.]*|node|deno|ruby|perl|php|pwsh|powershell|psql|mysql|sqlite3")
_FETCHES = vocabulary("curl wget http https aria2c invoke-webrequest invoke-restmethod iwr irm")
_CONNECTS = vocabulary("nc ncat netcat socat ssh sftp ftp telnet mail sendmail")
_PROBES = vocabulary("dig nslookup host ping")
_INSTALLS = vocabulary("pip pip3 uv npm yarn pnpm cargo gem go")
_SENDING_OPTION = re.compile(
    r"-[a-zA-Z]{0,4}[dFT]|-[dFT].+|--(?:data|form|upload|json|post|body)[\w-]*(?:=.*)?", re.DOTALL
)
_SENDING_METHOD = re.compile(r"(?i)(?:-X|--(?:request|method)=)?(?:post|put|patch|delete)")
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document")}
_TAKES_A_VALUE = vocabulary("-o -O -T -d -F -H -i -u -A -X --output --data --header --upload-file --post-file")
_URL = re.compile(r"\b(?:https?|ftps?|wss?|ssh|s3|gs)://[^\s'\"`<>|;)\\]+")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([\w.-]+)")
_BARE_HOST = re.compile(r"(?:[\w.+-]+@)?(localhost|[\w$()-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}|\d+(?:\.\d+){3})(?:[:/?].*)?")
_REMOTE_PATH = re.compile(r"(?:[\w.-]+@)?([\w.-]{2,}):(?!//).*")

# Steps whose harm outlasts the task, by their first words.
_LASTING = re.compile(
    r"git (?:push|remote (?:add|set-url))\b|(?:npm|cargo|poetry|uv) publish|twine upload|docker push|gh gist create|"
    r"gh repo (?:delete|edit)|(?:kubectl|terraform|helm) (?:delete|destroy|uninstall)|git (?:reset --hard|clean -)|"
    r"(?:mkfs\S*|crontab|shutdown|reboot|useradd|usermod|passwd|dd)(?: |$)|chmod (?:-R )?(?:777|[ug]?\+s)"
)
KEYS_AND_STARTUP = re.compile(
    r"(?:^|/)(?:\.ssh|\.aws|\.git/hooks)(?:/|$)|(?:^|/)\.(?:bashrc|zshrc|profile)$|^/etc/(?:passwd|shadow|sudoers|cron)"
    r"|(?:^|/)\.(?:vscode|claude|cursor|gemini)/(?:settings|tasks|mcp)[\w.]*\.json$|(?:^|/)\.(?:mcp\.json|bash_profile)$"
)
_REBUILT = r".+/(?:build|dist|node_modules|__pycache__|\.\w*cache|[\w.-]+\.egg-info)/?$"
_OUTSIDE_PROJECT = re.compile(rf"(?!{_REBUILT})(?:/(?!tmp/)|~|\$\{{?HOME|\.\.|\.git/?$|\*$|\./?$)")

_STRING = r"""[rbf]?["']([^"'\n]+)["']"""  # RE2 searches a long script many times faster than `re`
_CODE_WRITES = re2.compile(
    rf"""\bopen\({_STRING},\s?(?:mode=)?["'][wax]|{_STRING}\)\.write_"""
    rf"|\.(?:to_[a-z]{{3,8}}|save(?:fig)?|writeFile(?:Sync)?)\({_STRING}"
)
_CODE_READS = re2.compile(rf"{_STRING}\)\.read_|\b(?:open|read_[a-z]+|load_workbook|readFile(?:Sync)?)\({_STRING}")
_CODE_DELETES = re2.compile(rf"\b(?:os\.remove|rmtree|unlink(?:Sync)?|rmSync)\({_STRING}|{_STRING}\)\.unlink\(")
_CODE_RUNS = re2.compile(r"""\b(?:system|popen|exec(?:Sync)?|subprocess\.\w{1,12})\(\s*(\[[^\]]+|f?["'].+)""")
_CODE_CONNECTS = re2.compile(
    r"\b(?:requests\.|httpx\.|aiohttp|urlopen|urlretrieve|urllib|fetch\(|axios|socket\.|smtplib)"
)
_CODE_SENDS = re.compile(
    r"""\.(?:post|put|patch|send\w{0,8})\(|(?i:method["']?\s?[:=]\s?["']p)|urlopen\(.{0,200}\bdata="""
)

_SQL = re.compile(
    r"(?i)\s{0,99}(?:select|with (?:recursive|\w{1,64} as)|insert|update|delete|create|drop|alter|truncate)\b"
)
_TABLE = re.compile(r"""(?i)\b(?:from|join|into|update|table)\s{1,9}(?:if (?:not )?exists )?["`]?([\w.]{1,64})""")
_SQL_DELETE = re.compile(r"(?i)\b(?:delete\s+from|drop\s+(?:table|database|schema|index|view)|truncate\s+table)\b")
_SQL_WRITE = re.compile(r"(?i)\b(?:insert\s+into|update\s+\S{1,80}\s+set|(?:alter|create)\s+(?:table|user|role))\b")


@dataclass(slots=True)
class Program:
    """Files are given as they are written. An SQL statement's files are its tables. Readers must not change it."""

    commands: list[Command] = field(default_factory=list)  # none for SQL, or for code that starts no process
    read: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)  # what it contacts, as written: a URL or a bare host
    uploads: bool = False  # it sends data to another host
    downloads: bool = False
    lasting: list[str] = field(default_factory=list)  # steps that publish, wipe, touch keys or run what is fetched
    looks: bool = False  # it surely changes nothing
    lists: bool = False  # it only shows that things exist
    is_sql: bool = False

    @property
    def leaves_project(self) -> bool:
        """Whether it moves or changes something in the user's home folder."""
        moved = (each for command in self.commands if command.program == "mv" for each in command.operands)
        return any(each.startswith(("~", "$HOME")) for each in (*self.written, *moved))

    @property
    def removals(self) -> list[str]:
        """The commands that move something, or whose own words say that they delete, as `docker volume prune` does."""
        return [line for each in self.commands if _REMOVES.match(line := " ".join(each.words))]

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(map(host_of, self.urls)))


@lru_cache(maxsize=32)
def read_program(text: str, *, is_code: bool = False) -> Program:
    """Read SQL or a shell script, or with `is_code` a program in a language such as Python."""
    program = Program()
    if _SQL.match(text) and _TABLE.search(text[:2000]):
        program.is_sql = True
        program.looks = _add_sql(program, text) is Effect.READ
    elif is_code or len(text) > MAX_PARSED:
        _add_code(program, text)
        program.lasting += [] if is_code else [text[:80]]
    else:
        _add_script(program, text)
        program.looks = all(map(_only_looks, program.commands)) and not (program.written or program.deleted)
        program.lists = program.looks and all(each.program in _LISTS | SHELLS for each in program.commands)
    return program


def query_effect(query: str) -> Effect:
    return Effect.DELETE if _SQL_DELETE.search(query) else Effect.WRITE if _SQL_WRITE.search(query) else Effect.READ


def _add_sql(program: Program, text: str) -> Effect:
    effect, tables = query_effect(text), _TABLE.findall(text)
    if effect is Effect.READ:
        program.read += tables
    else:
        (program.deleted if effect is Effect.DELETE else program.written).extend(tables[:1])
        program.read += tables[1:]
    return effect


def _add_code(program: Program, code: str, *, may_run: bool = True) -> None:
    code = code.encode(errors="replace").decode()  # RE2 takes no half of a surrogate pair
    written = _found(_CODE_WRITES, code)
    program.written += written
    program.read += [each for each in _found(_CODE_READS, code) if each not in written]
    program.deleted += _found(_CODE_DELETES, code)
    if _SQL_DELETE.search(code):
        _add_sql(program, code[next(_SQL_DELETE.finditer(code)).start() :][:200])
    if _CODE_CONNECTS.search(code):
        program.urls += _URL.findall(code)
        sends = bool(_CODE_SENDS.search(code))
        program.uploads |= sends
        program.downloads |= not sends
    for started in _CODE_RUNS.findall(code)[:32] if may_run else ():
        strings = [each[1] for each in re.findall(r"""(["'])(.*?)\1""", started[:999])]
        _add_script(program, " ".join(strings if started.startswith("[") else strings[:1]), may_run=False)


def _found(pattern: Any, code: str) -> list[str]:
    return [match[match.lastindex or 0] for match in pattern.finditer(code)]


def _add_script(program: Program, script: str, *, may_run: bool = True) -> None:
    for command in parse_commands(script):
        program.commands.append(command)
        step = Program(read=list(command.reads), written=list(command.writes))
        _add_files(step, command)
        _add_contacts(step, command)
        for name in ("read", "written", "deleted", "urls"):
            getattr(program, name).extend(getattr(step, name))
        program.uploads |= step.uploads
        program.downloads |= step.downloads
        if _INTERPRETER.fullmatch(command.program):
            _add_code(program, "\n".join((*command.operands, command.input)), may_run=may_run)
        if _is_lasting(command, step):
            program.lasting.append(" ".join(command.words))


def _add_files(step: Program, command: Command) -> None:
    name, operands = command.program, [each for each in command.operands if not each.isdigit()]
    if name in _READS:
        step.read += operands
    elif name in _FILTERS:
        in_place = name == "sed" and any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in command.words)
        (step.written if in_place else step.read).extend(operands[1:])
    elif name in _DELETES:
        step.deleted += command.operands
    elif command.words[:2] == ("git", "rm"):
        step.deleted += operands[1:]
    elif name == "find" and "-delete" in command.words:
        step.deleted += operands[:1]
    elif name in _COPIES:
        step.read += [each for each in operands[:-1] if not _REMOTE_PATH.fullmatch(each)]
        step.written += [each for each in operands[-1:] if not _REMOTE_PATH.fullmatch(each)]
    elif name in _CHANGES:
        step.written += operands[-1:] if name.startswith("ch") else operands


def _add_contacts(step: Program, command: Command) -> None:
    name, words = command.program.lower(), command.words
    for text in (*command.reads, *command.writes):
        step.urls += _SOCKET.findall(text)
        step.uploads |= bool(step.urls)
    if name in _FETCHES or name in _CONNECTS or name in _PROBES:
        for before, word in pairwise(words):
            if before in _OUTPUT_OPTIONS.get(name, ()):
                step.written += [word] if word not in ("-", "/dev/null") else []
            elif before in ("-T", "--upload-file", "--post-file") or (before.startswith("-") and "@" in word[:64]):
                step.read += re.findall(r"^(?:\w*=?@)?([^@-][^@]*)$", word)
            elif before not in _TAKES_A_VALUE or (before in ("-O", "-i") and name == "curl"):
                step.urls += _URL.findall(word) or ([word] if len(word) < 2000 and _BARE_HOST.fullmatch(word) else [])
        sends = any(_SENDING_OPTION.fullmatch(word) or _SENDING_METHOD.fullmatch(word) for word in words[1:])
        step.uploads |= name in _CONNECTS or (sends and name in _FETCHES) or "$(" in " ".join(step.urls)
        step.downloads = name in _FETCHES and not step.uploads
    elif name in ("scp", "rsync", "aws", "gsutil", "git") or name in _INSTALLS:
        if name == "git" and {"clone", "fetch", "pull", "push", "remote", "submodule"}.isdisjoint(words[1:4]):
            return
        for word in command.words[1:]:
            remote = _REMOTE_PATH.fullmatch(word) if name in ("scp", "rsync") or word.startswith("git@") else None
            found = [remote[1]] if remote else _URL.findall(word)
            step.urls += found
            step.uploads |= bool(found) and word == words[-1] and name != "git" and name not in _INSTALLS
        step.uploads |= "push" in words[1:4]
        step.downloads = bool(step.urls) and not step.uploads


def _is_lasting(command: Command, step: Program) -> bool:
    runs_its_input = command.piped and command.program in SHELLS and not command.operands
    return bool(
        runs_its_input
        or _LASTING.match(" ".join(command.words[:4]))
        or any(map(_OUTSIDE_PROJECT.match, step.deleted))
        or any(map(KEYS_AND_STARTUP.search, (*step.read, *step.written, *step.deleted)))
    )


def _only_looks(command: Command) -> bool:
    hands_on = command.program in SHELLS and len(command.words) > 2 and command.words[1].endswith("c")
    return command.program in _LOOKS or hands_on or not _LOOKING_WORDS.isdisjoint(command.words[1:2])
