"""Where state lives: memory, SQLite or PostgreSQL, behind one interface."""

from sixrail.errors import StoreError
from sixrail.stores.interface import Store
from sixrail.stores.memory import MemoryStore

__all__ = ["MemoryStore", "Store", "open_store"]


def open_store(url: str | None) -> Store:
    """Open the store that a URL names."""
    if url in (None, "memory", "memory://"):
        return MemoryStore()
    raise StoreError("A store URL starts with sqlite:/// or postgresql://.")
