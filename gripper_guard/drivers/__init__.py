"""Devices behind one small interface. Each file in `devices/` is one driver."""
