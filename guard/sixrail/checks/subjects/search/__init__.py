"""Where in a text the registered values and names stand, in any of their spellings."""
