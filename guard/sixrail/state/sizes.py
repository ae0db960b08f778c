"""How much memory an object takes."""

import gc
import sys
import time
from types import FunctionType, ModuleType

_SHARED = (type, ModuleType, FunctionType)
_MOST = 2_000_000  # objects; past that many, a view is too large for any cache
_PAUSE = 100  # times as long as a measurement took, that sessions are worked on before the next


class Gauge:
    """Measures views now and then, for all the sessions of a cache.

    A view grows when it is fed and when it is searched, and both take time. So the session that is being worked on
    when the pause ends is measured, which is most often the one that has grown most.
    """

    def __init__(self) -> None:
        self.usual: dict[type, float] = {}  # a kind of view's memory for each byte of its rows
        self.pause = 0.0  # seconds of work that are left of it

    def measure(self, view: object, fed: int) -> float:
        """The view's memory for each byte that it was fed."""
        began = time.perf_counter()
        cost = deep_size(view) / fed
        self.usual[type(view)] = (3 * self.usual.get(type(view), cost) + cost) / 4
        self.pause = max(self.pause, 0) + _PAUSE * (time.perf_counter() - began)
        return cost


def deep_size(root: object) -> int:
    """The bytes of an object and of all that it refers to, but for classes, modules and functions."""
    seen, level, total = {id(root)}, [root], 0
    while level and len(seen) < _MOST:
        total += sum(map(sys.getsizeof, level))
        referred = gc.get_referents(*level)
        for each in level:
            if type(each) is dict:  # the collector skips keys that are strings
                referred += each
        found = dict(zip(map(id, referred), referred, strict=True))
        level = [found[key] for key in found.keys() - seen if not isinstance(found[key], _SHARED)]
        seen.update(found)
    return total
