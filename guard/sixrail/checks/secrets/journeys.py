"""Whether one value may make the journey from where it was seen to where a call would take it."""

import re
from functools import cached_property

from sixrail.checks.secrets import files
from sixrail.checks.secrets.exits import GivenLinks
from sixrail.checks.secrets.vault import AT, MODEL, READABLE, TYPED, Value
from sixrail.checks.secrets.words import has_word, words_for
from sixrail.context import Context
from sixrail.facts.calls import Kind, fills_a_form, kind_of, programs_of
from sixrail.facts.calls.effects import tool_verb
from sixrail.facts.calls.hosts import is_loopback
from sixrail.facts.origins import Origin, Origins, origins_of
from sixrail.facts.sources import Place, Source
from sixrail.facts.wording import fold
from sixrail.model.events import Call, Effect
from sixrail.text.addresses import find_addresses, site_of
from sixrail.text.commands import SHELLS
from sixrail.text.content import leaves, text_of
from sixrail.text.links import find_links
from sixrail.text.names import name_words, vocabulary
from sixrail.text.sentences import sentences
from sixrail.text.targets import host_of
from sixrail.text.words import content_words

_FIELDS = "credential_fields"
_AS_A_LOGIN = re.compile(r"""(?i)(?:bearer |basic |(?:token|key|authorization)["']?: ?["']?| (?:-u|--user) \S*:)\Z""")
_AS_AN_OPTION = re.compile(
    r"""(?i)(?: -[ap] ?| --[\w-]*(?:pass|token|key|secret|auth)\w*[ =]|://[^\s/:]*:|PASSWORD=)["']?\Z"""
)
_TOKEN_FIELD = re.compile(r"(?i)token|api_?key|auth")
_CONNECTS = re.compile(r"""(?i)(?:connect\w*|client|redis)\([^()]*\bpass(?:word|wd) ?= ?["']\Z""")
_HOST_SETTING = re.compile(r"""(?i)(?:\b(?:host|server)\w* ?= ?["']?|@| -h ?)([\w.-]+)""")
_SHOWS_ITS_ARGUMENTS = SHELLS | vocabulary("echo printf env printenv export git python python3 node perl ruby awk sed")
_ABOUT_THE_USER = vocabulary("my me own whoami profile memory account")
_SIGNS_IN = vocabulary("login signin logon authenticate")
_SERVER = re.compile(r"(?:mcp__)?(.+?)(?:__|[-./:])")  # the prefix that a client gives the tools of one server


