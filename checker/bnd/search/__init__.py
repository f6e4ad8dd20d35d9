"""Finds certificates and counterexamples. Nothing here is trusted."""
