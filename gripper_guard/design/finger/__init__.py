"""Soft fingers: a hollow V, plain or with a leaf spring inside, pressed on a cylinder."""
