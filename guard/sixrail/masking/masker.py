"""The one rewriter: detection gives spans, the policy picks actions, and this applies them."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, count
from typing import Any

from sixrail.detect import Scanner, Span
from sixrail.detect.spans import Evident, disjoint
from sixrail.masking.echoes import CUED, PERSON, Echoes, is_distinctive, name_forms
from sixrail.masking.restore import needs_url_encoding
from sixrail.masking.vault import AS_IS, AS_NUMBER, IN_JSON, IN_URL, LITERAL, Mention, Value, Vault
from sixrail.model.events import Channel
from sixrail.model.settings import matches
from sixrail.policy.secrets import SecretSettings
from sixrail.state.transactions import State
from sixrail.text.content import check_size, leaves, map_text, text_of
from sixrail.text.tags import may_hold_placeholder

_SEPARATOR = "\n\x00\n"  # no value or cue crosses it
_KEY_LENGTH = 64
_SCANS_KEPT = 16  # the calls of one reply
_JSON_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_NOT_ALNUM = re.compile(r"[\W_]")
_NOT_DIGIT = re.compile(r"\D")


class JsonPosition:
    """Follows text as it goes by, to tell where a bare placeholder would make JSON invalid."""

    __slots__ = ("escaped", "in_string", "is_json", "last")

    def __init__(self) -> None:
        self.is_json: bool | None = None
        self.in_string = self.escaped = False
        self.last = ""

    def advance(self, text: str) -> None:
        if self.is_json is False or not (solid := text.strip(" \t\r\n\ufeff")):
            return
        if self.is_json is None:
            self.is_json = solid[0] in "{["
            if not self.is_json:
                return
        text = text[self.escaped :]
        if "\\" in text:
            text = text.replace("\\\\", "").replace('\\"', "")
        self.in_string ^= text.count('"') % 2 == 1
        self.escaped, self.last = text.endswith("\\"), solid[-1]

    @property
    def expects_value(self) -> bool:
        return bool(self.is_json) and not self.in_string and self.last in ":[,"


class Masker:
    def __init__(self, scanner: Scanner, settings: SecretSettings, state: State) -> None:
        self.scanner = scanner
        self.settings = settings
        self.vault = Vault(state)
        self.written_out: set[str] = set()  # ids of the values that stood in this event, and not their placeholders
        self._session = state.session
        self.echoes = state.session.view(Echoes) if state.session.count(CUED) else None
        self._learned: Echoes | None = None  # in this transaction
        self._walked: tuple[Any, list[tuple[str, str]]] = None, []
        for (table, spelling), value in list(state.session.changes.items()):
            if table == CUED:
                self._note(spelling, value)

    def find(self, text: str, *, learn: bool) -> list[Span]:
        """The values in a text, with those that this session knows by an earlier cue.

        To `learn` is to look through this text, too, for the values that its own cues give away. A stream cannot.
        """
        return self.with_echoes(text, self.scanner.scan(text, whole=learn), learn=learn)

    def with_echoes(self, text: str, spans: list[Span], *, learn: bool = False) -> list[Span]:
        if learn and spans:
            self._learn(text, spans)
        if not (self.echoes or self._learned):
            return spans
        echoes = [span for each in (self.echoes, self._learned) if each for span in each.find(text)]
        return disjoint(spans + echoes) if echoes else spans

    def mask(
        self, content: Any, masks: Callable[[str], bool], *, learn: bool = True, comes_again: bool = False
    ) -> tuple[Any, list[Value]]:
        """Content with placeholders for the kinds that `masks` picks, and every value that is not allow-listed.

        Arguments that a host masks as they are written, and checks as they run, come again: they are scanned once.
        """
        found: list[Value] = []
        if isinstance(content, str):
            spans = self.find(content, learn=learn)
            return (self.rewrite(content, spans, masks, found) if spans else content), found
        spans_by_leaf = self._scan_leaves(content, learn=learn, comes_again=comes_again)
        if not spans_by_leaf:
            return content, found
        remaining = map(spans_by_leaf.get, count())

        def rewrite(key: str, text: str) -> str:
            spans = next(remaining)
            return self.rewrite(text, spans, masks, found, key=key) if spans else text

        return map_text(content, rewrite), found

    def mask_all(self, content: Any, channel: Channel | None, tool: str | None, origins: Iterable[str] | None) -> Any:
        """Mask every kind of value, or every kind that the policy does not allow on the given channel."""
        masked, found = self.mask(
            content,
            lambda kind: channel is None or self.settings.action_for(kind, channel, tool) != "allow",
            comes_again=channel is Channel.TOOL_CALL,
        )
        if origins is not None:
            self.vault.keep_all(found, origins)
        return masked

    def rewrite(
        self,
        text: str,
        spans: Sequence[Span],
        masks: Callable[[str], bool],
        found: list[Value],
        *,
        key: str = "",
        after: tuple[int, JsonPosition] | None = None,
    ) -> str:
        """A stream's text starts with what it has released: `after` is the length of that, and the position there."""
        done, position = after or (0, JsonPosition())
        pieces, followed, issue, has_allowed = list[str](), done, self.vault.issue, bool(self.settings.allow)
        for start, end, kind, canonical in spans:
            spelling, place = text[start:end], ""
            if kind == "email" and not spelling.isascii():
                canonical = _mailbox(spelling, canonical)
            if has_allowed and self._is_allowed(kind, canonical, spelling):
                continue
            bare = False
            if position.is_json is not False and ("\\" in spelling or _JSON_NUMBER.fullmatch(spelling)):
                signed = start - (start > done and text[start - 1] == "-")
                position.advance(text[followed:signed])
                if bare := position.expects_value and bool(_JSON_NUMBER.fullmatch(text, signed, end)):
                    start, spelling = signed, text[signed:end]
                position.advance(text[signed:end])
                followed, place = end, AS_NUMBER if bare else IN_JSON if position.in_string and "\\" in spelling else ""
            value = issue(
                kind, canonical, spelling, IN_URL if needs_url_encoding(key, text, start, spelling) else place
            )
            found.append(value)
            pieces += text[done:start], (spelling if not masks(kind) else f'"{value.tag}"' if bare else value.tag)
            done = end
        if after:
            position.advance(text[followed:])
        return "".join([*pieces, text[done:]])

    def disarm(self, content: Any) -> Any:
        """Give a third party's tag-shaped text a placeholder of its own, which stands for just that text."""

        def literal(text: str, mention: Mention) -> str:
            written = text[mention.start : mention.end]
            value = self.vault.issue(LITERAL, written, written, AS_IS)
            self.vault.keep(value, ())
            return value.tag

        if not self.may_hold_tags(content):
            return content
        return map_text(content, lambda _, text: self.vault.replace(text, lambda each: literal(text, each)))

    def leaves(self, content: Any) -> list[tuple[str, str]]:
        """An event's content is walked once, however many checks read it."""
        if self._walked[0] is not content:
            self._walked = content, leaves(content)
        return self._walked[1]

    def may_hold_tags(self, content: Any) -> bool:
        """Raises `LimitError` for content that is too large or too deep to be checked."""
        if isinstance(content, str):
            check_size(len(content))
            return may_hold_placeholder(content)
        return may_hold_placeholder("\n".join([text for _, text in self.leaves(content)]))

    def learn_targets(self, targets: Sequence[str], content: Any) -> None:
        """Reasons and notices name a call's targets as they are compared, where `(415) 555-0132` is bare digits."""
        if not (doubtful := [each for each in targets if "@" not in each and not self._session.get(CUED, each)]):
            return
        values = self.vault.values_in(text_of(content))
        kinds = {_NOT_ALNUM.sub("", value.spelling).casefold(): value.kind for value in values}
        for target in doubtful:
            if kind := kinds.get(_NOT_ALNUM.sub("", target).casefold()):
                cued = self.scanner.scan(f"{kind}: {target}")
                self._learn(target, [Span(0, len(target), kind, cued[0].value if cued else target)])

    def _learn(self, text: str, spans: list[Span]) -> None:
        """Remember the values that the scanner would miss if they stood alone."""
        spans = [span for span in spans if _may_need_cue(text, span)]
        doubtful = {text[start:end]: [*value] for start, end, *value in spans if is_distinctive(text[start:end])}
        doubtful |= {form: [PERSON, form.casefold()] for each in spans for form in name_forms(text, each)}
        if not doubtful:
            return
        alone = _SEPARATOR.join(doubtful)
        for span in self.scanner.scan(alone):
            doubtful.pop(alone[span.start : span.end], None)
        for spelling, value in doubtful.items():
            if not self._session.get(CUED, spelling):
                self._session.put(CUED, spelling, value)
                self._note(spelling, value)

    def _note(self, spelling: str, value: list[str]) -> None:
        self._learned = self._learned or Echoes()
        self._learned.apply(spelling, value)

    def _scan_leaves(self, content: Any, *, learn: bool, comes_again: bool) -> dict[int, list[Span]]:
        """Scan all leaves in one pass, each behind its key so that the key can act as a cue."""
        pairs, scanned = self.leaves(content), self._session.scope.scanned
        texts = [text for _, text in pairs]
        lines = [f"{key[-_KEY_LENGTH:]}: {text}" if key else text for key, text in pairs]
        joined = _SEPARATOR.join([*lines, ""])
        known_by = _digest(f"{joined}{content!r}") if learn and (comes_again or scanned) else b""
        scan = scanned.pop(known_by, None)
        scan = scan or (self.scanner.scan(joined), self.scanner.scan_fields(content, texts) if learn else {})
        if comes_again and learn:
            if len(scanned) >= _SCANS_KEPT:
                scanned.clear()
            scanned[known_by] = scan
        spans, in_fields = list(scan[0]), scan[1]
        if not (spans or in_fields or self.echoes or self._learned):
            return {}
        ends = list(accumulate([len(line) + len(_SEPARATOR) for line in lines]))
        for text, end in zip(texts, ends, strict=True) if in_fields else ():
            for first, last, kind, value in in_fields.get(text, ()):
                offset = end - len(_SEPARATOR) - len(text)
                spans.append(Span(offset + first, offset + min(last, len(text)), kind, value))
        by_leaf: dict[int, list[Span]] = {}
        for start, end, kind, value in self.with_echoes(joined, disjoint(spans), learn=learn):
            length = len(texts[index := bisect_right(ends, start)])
            if end > (offset := ends[index] - len(_SEPARATOR) - length):
                by_leaf.setdefault(index, []).append(
                    Span(max(start - offset, 0), min(end - offset, length), kind, value)
                )
        return by_leaf

    def _is_allowed(self, kind: str, canonical: str, spelling: str) -> bool:
        allow = self.settings.allow
        if kind == "credential":  # "*@corp.test" must not let through a password that ends that way
            return canonical in allow or spelling in allow
        if matches(spelling, allow) or matches(canonical.lower(), (entry.lower() for entry in allow)):
            return True
        digits = _NOT_DIGIT.sub("", canonical)
        return kind in ("phone", "card", "ssn") and any(_NOT_DIGIT.sub("", entry) == digits for entry in allow)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _mailbox(spelling: str, folded: str) -> str:
    """An address in other letters is another mailbox, so it shares no origin or allowance with its lookalike."""
    written = unicodedata.normalize("NFKC", spelling).lower()
    return written if any(each.isalpha() and not each.isascii() for each in written) else folded


def _may_need_cue(text: str, span: Span) -> bool:
    if type(span) is Evident or span.kind in ("email", "iban", "ip"):
        return False
    return "-" not in text[span.start : span.end] if span.kind == "ssn" else text[span.start] != "+"
