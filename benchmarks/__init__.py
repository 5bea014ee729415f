"""Benchmarks, each beside its peers in one run. Start one with `python -m benchmarks.NAME`."""
