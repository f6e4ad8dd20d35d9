"""Finds the cheapest routes from an estimate to a kind, and writes them as theorems."""
