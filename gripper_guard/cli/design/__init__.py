"""Size a jaw or a finger, and write its parts and profile."""
