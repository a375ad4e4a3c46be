"""Exact gradient boosting on arrays. The rules are in docs/algorithm.md."""
