"""Events, decisions, errors and the other types that every layer shares."""
