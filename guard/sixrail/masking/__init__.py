"""Swap values for placeholders and back. Who may have a value is decided above, in `checks/secrets`."""
