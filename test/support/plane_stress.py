"""Linear plane-stress finite elements on a grid of squares: a reference for the beam model."""

import numpy as np
from matplotlib.path import Path
from scipy import sparse
from scipy.sparse.linalg import spsolve

CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def square_stiffness(poisson=0.5):
    """Of one bilinear square, for a unit of modulus times width."""
    law = np.array([[1, poisson, 0], [poisson, 1, 0], [0, 0, (1 - poisson) / 2]]) / (1 - poisson**2)
    sx, sy = (2 * CORNERS - 1).T
    stiffness = np.zeros((8, 8))
    for x, y in (2 * CORNERS - 1) / np.sqrt(3):
        strain = np.zeros((3, 8))
        strain[0, 0::2] = strain[2, 1::2] = sx * (1 + sy * y) / 2
        strain[1, 1::2] = strain[2, 0::2] = sy * (1 + sx * x) / 2
        stiffness += strain.T @ law @ strain / 4
    return stiffness


def sideways_compliance(rings, point, cell=0.25):
    """How far `point` moves along x under a unit force, with the outline clamped along y = 0."""
    reach = np.concatenate(rings).max(axis=0) / cell
    cells = np.mgrid[0 : int(reach[0]) + 1, 0 : int(reach[1]) + 1].reshape(2, -1).T
    inside = sum(Path(ring).contains_points((cells + 0.5) * cell) for ring in rings) % 2 == 1
    corners = (cells[inside, None] + CORNERS).reshape(-1, 2)
    nodes, numbers = np.unique(corners, axis=0, return_inverse=True)
    unknowns = (2 * numbers.reshape(-1, 4, 1) + [0, 1]).reshape(-1, 8)
    entries = np.tile(square_stiffness().ravel(), len(unknowns))
    places = unknowns.repeat(8, axis=1).ravel(), np.tile(unknowns, 8).ravel()
    free = (nodes[:, 1] > 0).repeat(2)
    stiffness = sparse.csc_matrix((entries, places))[free][:, free]
    load = np.zeros(nodes.size)
    load[2 * np.linalg.norm(nodes * cell - point, axis=1).argmin()] = 1
    return spsolve(stiffness, load[free]) @ load[free]
