"""A mapping from one key to several labels, small enough to hold millions."""

from collections.abc import Sequence


class MultiMap(dict[str, str | list[str]]):
    """Most keys have one label, which is kept without a list around it."""

    def all(self, key: str) -> Sequence[str]:
        """Only to be read: a key may have too many labels to copy."""
        labels = self.get(key, ())
        return (labels,) if isinstance(labels, str) else labels

    def mark(self, key: str, label: str, *, present: bool) -> None:
        """Add a label, or remove it."""
        labels = self.get(key)
        if present and isinstance(labels, list):
            labels.append(label)
        elif present:
            self[key] = label if labels is None else [*self.all(key), label]
        elif label in self.all(key):
            rest = list(self.all(key))  # a copy, since another thread may be reading
            rest.remove(label)
            if rest:
                self[key] = rest
            else:
                del self[key]
