"""The `sixrail` command line."""
