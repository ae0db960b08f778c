"""A process's view of the store, and transactions over it."""
