"""Measures vdc beside PyTorch on one GPU. docs/benchmark.md says how to run it."""
