"""Names, kinds and paths to kernel statements."""
