"""Pictures of the grip that is needed and the grip that there is, over time."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from gripper_guard.arrays import Array
from gripper_guard.errors import InputError
from gripper_guard.files import figures
from gripper_guard.files.atomic import write_atomically
from gripper_guard.grasp.report import describe
from gripper_guard.grasp.trace import Trace
from gripper_guard.grasp.verdict import Verdict
from gripper_guard.span import Span

_FILE_TYPES = ("png", "svg", "pdf")
_HIGHEST = 1e9  # N; absurd input may need more than an axis can be scaled to


class PlotFile:
    """Make it before the work, so that a wrong name or a missing package is refused at once."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._file_type = Path(path).suffix.lower().lstrip(".")
        if self._file_type not in _FILE_TYPES:
            raise InputError(path, f"a plot's name must end in .{', .'.join(_FILE_TYPES)}")
        self._figure = figures.new_figure(9, 6.5)

    def draw_move(self, trace: Trace, verdict: Verdict, place: str) -> None:
        slip, crush = self._figure.subplots(
            2, 1, sharex=True, gridspec_kw={"height_ratios": [3, 2]}
        )
        _draw_slip(slip, trace.times, trace.required_grip, trace.grip)
        _mark(slip, verdict.worst_time, f"worst moment, {verdict.worst_time:.2f} s")

        crush.plot(trace.times, trace.contact_force, color=figures.PURPLE, label="on one pad")
        limit = verdict.crush_limit
        crush.axhline(limit, color=figures.RED, ls="--", label=f"crush limit, {limit:.3g} N")
        _scale(crush, trace.contact_force, limit)
        crush.set(xlabel="time into the move (s)", ylabel="contact force (N)")
        self._save(f"{place}\n{describe(verdict)}")

    def _save(self, title: str) -> None:
        for axes in self._figure.axes:
            axes.grid(alpha=0.3)
            axes.margins(x=0.01)
            axes.legend(loc="upper center", ncol=4, fontsize="small", frameon=False)
        lines = (textwrap.fill(line.strip(), 110, max_lines=3) for line in title.splitlines())
        # Between two dollar signs, matplotlib would read a name as mathematics.
        self._figure.suptitle("\n".join(lines).replace("$", r"\$"), x=0.01, ha="left", fontsize=10)
        write_atomically(self._path, figures.picture_bytes(self._figure, self._file_type))


def _draw_slip(axes: Any, times: Array, needed: Array, grip: Span) -> None:
    shown = np.minimum(needed, _scale(axes, needed, grip.high))
    axes.plot(times, shown, color=figures.BLUE, label="needed, with the safety factor")
    axes.axhline(grip.low, color=figures.GREEN, label=f"held with {grip.low:.3g} N")
    axes.axhspan(*grip, color=figures.GREEN, alpha=0.15, lw=0)
    if (short := shown > grip.low).any():
        style = {"color": figures.RED, "alpha": 0.35, "lw": 0, "label": "too little grip"}
        axes.fill_between(times, grip.low, shown, where=short, interpolate=True, **style)
    axes.set_ylabel("grip per pad (N)")


def _mark(axes: Any, time: float, label: str) -> None:
    axes.axvline(time, ymax=0.88, color=figures.GREY, ls=":", label=label)


def _scale(axes: Any, forces: Array, level: float) -> float:
    """Fit the axis to the forces and the level, with room for the legend. Returns the highest."""
    highest = min(float(forces[np.isfinite(forces)].max(initial=level)), _HIGHEST) or 1.0
    axes.set_ylim(0, 1.3 * highest)
    return 1.1 * highest
