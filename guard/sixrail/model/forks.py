"""Keep locks, connections and tallies sound in a server that forks its workers after making the guard."""

import os
import threading
import weakref


class ForkAware:
    """Call `watch_forks` once the object is whole."""

    def watch_forks(self) -> None:
        with _lock:
            _watched.add(self)

    def before_fork(self) -> None:
        """Runs in the parent."""

    def after_fork(self, *, in_child: bool) -> None:
        """Runs in both. The child has lost every other thread, and so whichever of them held a lock."""


_watched: weakref.WeakSet[ForkAware] = weakref.WeakSet()
_lock = threading.RLock()


def _before() -> None:
    _lock.acquire()
    for each in _watched:
        each.before_fork()


def _after(*, in_child: bool) -> None:
    try:
        for each in _watched:
            each.after_fork(in_child=in_child)
    finally:
        _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before, after_in_parent=lambda: _after(in_child=False), after_in_child=lambda: _after(in_child=True)
    )
