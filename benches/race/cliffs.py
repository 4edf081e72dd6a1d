#!/usr/bin/env python3
"""Time ordinary scenes that risk being far slower than a close relative (see docs/performance.md)."""

import resource
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

import export
import workloads
from export import Table, unit
from measure import MAX_DIFFERENCE, absolute, command_line, difference, enter, render_command
from workloads import angles, mesh_object, pipe, tube

# The easy scene, then the hard one. A scene's "options" go on the command line.
Pair = Sequence[Table]


def stage(objects: list[Table], size: Sequence[int] = (480, 360), occlusion: float = 0.0, **more: Any) -> Table:
    return workloads.stage(list(size), [4, 5, 8], [0, 0, 0], [6, 14, 8], objects, occlusion_distance=occlusion) | more


def spheres(rng: Generator, count: int, radius: float) -> list[Table]:
    return [{"type": "sphere", "center": c, "radius": radius} for c in rng.uniform(-2, 2, (count, 3)).tolist()]


def gas(rng: Generator, count: int = 100_000) -> Pair:
    """Particles that fly ten spacings at random while the shutter is open, against the same at rest."""
    still = {"center": rng.uniform(-2, 2, (count, 3)), "radius": np.full(count, 0.02)}
    sets = {"still": still, "flying": still | {"velocity": rng.normal(0, 0.5, (count, 3))}}
    return [stage([{"type": "particles", "file": f"{name}.ply", "data": data}]) for name, data in sets.items()]


def slivers(rng: Generator, sides: int = 5000) -> Pair:
    """A finely divided pipe that is slanted in its file, against an upright one."""
    angle = angles(sides)
    upright = np.concatenate([np.column_stack([np.cos(angle), np.full(sides, y), np.sin(angle)]) for y in (-2.5, 2.5)])
    axis = unit(rng.uniform(0.8, 1.2, 3) * [-1, 1, 1])
    side = unit(np.cross(axis, [0, 0, 1]))
    pipes = {"upright": upright, "slanted": upright @ np.array([side, axis, np.cross(side, axis)])}
    return [stage([mesh_object(name, points, pipe(sides))], occlusion=1.0) for name, points in pipes.items()]


def orbits(rng: Generator, count: int = 10_000) -> Pair:
    """Spheres that each orbit at a rate of their own, against one union that spins."""

    def spinning(thing: Table, rate: float) -> Table:
        return thing | {"spin": {"axis": [0, 1, 0], "rate": rate}}

    balls = spheres(rng, count, 0.04)
    together = spinning({"type": "union", "of": balls}, 180)
    return stage([together]), stage([spinning(ball, rng.uniform(170, 190)) for ball in balls])


def rods(rng: Generator) -> Pair:
    """Ten thousand long, slanted rods, against a thousand that are ten times as thick."""

    def some(count: int) -> Table:
        ends = rng.uniform(-2, 2, (count, 2, 3)).tolist()
        return stage([{"type": "cylinder", "from": a, "to": b, "radius": 4 / count} for a, b in ends])

    return some(1000), some(10_000)


def glass(rng: Generator, rings: int = 200, sides: int = 50) -> Pair:
    """A glass ring of 20,000 triangles, against the same as a torus."""
    u, v = np.meshgrid(angles(rings), angles(sides), indexing="ij")
    reach = 2 + 0.8 * np.cos(v)
    points = np.stack([reach * np.cos(u), 0.8 * np.sin(v), reach * np.sin(u)], -1)
    torus: Table = {"type": "torus", "radii": [2, 0.8]}
    setting: Table = {
        "image": {"size": [480, 360], "background": {"horizon": 0.9, "zenith": [0.1, 0.3, 0.8], "ground": 0.1}},
        "materials": {"glass": {"glass": True}},
        "lighting": {"model": "whitted"},
    }
    pair = torus, mesh_object("ring", points, tube(rings, sides), smooth=True)
    return [stage([ring | {"material": "glass"}], **setting) for ring in pair]


