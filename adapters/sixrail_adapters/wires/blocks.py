"""A reply that is streamed as a list of blocks, one after another.

A block goes on as soon as it is whole and checked, and its reasoning as it is cleared. That ends at the first text or
call. That text is streamed too, but stays open: whether it is the answer, and what is added to it, is known only at
the end of the reply. So everything after it waits.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from sixrail import Channel
from sixrail.conversation import Message, Turn
from sixrail.conversation.formats import Path, edited, emptied, filled, mask_rest
from sixrail_adapters.wires.events import Json, named_event
from sixrail_adapters.wires.wire import Streamer


class Text(NamedTuple):
    """The step of a block's script at which a text is sent, in as many events as it takes."""

    path: Path  # in the block
    text: str
    event: Callable[[str], Json]


class Blocks(Streamer):
    def __init__(self, turn: Turn, parts_of: Callable[[Any], Message]) -> None:
        super().__init__(turn)
        self._parts_of = parts_of
        self.blocks: list[Json] = []
        self.positions: dict[Any, int] = {}  # by the upstream's index
        self.is_begun = False
        self._pieces: dict[int, dict[Path, list[str]]] = {}
        self._waits = not turn.may_stream
        self._done = 0  # blocks that have been sent whole
        self._steps: set[str] = set()  # of the next block, those that have been sent
        self._sent: Counter[Path] = Counter()  # characters of each text
        self._latest: Path | None = None  # the text that is being written
        self._open: Text | None = None

    @abstractmethod
    def script(self, position: int, block: Json) -> Iterator[Json | Text]:
        """The events that make up a block."""

    def write(self, events: Iterable[Json]) -> bytes:
        return b"".join(map(named_event, events))

    def start(self, index: Any, block: Json) -> None:
        self.positions[index] = len(self.blocks)
        self.blocks.append(dict(block))

    def block(self, position: int) -> Json:
        pieces = self._pieces.get(position, {})
        return dict(edited(self.blocks[position], {path: "".join(each) for path, each in pieces.items()}))

    def replace(self, position: int, block: Json) -> None:
        self.blocks[position] = dict(block)
        self._pieces.pop(position, None)

    def add(self, position: int, path: Path, piece: str) -> None:
        """More of a string that is not shown before its block is whole."""
        self._pieces.setdefault(position, {}).setdefault(path, []).append("" + piece)

    def text(self, position: int, path: Path, piece: str, *, aside: bool) -> list[Json]:
        """More of a text, and the events that may be sent for it now."""
        self.add(position, path, piece)
        if self._waits or not piece:
            return []
        if (key := (position, *path)) != self._latest:
            if position != self._done or (0, key) in self.live or (self._latest and not aside):
                self._waits = True
                return []
            self._latest, self._open, self.live[0, key] = key, None, self.turn.stream(aside=aside)
        if not (shown := self.live[0, key].feed(piece)):
            return []
        events = [] if self._open else self._play(position, self._checked(position, path), until=path)
        if self._open is None:
            return events
        self._sent[key] += len(shown)
        return [*events, self._open.event(shown)]

    def stop(self, position: int) -> list[Json]:
        self._waits = self._waits or position != self._done
        return [] if self._waits else self._play(position, self._checked(position))

    def remaining(self, blocks: list[Json]) -> list[Json]:
        return [each for position in range(self._done, len(blocks)) for each in self._play(position, blocks[position])]

    def _checked(self, position: int, unfinished: Path | None = None) -> Json | None:
        """A block as the client may have it, without its `unfinished` text; None if it must wait."""
        message, contents = [self.block(position)], list[Any]()
        parts = self._parts_of(message)
        for part in parts:
            key = (position, *part.at.paths[0][1:])
            if key[1:] == unfinished:
                contents.append("")
            elif part.aside and part.channel is Channel.REASONING:
                live = self.live.get((0, key)) or self.live.setdefault((0, key), self.turn.stream(aside=True))
                contents.append(self.turn.show(self.turn.check_text(part, live).content, live))
            else:
                return None
        return dict(filled(mask_rest(emptied(message, parts), self.turn.show_other), parts, contents)[0])

    def _play(self, position: int, block: Json | None, until: Path | None = None) -> list[Json]:
        """The steps of a block's script that have not been sent, up to a text or to the end."""
        if block is None:
            self._waits = True
            return []
        events = []
        for step in self.script(position, block):
            if not isinstance(step, Text):
                name = f"{step['type']} {step.get('summary_index')} {step.get('content_index')}"
                events += [] if name in self._steps else [step]
                self._steps |= {name} if until else set()
            elif step.path == until:
                self._open = step
                return events
            elif rest := step.text[self._sent[position, *step.path] :]:
                self._sent[position, *step.path] += len(rest)
                events.append(step.event(rest))
        if until:  # the block has no such text
            raise LookupError
        self._done, self._steps, self._latest, self._open = position + 1, set(), None, None
        return events
