"""Compare the answer with what really happened."""