def facets(rng: Generator) -> Pair:
    """An OpenSCAD ball with three bores, as faceted, against its true curves."""
    turns = ["[1,0,0,0],[0,1,0,0],[0,0,1,0]", "[1,0,0,0],[0,0,-1,0],[0,1,0,0]", "[0,0,1,0],[0,1,0,0],[-1,0,0,0]"]
    fine = f"$fn = {rng.integers(90, 110)}, $fa = 12, $fs = 2"
    bore = f"cylinder({fine}, h = 7, r1 = 1.2, r2 = 1.2, center = true);"
    bores = "".join(f"multmatrix([{turn},[0,0,0,1]]) {{ {bore} }}\n" for turn in turns)
    Path("ball.csg").write_text(f"difference() {{ sphere({fine}, r = 2.5);\n{bores}}}\n")
    ball: Table = {"type": "model", "file": "ball.csg"}
    return [stage([ball | {"smooth": smooth}], (960, 720), 1.0) for smooth in (True, False)]


def cut(whole: Table) -> Pair:
    box = {"type": "box", "min": [-1, 0, -1], "max": [9, 9, 9], "color": 0.8}
    rest: Table = {"type": "difference", "of": [whole, box]}
    return [stage([thing], (960, 720), 1.0) for thing in (whole, rest)]


def cut_mesh(rng: Generator) -> Pair:
    """A mesh less a box, against the whole mesh."""
    return cut(workloads.knot(rng, 1000, 100))


def cut_atoms(rng: Generator) -> Pair:
    """Touching atoms less a box, against all of them."""
    return cut(workloads.atoms(rng, 60)["objects"][0])


def frames(rng: Generator, count: int = 50_000) -> Pair:
    """Twenty small frames of a scene in which nothing moves, against one."""
    scene = stage(spheres(rng, count, 0.02), (32, 24))
    return scene, scene | {"options": ["--frames", "0..19"]}


# name: (scenes, the most that the hard one may cost, in times what the easy one costs the released build)
PAIRS: dict[str, tuple[Callable[[Generator], Pair], float]] = {
    "gas": (gas, 5.0),
    "slivers": (slivers, 4.0),
    "orbits": (orbits, 3.0),
    "rods": (rods, 4.0),
    "glass": (glass, 1.2),
    "facets": (facets, 2.0),
    "cut_mesh": (cut_mesh, 1.0),
    "cut_atoms": (cut_atoms, 1.0),
    "frames": (frames, 1.5),
}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(raytile: Path, scene: Table, runs: int, keep: str) -> float:
    """The least processor time of some runs. The last picture is left as `keep`."""
    scene = dict(scene)
    options = scene.pop("options", [])
    export.raytile(scene, Path("scene.toml"))
    command = render_command(raytile, "out##.ppm" if options else "out.ppm", "--quiet", *options)
    times = []
    for _ in range(runs):
        for old in Path().glob("out*.ppm"):
            old.unlink()
        before = children_seconds()
        subprocess.run(command, check=True)
        times.append(children_seconds() - before)
    max(Path().glob("out*.ppm")).replace(keep)
    return min(times)


def within_ceiling(name: str, raytile: Path, released: Path, seed: int, runs: int) -> bool:
    make, ceiling = PAIRS[name]
    enter(name)
    easy, hard = make(np.random.default_rng(seed))
    seconds(released, hard, 1, "released.ppm")
    base, cost = seconds(released, easy, runs, "plain.ppm"), seconds(raytile, hard, runs, "ours.ppm")
    apart = difference("ours.ppm", "released.ppm")
    print(
        f"{name}: {cost / base:.1f}x ({ceiling} allowed); {cost:.2f} s against {base:.2f} s; "
        f"{apart:.2f} levels from the released picture ({MAX_DIFFERENCE} allowed)",
        flush=True,
    )
    return cost / base <= ceiling and apart <= MAX_DIFFERENCE


if __name__ == "__main__":
    parser = command_line(__doc__, "PAIR", PAIRS, runs=2)
    parser.add_argument("--raytile", required=True, type=absolute, help="the binary to measure")
    parser.add_argument("--released", required=True, type=absolute, help="a build of commit ca47767")
    args = parser.parse_args()
    short = [name for name in args.names if not within_ceiling(name, args.raytile, args.released, args.seed, args.runs)]
    print(f"{len(short)} of {len(args.names)} fall short" + (f": {', '.join(short)}" if short else ""))
    sys.exit(bool(short))
