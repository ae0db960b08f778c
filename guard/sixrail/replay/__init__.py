"""Run recorded conversations through a policy."""
