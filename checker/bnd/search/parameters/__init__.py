"""Regions of the parameters: points in them, signs over them, and proofs that they are empty."""
