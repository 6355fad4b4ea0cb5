"""The guard's policy in plain Python: what is known, what is held, and which moves may pass."""
