"""Protected values and forgotten people."""
