"""Examining a running system: `observe` looks, and `diagnose` says what is wrong."""
