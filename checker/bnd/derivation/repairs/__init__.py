"""Edits that mend a refuted block or sharpen a proved one. Each is tried before it is offered."""
