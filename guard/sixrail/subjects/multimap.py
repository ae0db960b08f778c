"""A mapping from one key to several labels, small enough to hold millions."""

from collections.abc import Sequence


class MultiMap(dict[bytes, str | list[str]]):
    """Most keys have one label, which is kept without a list around it."""

    def all(self, key: bytes) -> Sequence[str]:
        labels = self.get(key, ())
        return (labels,) if isinstance(labels, str) else tuple(labels)

    def mark(self, key: bytes, label: str, *, present: bool) -> None:
        """Add a label, or remove it."""
        labels = self.get(key)
        if isinstance(labels, list):
            if present:
                labels.append(label)
            elif label in labels:
                labels.remove(label)
        elif present:
            self[key] = label if labels is None else [labels, label]
        elif labels == label:
            del self[key]
