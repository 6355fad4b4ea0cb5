"""Stand-ins for the devices, each driving simulated jaws on simulated time."""
