"""Policies: their model, how they load, and their example cases."""
