"""The built-in policies, each with its example cases beside it."""
