"""`sixrail demo`: scripted agents, with and without the guard. It needs nothing beyond the base install."""
