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


def atoms(rng: Generator, side: int = 126) -> Table:
    """A ball of a million touching atoms at rest, with a corner cut away, and ambient occlusion."""
    center = (np.indices((side,) * 3).reshape(3, -1).T - side / 2 + rng.normal(0, 0.16, (side**3, 3))) * 6 / side
    center = center[(np.linalg.norm(center, axis=1) < 3.1) & (center.min(1) < 0)]
    data = {"center": center, "radius": rng.choice([0.48, 0.62], len(center)) * 6 / side}
    ball = {"type": "particles", "file": "atoms.ply", "color": [0.5, 0.7, 0.4], "data": data}
    return stage([1920, 1080], [4, 5, 7], [0, 0, 0], [6, 14, 8], [ball], occlusion_distance=1.0)


def angles(count: int) -> Array:
    return np.arange(count) * 2 * np.pi / count


def tube(rings: int, sides: int) -> Array:
    """The triangles of a grid of points that wraps around both ways."""
    a = np.arange(rings * sides).reshape(rings, sides)
    b, c, d = np.roll(a, -1, 0), np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1))
    return np.stack([a, b, d, a, d, c], -1).reshape(-1, 3)


def pipe(sides: int) -> Array:
    """The triangles between two rings of points."""
    return tube(2, sides)[: 2 * sides]


def mesh_object(name: str, vertices: Array, faces: Array, **more: Any) -> Table:
    data = {"vertices": vertices.reshape(-1, 3), "faces": faces.reshape(-1, 3)}
    return {"type": "mesh", "file": f"{name}.ply", "smooth": False, "data": data, **more}


def trefoil(t: Array) -> Array:
    return np.stack([np.sin(t) + 2 * np.sin(2 * t), -np.sin(3 * t), np.cos(t) - 2 * np.cos(2 * t)], -1)


def knot(rng: Generator, rings: int, sides: int) -> Table:
    """A rough trefoil knot, about 7 wide and 3 high."""
    u, v = np.meshgrid(angles(rings), angles(sides), indexing="ij")
    tangent = unit(trefoil(u + 1e-4) - trefoil(u))
    side = unit(np.cross(tangent, [0, 1, 0]))
    radius = 0.55 + 0.07 * np.sin(90 * u + rng.uniform(0, 6)) * np.sin(9 * v) + 0.012 * np.sin(410 * u + 31 * v)
    points = trefoil(u) + radius[..., None] * (
        np.cos(v)[..., None] * side + np.sin(v)[..., None] * np.cross(tangent, side)
    )
    return mesh_object("knot", points, tube(rings, sides), color=[0.3, 0.55, 0.8])


def mesh(rng: Generator, rings: int = 4000, sides: int = 250) -> Table:
    """A knot of two million triangles on a floor, with ambient occlusion."""
    floor = {
        "type": "triangle",
        "vertices": [[-30, -1.7, 12], [30, -1.7, 12], [0, -1.7, -30]],
        "color": [0.7, 0.7, 0.7],
    }
    objects = [knot(rng, rings, sides), floor]
    return stage([1920, 1080], [0, 7, 8], [0, -0.5, 0], [6, 14, 8], objects, occlusion_distance=2.0)


def truss(rng: Generator, rods: int = 400, sides: int = 48) -> Table:
    """Slanted rods of long, thin triangles, as CAD programs export them, with ambient occlusion."""
    start, along = rng.uniform([-4, -1.5, -2.5], [4, 1.5, 2.5], (rods, 3)), unit(rng.normal(size=(rods, 3)))
    side, angle = unit(np.cross(along, [0.1, 1, 0])), angles(sides)[:, None]
    ring = 0.06 * (np.cos(angle) * side[:, None] + np.sin(angle) * np.cross(along, side)[:, None])
    points = np.stack([(start + end * along)[:, None] + ring for end in (-1.2, 1.2)], 1)
    faces = pipe(sides) + 2 * sides * np.arange(rods)[:, None, None]
    part = mesh_object("truss", points, faces, color=[0.7, 0.7, 0.75])
    return stage([960, 540], [0, 6, 9], [0, 0, 0], [6, 14, 8], [part], occlusion_distance=1.0)


def forest(rng: Generator, count: int = 10_000) -> Table:
    """Ten thousand instances of a knot of 100,000 triangles, with ambient occlusion."""
    rows = rng.uniform([-7, -0.15, -7, 0, 0.015], [7, 0.15, 4, 360, 0.04], (count, 5)).tolist()
    copies = [
        {"type": "instance", "shape": "knot", "scale": scale, "rotate": [0, turn, 0], "translate": [x, y, z]}
        for x, y, z, turn, scale in rows
    ]
    scene = stage([1280, 720], [0, 3, 6], [0, -0.5, 0], [6, 14, 8], copies, occlusion_distance=0.5)
    return scene | {"shapes": {"knot": knot(rng, 1000, 50)}}


# name: (scene, peer, how many times faster than the peer raytile is to be)
RACES: dict[str, tuple[Callable[[Generator], Table], str, float]] = {
    "motion-blur": (motion_blur, "embree", 15.0),
    "still-life": (still_life, "povray", 50.0),
    "drilled": (drilled, "povray", 650.0),
    "particles": (particles, "embree", 2.0),
    "atoms": (atoms, "embree", 2.0),
    "mesh": (mesh, "embree", 2.0),
    "truss": (truss, "embree", 4.0),
    "forest": (forest, "embree", 2.0),
}
