"""Whole conversations, whatever carries them."""
