"""The derivation graph, the order of checking, and routes."""
