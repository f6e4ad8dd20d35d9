"""`minimize`: the best rate in each regime, and the proof that it is the best."""
