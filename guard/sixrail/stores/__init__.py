"""Where state lives: memory, SQLite or PostgreSQL, behind one interface."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from sixrail.model.errors import MissingExtra, StoreError
from sixrail.stores.interface import Store
from sixrail.stores.memory import MemoryStore

if TYPE_CHECKING:
    from sixrail.stores.durable import DurableStore

__all__ = ["MemoryStore", "Store", "open_durable", "open_store"]


def open_store(url: str | None, *, key: str | None = None) -> Store:
    """Open the store that a URL names. A durable one needs a passphrase: `key`, or else SIXRAIL_KEY."""
    return MemoryStore() if url is None or url in ("memory", "memory://") else open_durable(url, key=key)


def open_durable(url: str, *, key: str | None = None, create: bool = True) -> "DurableStore":
    from sixrail.stores.cipher import passphrase
    from sixrail.stores.durable import DurableStore

    scheme, _, rest = url.strip().partition("://")
    dialect = scheme.lower().partition("+")[0]  # SQLAlchemy's URLs name a driver too
    if dialect == "sqlite":
        from sixrail.stores.sqlite import Sqlite

        return DurableStore(Sqlite(rest), passphrase(key), create=create)
    if dialect in ("postgresql", "postgres"):
        if not find_spec("psycopg"):
            raise MissingExtra("postgres", "A PostgreSQL store")
        from sixrail.stores.postgres import Postgres

        return DurableStore(Postgres(f"postgresql://{rest}"), passphrase(key), create=create)
    raise StoreError("A store URL starts with sqlite:/// or postgresql://.")
