"""The search for a certificate of one goal."""
