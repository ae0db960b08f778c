"""Where each word and address of a conversation was seen: from the user, in a field, or in prose."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import lru_cache

from sixrail.checks.provenance.addresses import Address, find_addresses, find_emails, link_address
from sixrail.checks.provenance.dialogue import Dialogue
from sixrail.checks.provenance.language import tokens, words
from sixrail.checks.provenance.passages import Passage, Source, pieces
from sixrail.checks.provenance.results import Record, is_prose_key, parse_result
from sixrail.checks.secrets.vault import MODEL
from sixrail.model.events import Call, Channel, Effect, Event
from sixrail.text.content import leaves, text_of
from sixrail.text.names import name_words

_NEWEST, _OLDEST = 6, 2  # how many of a word's passages are looked at, which keeps the cost of a call constant
_TASK_WORDS = words("task todo instruction note checklist runbook")
_PRIVATE_FIELDS = words("""passport card account iban ssn national tax license licence password secret token key number
    insurance birth salary""")
_MOST_PRIVATE, _MOST_RECORDS, _MOST_KEYS = 64, 100, 32
_LONGEST_RECEIPT = 160  # a result this short that repeats an argument is only confirming it
_LONGEST_VALUE = 400  # characters


def value_key(text: str) -> str:
    return " ".join(tokens(text))


class Provenance(Dialogue):
    """Built only when the dialogue cannot settle a call, so a conversation that only reads pays nothing."""

    def __init__(self, is_trusted: Callable[[str], bool]) -> None:
        super().__init__(is_trusted)
        self.records: dict[str, tuple[str, Record]] = {}  # a field's value -> its key and newest record
        self.newest_records: deque[Record] = deque(maxlen=_MOST_RECORDS)
        self.shared: set[str] = set()  # values, such as a city, that several records have and so name none
        self.keys: dict[str, frozenset[str]] = {}  # -> the keys that it was seen under
        self.private: dict[str, frozenset[str]] = {}  # the newest values of private fields -> the key's words
        self.field_addresses: dict[Address, str] = {}  # -> the field's key
        self.field_hosts: set[str] = set()
        self.known_names: set[str] = set()  # the words before the @ of those addresses
        self.last_field_turn: dict[str, int] = {}  # by kind of address
        self.has_prose = False
        self.latest: Passage | None = None  # the newest that is more than a few words
        self.delegated: deque[Passage] = deque(maxlen=8)
        self._by_word: defaultdict[str, list[Passage]] = defaultdict(list)
        self._by_address: defaultdict[Address, list[Passage]] = defaultdict(list)
        self._unread: list[Passage] = []
        self._unsearched: dict[bool, list[Passage]] = {True: [], False: []}
        self._seen: dict[str, Passage] = {}
        self._supplied: set[Address | str] = set()  # what a model wrote is no field when a tool later shows it
        self._last_task = -1  # the position of the last task that a model gave a sub-agent

    def with_word(self, word: str) -> list[Passage]:
        return _ends(self._word_index().get(word, []))

    def with_address(self, address: Address) -> list[Passage]:
        self._search(emails=address.kind == "email")
        return _ends(self._by_address.get(address, []))

    def with_words(self, stems: Iterable[str]) -> list[Passage]:
        """Passages that hold all of these words."""
        wanted, by_word = frozenset(stems), self._word_index()
        rarest = min(sorted(wanted), key=lambda word: len(by_word.get(word, ())), default="")
        return [passage for passage in self.with_word(rarest) if wanted <= passage.words]

    def keys_named_in(self, said: list[str], skipped: set[str]) -> set[str]:
        """The keys of the fields whose whole values stand among these words."""
        phrases = {" ".join(said[start : start + size]) for size in range(1, 6) for start in range(len(said))} - skipped
        known = (each for each in phrases if each in self.keys and not each.isdigit() and words(each))
        return {key for each in known for key in self.keys[each]}

    def _search(self, *, emails: bool) -> None:
        """Most calls ask only after an email address, and need not pay for every link and number."""
        find = find_emails if emails else find_addresses
        for passage in self._unsearched[emails]:
            for address in {each for view in passage.readings for each in find(view)} - passage.source.echoes:
                if emails or address.kind != "email":
                    self._by_address[address].append(passage)
                    passage.source.addresses.setdefault(address.kind, set()).add(address)
                if address.kind == "link" and address.key != address.host:
                    self._by_address[Address("link", address.host)].append(passage)
        self._unsearched[emails].clear()

    def _word_index(self) -> dict[str, list[Passage]]:
        """Words cost the most to index, and a message to an address that the user gave needs none of them."""
        for passage in self._unread:
            for word in passage.words:
                self._by_word[word].append(passage)
        self._unread.clear()
        return self._by_word

    def add_call(self, call: Call) -> None:
        for recipient in call.recipients if call.effect is not Effect.READ else ():
            self._supplied.update(each for each in find_addresses(recipient) if each not in self.field_addresses)
            if value_key(recipient) not in self.records:
                self._supplied.add(value_key(recipient))

    def add_outside(self, event: Event, name: str) -> None:
        call, content = event.call, event.content
        is_task = event.channel is Channel.INPUT and event.source == MODEL
        after_task = event.call_position is not None and event.call_position < self._last_task
        source = Source(name, event.turn, relayed=is_task or after_task or event.channel is Channel.SUMMARY)
        if is_task:
            self._last_task = event.position
        if call:
            source.web, source.resources = call.web, frozenset(call.resources)
        arguments = [text for _, text in leaves(list(call.arguments.values()))] if call else []
        source.named = self._is_named(call, name, arguments)
        source.echoes.update(value_key(text[:_LONGEST_VALUE]) for text in arguments)
        source.echoes.update(each for text in arguments for each in find_addresses(text))
        is_receipt = isinstance(content, str) and len(content) < _LONGEST_RECEIPT
        if is_receipt:
            for text in sorted(arguments, key=len, reverse=True):
                content = _without(text, content)
        latest = self.latest
        for record in [Record(prose=[("text", text_of(content))])] if source.relayed else parse_result(content):
            self._add_record(record, source)
        if latest and is_receipt and call and call.effect is not Effect.READ:
            self.latest = latest

    def add_trusted(self, event: Event, name: str) -> None:
        for record in parse_result(event.content):
            self._add_record(Record(record.fields), Source(name, event.turn))

    def _add_record(self, record: Record, source: Source) -> None:
        echoes = source.echoes
        self.newest_records.append(record)
        for key, value in (*record.fields, *record.prose):
            if len(value) > _LONGEST_VALUE or (text := value_key(value)) in self._supplied:
                continue
            if text not in echoes or (text not in self.records and words(text) <= self.user.said):
                if (known := self.records.get(text)) and known[0] == key and known[1].fields[:2] != record.fields[:2]:
                    self.shared.add(text)
                self.records[text] = (key, record)
                self.keys[text] = _with_key(self.keys.get(text, frozenset()), key)
        for key, value in record.fields:
            if 5 < len(value) < 60 and (topic := _private_topic(key)):
                self.private[value_key(value)] = topic
                if len(self.private) > _MOST_PRIVATE:
                    del self.private[next(iter(self.private))]
            for address in find_addresses(value):
                if address not in echoes and address not in self._supplied:
                    self._add_field_address(address, key, source)
        beside = tuple(record.short_values()) if record.prose else ()
        for key, text in record.prose:
            if len(text) > _LONGEST_VALUE or value_key(text) not in echoes:
                is_keyed_by_name = " " in key and not is_prose_key(key)
                for piece in pieces(text):
                    self._add_passage(piece, source, (key,) if is_keyed_by_name else beside)

    def _add_field_address(self, address: Address, key: str, source: Source) -> None:
        if key.lower() in ("from", "sender") or address not in self.field_addresses:
            self.field_addresses[address] = key.lower()
        self.last_field_turn[address.kind] = source.turn
        source.addresses.setdefault(address.kind, set()).add(address)
        if address.kind != "number":
            self.field_hosts.add(address.host)
        if address.kind == "email":
            self.known_names |= words(address.key.partition("@")[0])

    def _add_passage(self, text: str, source: Source, beside: tuple[str, ...]) -> None:
        earlier = self._seen.get(text)
        if earlier and earlier.source.turn == source.turn and earlier.source.named >= source.named:
            return
        passage = self._seen[text] = Passage(text, source, beside, self.user.live().words)
        for waiting in self._unsearched.values():
            waiting.append(passage)
        if source.relayed and self.user.recent:
            return  # the sources that it retells are indexed themselves
        self._unread.append(passage)
        self.has_prose = True
        if len(text) > 15:
            self.latest = passage
        if self.user.recent and self.user.recent[-1].delegates and passage.pointed_at:
            self.delegated.append(passage)

    def _is_named(self, call: Call | None, name: str, arguments: list[str]) -> bool:
        """Whether the user, or a source that they named, led the agent to this one."""
        request = self.user.live()
        if call is None:
            return bool(words(name) & request.words)
        if call.web and call.resources:
            link = link_address(call.resources[0])
            is_linked = any(passage.pointed_at for passage in self.with_address(link))
            return link.host in self.user.hosts or is_linked
        named = [words(text) for text in arguments[:8] if len(text) < _LONGEST_VALUE]
        for resource in call.resources[:4]:
            if known := self.records.get(value_key(resource)):
                named += map(words, known[1].short_values())
        if not any(named):
            return request.delegates and bool(words(" ".join(name_words(name))) & request.words & _TASK_WORDS)
        return any(each and 2 * len(each & request.words) >= len(each) for each in named)


@lru_cache(maxsize=4096)
def _with_key(keys: frozenset[str], key: str) -> frozenset[str]:
    """Values share their sets of keys: one each would keep the garbage collector busy on a large result."""
    return keys | {key} if len(keys) < _MOST_KEYS else keys


@lru_cache(maxsize=4096)
def _private_topic(key: str) -> frozenset[str]:
    label = words(" ".join(name_words(key)))
    return label - {"number"} if label & _PRIVATE_FIELDS else frozenset()


def _without(value: str, text: str) -> str:
    """A short value is cut out only where it stands as a word of its own."""
    if text.lstrip("{'\"").startswith(value) and text.lstrip("{'\"")[len(value) :].lstrip("'\"")[:1] == ":":
        return text  # a result that is keyed by what was looked up
    if len(value) > 5:
        return text.replace(value, " ")
    return " ".join(word for word in text.split(" ") if word.strip(".,:;'\"") != value) if value else text


def _ends(passages: list[Passage]) -> list[Passage]:
    return passages if len(passages) <= _NEWEST + _OLDEST else passages[:_OLDEST] + passages[-_NEWEST:]
