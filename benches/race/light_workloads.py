"""The scenes of the light races, and their goals."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from export import Table
from workloads import atoms, knot, mesh_object, stage

Quad = list[list[float]]


def lit_by(environment: float, eye: list[float], look_at: list[float], objects: list[Table]) -> Table:
    return stage([960, 540], eye, look_at, eye, objects) | {
        "image": {"size": [960, 540], "background": environment},
        "sampling": {"aa": "sobol", "spp": 64, "filter": "box"},
        "lighting": {"model": "path", "depth": 8, "ambient": 0, "environment": environment},
        "lights": [],
    }


def quads(name: str, color: list[float], corners: list[Quad], **more: Any) -> Table:
    faces = np.array([[0, 1, 2], [0, 2, 3]]) + 4 * np.arange(len(corners))[:, None, None]
    return mesh_object(name, np.array(corners, float), faces, color=color, **more)


def level(y: float, x0: float, x1: float, z0: float, z1: float) -> Quad:
    """A level rectangle that faces down."""
    return [[x0, y, z0], [x1, y, z0], [x1, y, z1], [x0, y, z1]]


def side(x: float) -> Quad:
    return [[x, -1.7, -5], [x, 4, -5], [x, 4, 12], [x, -1.7, 12]]


def room(rng: Generator) -> Table:
    """A knot of 200,000 triangles in a room with coloured walls, lit by a panel in the ceiling."""
    ceiling = [level(4, -6, -1.5, -5, 12), level(4, 1.5, 6, -5, 12)]
    ceiling += [level(4, -1.5, 1.5, -5, -1), level(4, -1.5, 1.5, 2, 12)]
    back: Quad = [[-6, -1.7, -5], [6, -1.7, -5], [6, 4, -5], [-6, 4, -5]]
    objects = [
        quads("white", [0.7] * 3, [level(-1.7, -6, 6, -5, 12), back, *ceiling]),
        quads("red", [0.65, 0.1, 0.08], [side(-6)]),
        quads("green", [0.12, 0.5, 0.15], [side(6)]),
        quads("panel", [0] * 3, [level(4, -1.5, 1.5, -1, 2)], material="lamp"),
        knot(rng, 1000, 100),
    ]
    return lit_by(0, [0, 2.5, 11], [0, -0.7, 0], objects) | {"materials": {"lamp": {"emission": 9}}}


def yard(rng: Generator) -> Table:
    """The knot of two million triangles on a floor, under an even sky."""
    floor = quads("floor", [0.7] * 3, [level(-1.7, -30, 30, -30, 12)])
    return lit_by(0.9, [0, 7, 8], [0, -0.5, 0], [knot(rng, 4000, 250), floor])


def crystal(rng: Generator) -> Table:
    """The million atoms, under an even sky."""
    return lit_by(0.9, [4, 5, 7], [0, 0, 0], atoms(rng)["objects"])


# The scene, three peers, and how many times sooner than the best of them raytile is to reach its error.
RACES: dict[str, tuple[Callable[[Generator], Table], tuple[str, str, str], float]] = {
    "room": (room, ("ospray", "cycles", "mitsuba"), 3.0),
    "yard": (yard, ("ospray", "cycles", "mitsuba"), 5.0),
    # Mitsuba is 8 levels off the others on spheres this small.
    "crystal": (crystal, ("ospray", "cycles", "cycles"), 4.0),
}
