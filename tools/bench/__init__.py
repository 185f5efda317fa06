"""Benchmarks. Every figure is a ratio to a peer that ran in the same process or just beside it."""
