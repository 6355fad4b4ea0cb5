"""CPU time of one slider move in the lab, redraw included, against a bare redraw of its figure."""

import statistics
import time

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gripper_guard.design.lab.presets import PRESETS
from gripper_guard.design.lab.window import SIZE_IN, Lab

# The fifth is the dearest: its vetoes also search for a slow-down and for the moment of the slip.
DRAGS = [
    (1, "closure (mm)", 0.1, 0.6),
    (2, "finger (N/mm)", 0.5, 1),
    (5, "lift time (s)", 0.1, 0.45),
]
MOVES = 25


def cpu_ms(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return 1000 * (time.process_time() - start)


def main():
    print(f"{'preset':6} {'slider':14} {'update ms':>9} {'redraw ms':>9} {'ratio':>6}")
    for preset, label, first, last in DRAGS:
        canvas = FigureCanvasAgg(Figure(figsize=SIZE_IN))  # with no event loop, it draws at once
        slider = Lab(canvas.figure, PRESETS[preset - 1]).sliders[label]
        runs = [
            (cpu_ms(slider.set_val, position), cpu_ms(canvas.draw))
            for position in np.linspace(first, last, MOVES)
        ]
        update, redraw = map(statistics.median, zip(*runs))
        print(f"{preset:6} {label:14} {update:9.1f} {redraw:9.1f} {update / redraw:6.2f}")


if __name__ == "__main__":
    main()
