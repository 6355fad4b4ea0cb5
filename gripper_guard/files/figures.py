"""Pictures that need no display, in one set of colours."""

from __future__ import annotations

import io
from typing import Any

from gripper_guard.optional import require

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
ORANGE = "#E69F00"
RED = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#7F7F7F"


def new_figure(width_in: float, height_in: float) -> Any:
    """A matplotlib figure that lays itself out, and belongs to no window."""
    figure = require("matplotlib.figure").Figure
    return figure(figsize=(width_in, height_in), constrained_layout=True)


def picture_bytes(figure: Any, file_type: str = "png") -> bytes:
    """The figure as the content of a file."""
    stream = io.BytesIO()
    figure.savefig(stream, format=file_type, dpi=100)
    return stream.getvalue()
