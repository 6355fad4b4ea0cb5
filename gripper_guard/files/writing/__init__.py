"""Text and pictures on their way to disk, which is always reached through `atomic`."""
