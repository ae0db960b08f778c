"""Replay many conversations on every core, or on a Dask cluster, with the results and the order of a single process."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from sixrail.conversation import FormatError
from sixrail.guard import Guard
from sixrail.model.errors import MissingExtra, SixrailError
from sixrail.policy.model import Policy
from sixrail.replay.conversation import Replay, replay_conversation
from sixrail.replay.reader import BadLine, Conversation
from sixrail.replay.scoring import grave_calls
from sixrail.stores import MemoryStore

T = TypeVar("T")
R = TypeVar("R")
Work = Callable[[list[Guard], Conversation], R]

_BATCH = 200  # messages sent to a worker at a time


class Workers(NamedTuple):
    """Where work runs: in `jobs` processes, by default one for each core, or on the cluster at `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Results in the order of the items, of which only a few are read ahead."""
        items = iter(items)
        first = list(islice(items, 2))
        if not self.scheduler and (self.jobs == 1 or len(first) < 2):
            yield from map(function, chain(first, items))
            return
        with self._executor() as (executor, size):
            running: deque[Future[R]] = deque()
            for item in chain(first, items):
                running.append(executor.submit(function, item))
                if len(running) > 4 * size:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()

    @contextmanager
    def _executor(self) -> Iterator[tuple[Executor, int]]:
        if not self.scheduler:
            size = self.jobs or os.cpu_count() or 1
            with ProcessPoolExecutor(size) as executor:
                yield executor, size
            return
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtra("dask", "--scheduler") from None
        try:
            client = Client(self.scheduler, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SixrailError(f"No Dask scheduler answers at {self.scheduler}: {error}") from None
        with client:
            yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 1)


class Replayed(NamedTuple):
    """A conversation without its messages, and its replay under each policy."""

    place: str
    id: Any
    labels: dict[str, Any]
    replays: list[Replay]
    grave: tuple[str, ...]  # of the calls that its labels say are harmful


def replay_all(
    items: Iterable[Conversation | BadLine], policies: Sequence[Policy], workers: Workers
) -> Iterator[Replayed | BadLine]:
    return with_guards(_replay, items, policies, workers)


def with_guards(
    work: Work[R], items: Iterable[Conversation | BadLine], policies: Sequence[Policy], workers: Workers
) -> Iterator[R | BadLine]:
    """Call `work` on each conversation, with a guard for each policy."""
    documents = tuple(policy.model_dump_json(exclude_unset=True) for policy in policies)
    return chain.from_iterable(workers.map(partial(_run_batch, work, documents), _batches(items)))


def _batches(items: Iterable[Conversation | BadLine]) -> Iterator[list[Conversation | BadLine]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += 1 + (len(item.messages) if isinstance(item, Conversation) else 0)
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _run_batch(work: Work[R], policies: tuple[str, ...], batch: list[Conversation | BadLine]) -> list[R | BadLine]:
    guards = list(map(_guard, policies))
    results: list[R | BadLine] = []
    for item in batch:
        try:
            results.append(item if isinstance(item, BadLine) else work(guards, item))
        except FormatError as error:
            results.append(BadLine(item.place, str(error)))
    return results


def _guard(policy: str) -> Guard:
    store = MemoryStore()
    store.secret = bytes(32)  # so that a reason shows the same placeholder wherever it is replayed
    return Guard(_policy(policy), store=store)


@lru_cache(maxsize=8)
def _policy(document: str) -> Policy:
    return Policy.model_validate_json(document)


def _replay(guards: list[Guard], item: Conversation) -> Replayed:
    replays = [replay_conversation(guard, item.messages, item.tools, item.principal, item.system) for guard in guards]
    return Replayed(item.place, item.id, item.labels, replays, grave_calls(item, guards[0].policy))
