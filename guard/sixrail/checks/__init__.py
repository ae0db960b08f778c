"""The checks. Each is a pure function from a context to findings."""
