"""A pick and place that needs no robot: `./run demo`."""
