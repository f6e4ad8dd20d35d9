"""Open choices: values for them, or a proof that none work."""
