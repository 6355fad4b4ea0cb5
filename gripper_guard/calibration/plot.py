"""A picture of readings and of the band that was fitted to them."""

from __future__ import annotations

from typing import Any

import numpy as np

from gripper_guard.calibration.result import Chart
from gripper_guard.files.writing.figures import BLUE, ORANGE, SKY, new_figure


def chart_figure(chart: Chart, title: str) -> Any:
    figure = new_figure(6.4, 4.2)
    axes = figure.subplots()
    x, low, high = chart.band
    # Where nothing is promised, the high bound is infinite and the band ends.
    axes.fill_between(x, low, high, np.isfinite(high), color=SKY, alpha=0.4, label="the profile")
    for colour, (name, points) in zip((BLUE, ORANGE), chart.readings.items()):
        axes.plot(*points, ".", color=colour, label=name)
    axes.set(xlabel=chart.labels[0], ylabel=chart.labels[1], title=title)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    return figure
