"""CPU time of one soft-finger solve, and what the banded matrix saves over a dense one."""

import statistics
import time
from unittest import mock

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solveh_banded

from gripper_guard.design.finger import newton
from gripper_guard.design.finger.published import PLAIN, PRESS, WITH_LEAF
from gripper_guard.design.finger.solver import solve

RUNS = 5


def solve_dense(banded, load, **_):
    size = len(load)
    matrix = np.zeros((size, size), order="F")
    cells = matrix.reshape(-1, order="F")
    for offset, band in enumerate(banded):
        cells[offset :: size + 1][: size - offset] = band[: size - offset]
    factor = cho_factor(matrix, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, load, check_finite=False)


def cpu_seconds(shape, linear_solver):
    with mock.patch.object(newton, "solveh_banded", linear_solver):
        start = time.process_time()
        solve(shape, PRESS)
        return time.process_time() - start


def main():
    print(f"{'finger':10} {'banded s':>9} {'dense s':>8} {'ratio':>6}")
    for name, shape in (("plain V", PLAIN), ("with leaf", WITH_LEAF)):
        runs = [[cpu_seconds(shape, f) for f in (solveh_banded, solve_dense)] for _ in range(RUNS)]
        banded, dense = map(statistics.median, zip(*runs))
        print(f"{name:10} {banded:9.3f} {dense:8.3f} {dense / banded:6.1f}")


if __name__ == "__main__":
    main()
