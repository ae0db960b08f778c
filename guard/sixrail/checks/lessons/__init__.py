"""Remember mistakes so that the model need not."""
