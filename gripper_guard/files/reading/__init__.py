"""Bytes become text, and text becomes `Node`s: values that know their place in the file."""
