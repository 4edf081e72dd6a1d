"""The race scenes. Each function returns a scene; meshes and particles carry their arrays in "data"."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from export import Array, Table, unit

SCENES = Path(__file__).parents[2] / "scenes"


def stage(
    size: list[int], eye: list[float], look_at: list[float], light: list[float], objects: list[Table], **lighting: Any
) -> Table:
    return {
        "version": 1,
        "image": {"size": size, "background": [0.05, 0.06, 0.08]},
        "camera": {"type": "perspective", "position": eye, "look_at": look_at, "fov": 35},
        "sampling": {"aa": "multi-jitter", "spp": 16, "filter": "box"},
        "lighting": {"model": "diffuse", "ambient": 0.25, **lighting},
        "lights": [{"type": "point", "position": light, "intensity": 0.85}],
        "objects": objects,
    }


def motion_blur(rng: Generator) -> Table:
    scene = tomllib.loads((SCENES / "motion-blur.toml").read_text())
    scene["image"]["size"] = [4096, 3072]
    return scene


def still_life(rng: Generator) -> Table:
    scene = tomllib.loads((SCENES / "still-life.toml").read_text())
    scene["sampling"].update(aa="multi-jitter", spp=16)
    scene["lighting"]["model"] = "diffuse"
    scene["image"]["size"] = [1280, 960]
    return scene


def drilled(rng: Generator, holes: int = 1000) -> Table:
    """One block less drill holes and dimples, which remove the same area however many they are."""
    cutters = []
    for i, (x, z, r, depth) in enumerate(rng.uniform([-5, -3, 0.04, -0.4], [5, 3, 0.14, 0.8], (holes, 4)).tolist()):
        r *= (1000 / holes) ** 0.5
        drill = {"type": "cylinder", "from": [x, depth, z], "to": [x, 1.2, z], "radius": r}
        cutters.append(drill if i % 2 else {"type": "sphere", "center": [x, 1, z], "radius": 1.5 * r})
    block = {"type": "box", "min": [-5, 0, -3], "max": [5, 1, 3]}
    part = {"type": "difference", "color": [0.75, 0.55, 0.2], "of": [block, *cutters]}
    return stage([320, 240], [5, 9, 10], [0, 0, 0], [-4, 20, 12], [part])


def particles(rng: Generator, count: int = 1_000_000) -> Table:
    """A million spheres that orbit in a two-armed disc, each with its own velocity."""
    r = 0.3 + 4.5 * rng.random(count) ** 0.8
    angle = np.pi * rng.integers(0, 2, count) + 1.3 * r + rng.normal(0, 0.35, count)
    center = np.stack([r * np.cos(angle), rng.normal(0, 0.12, count), r * np.sin(angle)], 1)
    velocity = np.stack([-np.sin(angle), 0 * r, np.cos(angle)], 1) * 0.06 + rng.normal(0, 0.008, (count, 3))
    data = {"center": center, "radius": rng.uniform(0.004, 0.012, count), "velocity": velocity}
    cloud = {"type": "particles", "file": "particles.ply", "color": [0.9, 0.6, 0.3], "data": data}
    return stage([1920, 1080], [0, 7, 10], [0, -0.5, 0], [6, 14, 8], [cloud])


def trefoil(t: Array) -> Array:
    return np.stack([np.sin(t) + 2 * np.sin(2 * t), -np.sin(3 * t), np.cos(t) - 2 * np.cos(2 * t)], -1)


def mesh(rng: Generator, rings: int = 4000, sides: int = 250) -> Table:
    """A rough trefoil knot of two million triangles on a floor, with ambient occlusion."""
    u, v = np.meshgrid(np.arange(rings) * 2 * np.pi / rings, np.arange(sides) * 2 * np.pi / sides, indexing="ij")
    tangent = unit(trefoil(u + 1e-4) - trefoil(u))
    side = unit(np.cross(tangent, [0, 1, 0]))
    radius = 0.55 + 0.07 * np.sin(90 * u + rng.uniform(0, 6)) * np.sin(9 * v) + 0.012 * np.sin(410 * u + 31 * v)
    points = trefoil(u) + radius[..., None] * (
        np.cos(v)[..., None] * side + np.sin(v)[..., None] * np.cross(tangent, side)
    )
    a = np.arange(rings * sides).reshape(rings, sides)
    b, c, d = np.roll(a, -1, 0), np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1))
    data = {"vertices": points.reshape(-1, 3), "faces": np.stack([a, b, d, a, d, c], -1).reshape(-1, 3)}
    knot = {"type": "mesh", "file": "knot.ply", "smooth": False, "color": [0.3, 0.55, 0.8], "data": data}
    floor = {
        "type": "triangle",
        "vertices": [[-30, -1.7, 12], [30, -1.7, 12], [0, -1.7, -30]],
        "color": [0.7, 0.7, 0.7],
    }
    return stage([1920, 1080], [0, 7, 8], [0, -0.5, 0], [6, 14, 8], [knot, floor], occlusion_distance=2.0)


# name: (scene, peer, how many times faster than the peer raytile is to be)
RACES: dict[str, tuple[Callable[[Generator], Table], str, float]] = {
    "motion-blur": (motion_blur, "embree", 8.0),
    "still-life": (still_life, "povray", 25.0),
    "drilled": (drilled, "povray", 150.0),
    "particles": (particles, "embree", 1.5),
    "mesh": (mesh, "embree", 1.0),
}
