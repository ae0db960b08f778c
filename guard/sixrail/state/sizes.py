"""How much memory an object takes."""

import gc
import sys
from types import FunctionType, ModuleType

_SHARED = (type, ModuleType, FunctionType)
_MOST = 2_000_000  # objects; past that many, a view is too large for any cache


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
