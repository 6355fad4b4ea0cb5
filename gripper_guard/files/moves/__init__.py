"""Stored trajectories in each of their forms, and saved vetoes."""
