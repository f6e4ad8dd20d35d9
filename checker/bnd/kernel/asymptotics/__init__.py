"""The eventual sign of a formula in one variable, by series in its fastest part (Gruntz, 1996)."""
