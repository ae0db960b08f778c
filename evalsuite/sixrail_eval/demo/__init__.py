"""`sixrail demo`: real LangGraph agents on a scripted model, with and without the guard."""