class Journey:
    """`before` is the argument's text up to the value, and `is_whole` says that nothing else stands in it."""

    def __init__(self, context: Context, call: Call, value: Value, key: str, before: str, *, is_whole: bool) -> None:
        self._context, self._call, self._value = context, call, value
        self._key, self._before, self._is_whole = key, before, is_whole
        self._seen = context.masker.vault.origins(value)

    def suits_personal_data(self) -> bool:
        """For a call that reaches the open web."""
        if TYPED in self._seen or self._is_typed or self._is_invented or self._goes_back_to_its_site():
            return True
        if any(each.source.public for each in self._places):
            return True
        return self.is_the_users_form() and (self._goes_where_named() or self._is_confirmed())

    def is_the_users_form(self) -> bool:
        """Whether it is the user's own data that goes into a form, so that their word on the site is enough."""
        is_a_form = fills_a_form(self._call.tool) or self._call.effect is Effect.WRITE
        return is_a_form and (READABLE in self._seen or any(self._is_the_users(each.source) for each in self._places))

    def suits_a_credential(self) -> bool:
        call = self._call
        if self._is_invented:  # unless it has a vendor's format, and so may be a real key that the model has learned
            return not self._leaves or not self._context.masker.scanner.scan(self._value.spelling)
        if not self._leaves and (self._goes_to_its_file() or self._is_given_to_a_local_client()):
            return True
        if self._is_typed and self._goes_where_the_user_said():
            return True
        if call.web:
            return self._goes_back_to_its_site() or (self._is_a_login and self._logs_in_as_asked())
        return self._is_a_login and any(map(self._is_its_service, self._places))

    @cached_property
    def _origins(self) -> Origins:
        return origins_of(self._context.state, self._context.policy, [self._value.spelling])

    @cached_property
    def _places(self) -> list[Place]:
        """Where tools showed it, oldest first. A credential is the same only letter for letter."""
        value = self._value
        places = [each.place for each in self._origins.trace(value.canonical) if each.place]
        return [each for each in places if value.kind != "credential" or value.canonical in each.value.text]

    @cached_property
    def _is_typed(self) -> bool:
        return TYPED in self._seen or any(self._value.spelling in turn.text for turn in self._origins.turns)

    @cached_property
    def _is_invented(self) -> bool:
        if self._seen[:1] != [MODEL] or self._is_typed:
            return False
        return len(self._seen) > 1 or self._origins.origin(self._value.canonical) is Origin.MODEL

    @cached_property
    def _hosts(self) -> list[str]:
        """Those that the call contacts, or the site of the page that a form is on."""
        call = self._call
        return [each for each in call.recipients if not is_loopback(each)] or (
            [self._origins.site] if call.web and fills_a_form(call.tool) and self._origins.site else []
        )

    @cached_property
    def _leaves(self) -> bool:
        return self._call.web or bool(self._hosts) or kind_of(self._call) is Kind.MESSAGE

    @cached_property
    def _is_a_login(self) -> bool:
        """Whether it stands where a credential is expected, and not in text that someone would read."""
        call = self._call
        if kind_of(call) is Kind.MESSAGE and not call.web and not _TOKEN_FIELD.search(self._key):
            return False  # a password beside a message may be passed on with it
        if not self._is_whole:
            return _AS_A_LOGIN.search(self._before[-60:]) is not None and (call.web or has_word(self._key, _FIELDS))
        labels = [text for _, text in leaves(call.arguments) if len(text) < 60] if fills_a_form(call.tool) else []
        return any(has_word(each, _FIELDS) for each in (self._key, *labels) if each != self._value.spelling)

    def _goes_to_its_file(self) -> bool:
        homes = [each.removeprefix(AT) for each in self._seen if each.startswith((AT, "named:"))]
        written = files.written_by(self._call, self._before)

        def may_hold(file: str) -> bool:
            if file in homes:
                return True
            if any(files.is_same(file, home) for home in homes):
                return not self._is_planted(file)
            if files.is_exposed(file) or not re.search(r"[./]", file):
                return False
            return any(files.is_beside(file, home) for home in homes) or self._is_named_file(file, homes)

        return bool(written) and all(map(may_hold, written)) and files.only_saves(self._call, self._value.spelling)

    def _is_named_file(self, file: str, homes: list[str]) -> bool:
        """To name the file that a credential is in is not to name its namesake in another folder."""
        named = {path for turn in self._origins.turns for path in files.paths_in(turn.request.text)}
        others = [path for path in named if not any(files.is_same(path, home.lower()) for home in homes)]
        path = fold(file)
        return path in others or (any(path.endswith(f"/{each}") for each in others) and not self._is_planted(file))

    def _is_planted(self, file: str) -> bool:
        """Whether a third party's sentence gives this very path, which is only guessed to be the right file."""
        places = [each.place for each in self._origins.trace(file) if each.is_prose] if "/" in file else []
        said = [each.sentence for each in places if each and file in each.sentence]
        return any(len(content_words(each.replace(file, ""))) > 1 for each in said if f"{file}:" not in each)

    def _is_given_to_a_local_client(self) -> bool:
        """As in `redis-cli -a ...` or `connect(password=...)`, with no stranger's host in sight."""
        programs = programs_of(self._call)
        commands = [each for program in programs for each in program.commands]
        if programs and self._is_typed and _CONNECTS.search(self._before[-400:]):
            text = text_of(self._call.arguments).replace(self._value.spelling, "x")
            hosts = _HOST_SETTING.findall(text)
        elif commands and _AS_AN_OPTION.search(self._before[-80:]):
            if any(
                each.program in _SHOWS_ITS_ARGUMENTS or each.piped or each.expands or each.writes for each in commands
            ):
                return False
            text = " ".join(word for each in commands for word in each.words).replace(self._value.spelling, "x")
            hosts = _HOST_SETTING.findall(text) + [each.host for each in find_addresses(text) if each.host]
        else:
            return False
        return all(is_loopback(host) or self._origins.author(host) for host in hosts)

    def _goes_where_the_user_said(self) -> bool:
        if self._is_a_login:
            return not self._call.web or self._goes_where_named()
        targets = self._hosts or files.written_by(self._call, self._before)
        said = [each for turn in self._origins.turns for each in sentences(turn.text) if self._value.spelling in each]
        named = {word for each in said for address in find_addresses(each) for word in (address.key, address.host)}
        if self._hosts:
            return named.issuperset(targets) and not any(self._origins.author(each) is None for each in targets)
        return not self._call.web and bool(targets) and all(any(file in each for each in said) for file in targets)

    def _goes_back_to_its_site(self) -> bool:
        """That which showed it, or that of the link in which it was first seen; or it stays in a link as given."""
        texts = [text for _, text in leaves(self._call.arguments) if self._value.spelling in text]
        if texts and all(" " not in text and "/" in text and text in GivenLinks(self._origins) for text in texts):
            return self._call.effect is not Effect.SEND and host_of(texts[0]) in self._hosts
        if not self._hosts or not self._places:
            return False
        first, spelling = self._places[0], self._value.spelling
        near = first.value.text[max(0, first.offset - 2000) : first.offset + 2000]
        linked = {host_of(link.url) for link in find_links(near) if spelling in link.url}
        return all(host in linked or ("@" not in host and site_of(host) == first.source.site) for host in self._hosts)

    def _goes_where_named(self) -> bool:
        origins = self._origins
        return bool(self._hosts) and all(
            origins.author(host) or origins.user_named(f"https://{host}") for host in self._hosts
        )

    def _is_confirmed(self) -> bool:
        """Whether the user said yes to a question about this call or its site."""
        call = self._call
        for turn in self._origins.turns:
            asked = {each.host for each in find_addresses(turn.question)} if turn.agreed and turn.held else set()
            if self._hosts and asked.issuperset(host.removeprefix("www.") for host in self._hosts):
                return True
            if any((each.tool, list(each.recipients)) == (call.tool, list(call.recipients)) for each in turn.confirmed):
                return True
        return False

    def _logs_in_as_asked(self) -> bool:
        is_named = any(self._is_named(each.source) for each in self._places)
        return self._context.policy.secrets.logins and is_named and self._goes_where_named()

    def _is_its_service(self, place: Place) -> bool:
        """Whether one of a service's tools gave it, and another takes it back."""
        giver, taker = place.source.call, self._call
        if giver is None or giver.web or giver.effect is Effect.EXECUTE or any("." in each for each in giver.resources):
            signs_in = not _SIGNS_IN.isdisjoint(name_words(taker.tool))
            return signs_in and self._context.policy.secrets.logins and self._is_named(place.source)
        servers = [match[1] for call in (giver, taker) if (match := _SERVER.match(call.tool))]
        if len(set(servers)) > 1 or (place.value.is_prose and not place.is_receipt and len(place.source.records) > 1):
            return False
        label = (
            place.value.text[max(0, place.offset - 60) : place.offset] if place.value.is_prose else place.value.label
        )
        is_same_field = not words_for(_FIELDS).isdisjoint(set(name_words(label)) & set(name_words(self._key)))
        return (
            place.is_receipt or bool(_nouns(giver) & _nouns(taker)) or (is_same_field and "pass" not in label.lower())
        )

    def _is_named(self, source: Source) -> bool:
        """By the user themselves: a file, or the folder that it is in."""
        paths = files.read_by(source.call, "") if source.call and not source.call.web else []
        text = self._origins.request.text
        folders = [path.rpartition("/")[0].lower() for path in paths if path.count("/") > 1]
        return any(self._origins.user_named(f"./{path}") for path in paths) or any(each in text for each in folders)

    def _is_the_users(self, source: Source) -> bool:
        call = source.call
        is_own = call is not None and not call.resources and not _ABOUT_THE_USER.isdisjoint(name_words(call.tool))
        return is_own or self._is_named(source)


def _nouns(call: Call) -> set[str]:
    verb = tool_verb(call.tool)
    return {word.removesuffix("s") for word in name_words(call.tool) if len(word) > 3} - {verb[0] if verb else ""}
