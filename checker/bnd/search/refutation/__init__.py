"""The search for counterexamples and for models. `confirming.py` checks what the other files propose."""
