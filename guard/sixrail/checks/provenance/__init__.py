"""Hold side effects that come from planted text and not from the user."""
