"""Benchmarks that compare guarded and unguarded agents."""
