"""The search for counterexamples, and their confirmation."""
