"""Text to surface syntax."""
