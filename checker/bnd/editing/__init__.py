"""What the language server and the playground both know of a text that is being edited."""
