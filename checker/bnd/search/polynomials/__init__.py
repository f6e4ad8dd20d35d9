"""Refutes polynomial facts by eliminating their variables. Each step is an identity, or a case."""
