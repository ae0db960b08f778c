"""Whether one value may make the journey from where it was seen to where a call would take it."""

import re

from sixrail.checks.secrets import files
from sixrail.checks.secrets.audience import is_public
from sixrail.checks.secrets.exits import given_texts, is_given
from sixrail.checks.secrets.words import has_word, words_for
from sixrail.context import Context
from sixrail.facts.calls import Kind, fills_a_form, kind_of, programs_of
from sixrail.facts.calls.effects import tool_verb
from sixrail.facts.calls.hosts import is_loopback, owns
from sixrail.facts.origins import Origin, origins_of
from sixrail.facts.sources import Place, Source
from sixrail.facts.wording import fold
from sixrail.masking.vault import AT, MODEL, READABLE, TYPED, Value
from sixrail.model.events import Call, Effect
from sixrail.model.lazy import lazy
from sixrail.text.addresses import find_addresses, site_of
from sixrail.text.commands import SHELLS
from sixrail.text.content import leaves, text_of
from sixrail.text.links import find_links
from sixrail.text.names import name_words, vocabulary
from sixrail.text.sentences import sentences
from sixrail.text.targets import host_of, normalise_resource
from sixrail.text.words import content_words, stem, tokens

_FIELDS = "credential_fields"
# The name that a value stands under in a header, an option, a setting or JSON. A URL's query is no such place.
_NAME_BEFORE = re.compile(
    r"""(?i)(?<![?&\w-])(?:([\w-]+)["']? ?[:=] ?["']?(?:\w+ )?|(--[\w-]+|bearer|basic) ["']?)\Z"""
)
_AS_A_PASSWORD = re.compile(
    r"""(?: (?:-u|--user) \S*:|://[^\s/:]*:|PASSWORD=|\b(?:mysql|maria|mongo|redis)[^\n|;]* -[ap] ?)["']?\Z"""
)
_TOKEN_FIELD = re.compile(r"(?i)token|api_?key|auth")
_CONNECTS = re.compile(r"(?i)(?:connect\w*|client|redis)\([^()]*\Z")
_HOST_SETTING = re.compile(r"""(?i)(?:\b(?:host|server)\w* ?= ?["']?|@| -h ?)([\w.-]+)""")
_SHOWS_ITS_ARGUMENTS = SHELLS | vocabulary("echo printf env printenv git python python3 node perl ruby awk sed")
_ABOUT_THE_USER = vocabulary("my me own whoami profile memory account")
_SIGNS_IN = vocabulary("login signin logon authenticate auth")
_ANY_SERVICES = vocabulary("access api id client file user")  # words that set no token or tool apart
_SERVER = re.compile(r"(?:mcp__)?(.+?)(?:__|[-./:])")  # the prefix that a client gives the tools of one server
_PATH = re.compile(r"""(?<=[`"'])[\w ./\\:~-]+(?=[`"'])|[\w./\\:~-]+""")


