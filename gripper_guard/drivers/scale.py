"""A device's own units, such as pulse widths or encoder counts, as positions."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    closed: float  # the device's value where the pads touch
    open: float
    per_position: float  # change of that value per unit of position
    tick: float = 1.0  # the device takes whole multiples of this

    @property
    def open_position(self) -> float:
        return self.position(self.open)

    @property
    def resolution(self) -> float:
        return self.tick / self.per_position

    def position(self, value: float) -> float:
        return (value - self.closed) * self._direction / self.per_position

    def ticks(self, position: float) -> int:
        """Rounded toward open, so that rounding never squeezes, but not past the open end."""
        exact = (self._direction * self.closed + position * self.per_position) / self.tick
        last = self._direction * self.open / self.tick
        return self._direction * min(math.ceil(exact - 1e-6), math.floor(last + 1e-6))

    def rounded(self, position: float) -> float:
        """The position that the device is really sent, given the nearest one within its travel."""
        ticks = self.ticks(max(position, 0.0))
        return min(max(self.position(ticks * self.tick), 0.0), self.open_position)

    @property
    def _direction(self) -> int:
        return 1 if self.open > self.closed else -1
