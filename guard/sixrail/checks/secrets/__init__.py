"""Keep credentials and personal data from the model, and give them back to tools and their owner."""