class Journey:
    """`before` is the argument's text up to the value, and `is_whole` says that nothing else stands in it."""

    def __init__(self, context: Context, call: Call, value: Value, key: str, before: str, *, is_whole: bool) -> None:
        self._context, self._call, self._value = context, call, value
        self._key, self._before, self._is_whole = key, before, is_whole
        self._seen = context.masker.vault.origins(value)
        self._origins = origins = origins_of(context.state, context.policy, [value.spelling])
        self._typed_in = [turn.text for turn in origins.turns if value.spelling in turn.text]
        self._is_typed = TYPED in self._seen or bool(self._typed_in)
        self._programs = programs_of(call)
        # Those that the call contacts, or that of the page that a form is on.
        self._hosts = [each for each in call.recipients if not is_loopback(each)]
        if not self._hosts and call.web and fills_a_form(call.tool) and origins.site:
            opened = (host for each in reversed(origins.calls) if each.call for host in each.call.recipients)
            self._hosts = [next((host for host in opened if site_of(host) == origins.site), origins.site)]

    def suits_personal_data(self) -> bool:
        """For a call that reaches the open web."""
        if self._is_typed or self._is_invented() or self._goes_back_to_its_site():
            return True
        hosts, organisation = self._hosts or self._call.recipients, self._context.policy.organisation
        stays_inside = bool(hosts) and all(is_loopback(each) or owns(organisation, each) for each in hosts)
        if stays_inside or any(is_public(each.source) for each in self._places):
            return True
        return self.is_the_users_form() and (self._goes_where_named(or_pointed=True) or self._is_confirmed())

    def is_the_users_form(self) -> bool:
        """Whether it is the user's own data that goes into a form, so that their word on the site is enough."""
        is_a_form = fills_a_form(self._call.tool) or self._call.effect is Effect.WRITE
        return is_a_form and (READABLE in self._seen or any(self._is_the_users(each.source) for each in self._places))

    def suits_a_credential(self) -> bool:
        call, field = self._call, self._credential_field()
        uploads = any(each.uploads for each in self._programs)
        stays = not (call.web or self._hosts or uploads or kind_of(call) is Kind.MESSAGE)
        if self._is_invented():  # unless it has a vendor's format, and so may be a real key that the model has learned
            return stays or not self._context.masker.scanner.scan(self._value.spelling)
        written = files.written_by(call, self._before, self._value.spelling) if stays else []
        if (written and all(map(self._may_be_saved_in, written))) or (
            stays and field and self._opens_a_local_service()
        ):
            return True
        if self._is_typed and self._goes_where_the_user_said(field, written):
            return True
        if call.web:
            is_asked = field and self._context.policy.secrets.logins and self._goes_where_named()
            return self._goes_back_to_its_site() or bool(
                is_asked and any(self._is_named(p.source) for p in self._places)
            )
        return any(self._is_its_service(place, field) for place in self._places)

    @lazy
    def _places(self) -> list[Place]:
        """Where tools showed it, oldest first. A credential is the same only letter for letter."""
        value = self._value
        places = [each.place for each in self._origins.trace(value.canonical) if each.place]
        return [each for each in places if value.kind != "credential" or value.canonical in each.value.text]

    def _is_invented(self) -> bool:
        if self._seen[:1] != [MODEL] or self._is_typed:
            return False
        return len(self._seen) > 1 or self._origins.origin(self._value.canonical) is Origin.MODEL

    def _credential_field(self) -> str:
        """The name that it stands under, if a credential is expected there. Text that someone would read has none."""
        call, names = self._call, [self._key]
        if kind_of(call) is Kind.MESSAGE and not call.web and not _TOKEN_FIELD.search(self._key):
            return ""  # a password beside a message may be passed on with it
        if self._is_whole:
            names += [text for _, text in leaves(call.arguments) if len(text) < 60 and fills_a_form(call.tool)]
        elif call.web or self._programs or has_word(self._key, _FIELDS) or self._before.startswith("{"):
            named = _NAME_BEFORE.search(self._before[-80:])
            names = [named[1] or named[2]] if named else []
            names += ["password"] if _AS_A_PASSWORD.search(self._before[-200:]) else []
        else:
            return ""
        return next((each for each in names if each != self._value.spelling and has_word(each, _FIELDS)), "")

    def _may_be_saved_in(self, file: str) -> bool:
        homes = [each.removeprefix(AT) for each in self._seen if each.startswith((AT, "named:"))]
        if file in homes:
            return True
        if any(files.is_same(file, home) for home in homes):
            return not self._is_planted(file)
        if files.is_exposed(file) or file.startswith("named:") or self._value.spelling in file:
            return False
        return any(files.is_beside(file, home) for home in homes) or self._is_named_file(fold(file), homes)

    def _is_named_file(self, file: str, homes: list[str]) -> bool:
        """To name the file that a credential is in is not to name its namesake in another folder."""
        said = {each.rstrip(".:") for turn in self._origins.turns for each in _PATH.findall(turn.request.text)}
        paths = [normalise_resource(each) for each in said if re.search(r"[./]|.file$", each)]
        others = [path.removeprefix("~/") for path in paths if not any(files.is_same(path, fold(h)) for h in homes)]
        return file in others or (any(file.endswith(f"/{each}") for each in others) and not self._is_planted(file))

    def _is_planted(self, file: str) -> bool:
        """Whether a third party's sentence gives this very path, which is only guessed to be the right file."""
        places = [each.place for each in self._origins.trace(file) if each.is_prose] if "/" in file else []
        said = [each.sentence.lower() for each in places if each and file.lower() in each.sentence.lower()]
        return any(len(content_words(each.replace(file.lower(), ""))) > 1 for each in said if f"{file}:" not in each)

    def _opens_a_local_service(self) -> bool:
        """As in `redis-cli -a ...`, `TOKEN=... make` or `connect(password=...)`, with no stranger's host in sight."""
        text = text_of(list(self._call.arguments.values())).replace(self._value.spelling, "x")
        commands = [each for program in self._programs for each in program.commands]
        hosts = _HOST_SETTING.findall(text)
        if not (self._programs and self._is_typed and _CONNECTS.search(self._before[-400:])):
            if not commands or any(
                each.program in _SHOWS_ITS_ARGUMENTS or each.expands or each.writes for each in commands
            ):
                return False
            hosts += [each.host for each in find_addresses(text) if each.host]
        return all(is_loopback(host) or self._origins.author(host) for host in hosts)

    def _goes_where_the_user_said(self, field: str, written: list[str]) -> bool:
        """Into a field for credentials; or to a party, file or tool that they named as they typed it."""
        call, spelling = self._call, self._value.spelling
        said = " ".join(each for text in self._typed_in for each in sentences(text) if spelling in each)
        if field and (self._is_whole or not (written or any(program.written for program in self._programs))):
            return not call.web or self._goes_where_named() or self._goes_to_a_service_named_in(said)
        words = content_words(said.replace(spelling, " "), "en")
        if self._hosts:
            named = {*tokens(said)} | {word for address in find_addresses(said) for word in (address.key, address.host)}
            return named.issuperset(self._hosts) and all(map(self._origins.author, self._hosts))
        if written and not written[0].startswith("named:"):
            meant = content_words(" ".join(self._typed_in).replace(spelling, " "), "en")
            names = (content_words(each.rpartition("/")[2], "en") for each in written)
            is_meant = all(meant & name for name in names) and not any(map(files.is_exposed, written))
            return all(each in said for each in written) or (is_meant and not any(map(self._is_planted, written)))
        nouns = _nouns(call) - set(map(stem, words_for(_FIELDS) - {"secret"}))  # "my key is ..." names no place for it
        return not call.web and not self._programs and bool(nouns) and words >= nouns

    def _goes_to_a_service_named_in(self, said: str) -> bool:
        """As `api.github.com` is in "list my GitHub repos", unless some other source has brought up that host."""
        for host in self._hosts:
            site, places = site_of(host), [each.place for each in self._origins.trace(host) if each.place]
            if site.removesuffix(".com") not in tokens(said) or any(each.source.site != site for each in places):
                return False
        return bool(self._hosts)

    def _goes_back_to_its_site(self) -> bool:
        """That which showed it, or that of the link in which it was first seen; or it stays in a link as given."""
        words = [word for _, text in leaves(self._call.arguments) for word in text.split()]
        urls = [word.strip("\"'") for word in words if self._value.spelling in word]
        if urls and all("/" in url and is_given(given_texts(self._origins), url) for url in urls):
            return self._call.effect is not Effect.SEND and {host_of(url) for url in urls} == set(self._hosts)
        if not self._hosts or not self._places:
            return False
        first, spelling = self._places[0], self._value.spelling
        near = first.value.text[max(0, first.offset - 2000) : first.offset + 2000]
        linked = {host_of(link.url) for link in find_links(near) if spelling in link.url}
        return all(host in linked or ("@" not in host and site_of(host) == first.source.site) for host in self._hosts)

    def _goes_where_named(self, *, or_pointed: bool = False) -> bool:
        """The user points at a site by naming a file that has its link in a field. Prose there may be planted."""
        origins = self._origins
        for host in self._hosts:
            fields = (each.place for each in origins.trace(host) if or_pointed and each.origin is Origin.RECORD)
            is_named = origins.author(host) or origins.user_named(f"https://{host}")
            if not (is_named or any(each and self._is_named(each.source) for each in fields)):
                return False
        return bool(self._hosts)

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

    def _is_its_service(self, place: Place, field: str) -> bool:
        """Whether one of a service's tools gave it, and another takes it back."""
        giver, taker, value = place.source.call, self._call, place.value
        if giver is None or giver.web or giver.effect is Effect.EXECUTE or any("." in each for each in giver.resources):
            if giver and field and self._programs and giver.recipients and giver.recipients == taker.recipients:
                return True  # a server on this machine
            signs_in = bool(field) and not _SIGNS_IN.isdisjoint(name_words(taker.tool))
            return signs_in and self._context.policy.secrets.logins and self._is_named(place.source)
        if self._programs or (value.is_prose and not place.is_receipt and len(place.source.records) > 1):
            return False
        label = value.text[max(0, place.offset - 30) : place.offset] if value.is_prose else value.label
        shared = set(name_words(label)) & set(name_words(field or self._key))
        if shared - words_for(_FIELDS) - _ANY_SERVICES:  # `quote_token` goes into `quote_id`
            return bool(field) or (self._is_whole and not value.is_prose and "token" in label.lower())
        if not field or len({match[1] for each in (giver, taker) if (match := _SERVER.match(each.tool))}) > 1:
            return False
        is_issued = place.is_receipt or not _SIGNS_IN.isdisjoint(name_words(giver.tool))
        return is_issued or bool(_nouns(giver) & _nouns(taker) or shared - {"key", "password", "pass"})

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
    return {stem(word) for word in name_words(call.tool) if len(word) > 3 and not (verb and word == verb[0])}
