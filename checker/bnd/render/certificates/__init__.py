"""Certificate files, as docs/proofs.md describes them. Whatever reads one trusts nothing in it."""
