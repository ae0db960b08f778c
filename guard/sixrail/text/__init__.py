"""Words, sentences, dates, commands and documents."""
