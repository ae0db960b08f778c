"""Translation between agent frameworks and the guard. No decision is made here."""
