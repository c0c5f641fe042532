"""Renews the measurements in the tree, and the docs' figures. docs/benchmark.md says how."""
