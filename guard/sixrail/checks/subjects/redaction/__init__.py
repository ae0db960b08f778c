"""Whom each passage and record is about, and so what to take out of it."""
