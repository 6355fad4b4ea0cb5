"""A judgement over time, for plots and markers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gripper_guard.arrays import Array
from gripper_guard.grasp.contacts import Contacts
from gripper_guard.grasp.hold import Hold
from gripper_guard.grasp.move import Move
from gripper_guard.span import Span

_MOST_SAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Trace:
    """n samples in order of time. A long move is thinned, keeping each stretch's worst sample."""

    contacts: Contacts
    grip: Span
    times: Array  # (n,) s
    required_grip: Array  # (n,) N per pad; inf where no force holds
    contact_force: Array  # (n,) N on the harder-pressed pad
    positions: Array  # (3, n) m of the grasp frame, in the robot's root link
    rotations: Array  # (3, 3, n) from the grasp frame to the root link
    pad_forces: Array  # (pad, 3, n) N that each pad must give, in the grasp frame

    @classmethod
    def of(cls, move: Move, hold: Hold) -> Trace:
        contacts, grip = hold.contacts, hold.grip
        stride = -(-(move.sampling.count + len(move.sampling.probes)) // _MOST_SAMPLES)
        kept = []
        for block in move.blocks():
            strain = hold.strain(block.load)
            for first in range(0, len(strain), stride):
                kept.append(block.times[first + strain[first : first + stride].argmax()])
        block = move.block_at(np.sort(kept))
        demand = contacts.demand(block.load)
        return cls(
            contacts,
            grip,
            np.clip(block.times, 0.0, move.spline.duration),
            demand.grip,
            contacts.contact_force(grip.high, demand.press),
            block.motion.position,
            block.motion.rotation,
            contacts.pad_forces(block.load, grip.low),
        )

    @property
    def worst(self) -> int:
        """The sample that needs the most grip."""
        return int(self.required_grip.argmax())
