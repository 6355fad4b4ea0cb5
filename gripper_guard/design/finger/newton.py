"""One damped Newton step on a sum of energies, with a banded Cholesky solve."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import LinAlgError, solveh_banded

from gripper_guard.design.finger.beams import Blocks

# Added to the diagonal, as a share of it, until a buckling frame's Hessian is positive definite.
DAMPINGS = (0.0, *np.logspace(-7, 1, 9))
SUFFICIENT_DECREASE = 1e-4
ROUNDING = 1e-12  # energies closer than this share are equal
HALVINGS = 20


def gradient_of(parts: Sequence[Blocks], size: int) -> np.ndarray:
    gradient = np.zeros(size)
    for part in parts:
        gradient += np.bincount(part.unknowns.ravel(), part.gradient.ravel(), size)
    return gradient


def newton_direction(parts: Sequence[Blocks], gradient: np.ndarray, clamped: int) -> np.ndarray:
    """The step to the minimum, with the first `clamped` unknowns held still."""
    size = len(gradient)
    below = [part.unknowns[:, :, None] - part.unknowns[:, None, :] for part in parts]
    bands = 1 + max(int(offsets.max(initial=0)) for offsets in below)
    matrix = np.zeros(bands * size)
    for part, offsets in zip(parts, below):
        cells = np.abs(offsets) + bands * part.unknowns[:, None, :]
        matrix += np.bincount(cells.ravel(), (part.hessian * (offsets >= 0)).ravel(), len(matrix))
    banded = matrix.reshape(size, bands)[clamped:].T

    direction = np.zeros(size)
    diagonal = banded[0].copy()
    for damping in DAMPINGS:
        banded[0] = diagonal + damping * np.abs(diagonal)
        try:
            direction[clamped:] = solveh_banded(
                banded, -gradient[clamped:], lower=True, check_finite=False
            )
            break
        except LinAlgError:
            continue
    return direction


def backtrack(
    energy: Callable[[np.ndarray], float], direction: np.ndarray, slope: float
) -> np.ndarray:
    """Halve `direction` until it lowers `energy`, a function of the step, by enough."""
    start = energy(np.zeros_like(direction))
    for _ in range(HALVINGS):
        if energy(direction) <= start + SUFFICIENT_DECREASE * slope + ROUNDING * abs(start):
            break
        direction, slope = direction / 2, slope / 2
    return direction
