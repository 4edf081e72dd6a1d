#!/usr/bin/env python3
"""Time the Python package against the command, its own rays, and fresnel (see docs/performance.md)."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import raytile
from PIL import Image

import export
from export import Array, Table
from light import bias, levels, squared_difference
from measure import CACHE, absolute, enter, render_command, run
from workloads import atoms

MOST_OVERHEAD, GOAL = 1e-3, 3
SKY = 0.9
# fresnel's diffuse term is Disney's, which at this roughness reflects about as much as Lambert's.
ROUGHNESS = 0.5
# fresnel's camera samples, and the paths that it takes from each. The best of these counts.
PEER_SAMPLES = ((64, 1), (32, 4), (16, 8))
# The samples of a pixel that raytile tries, until it is no noisier than fresnel.
LADDER = range(8, 129, 4)
MAX_BIAS = 2.0


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_memory(scene: Table) -> Table:
    """The scene with arrays in place of its PLY file, which holds the same single-precision numbers."""
    (ball,) = scene["objects"]
    arrays = {"positions": ball["data"]["center"].astype("f4"), "radii": ball["data"]["radius"].astype("f4")}
    return scene | {"objects": [{"type": "particles", "color": ball["color"], **arrays}]}


def against_the_command(scene: Table, binary: Path, runs: int) -> bool:
    export.raytile(scene, Path("scene.toml"))
    arrays, command = in_memory(scene), render_command(binary, "command.png", "--quiet")
    rounds = [
        (
            run(command)[0],
            timed(lambda: raytile.render(arrays, quiet=True)),
            timed(lambda: raytile.render(arrays, output="arrays.png", quiet=True)),
        )
        for _ in range(runs)
    ]
    theirs, to_array, to_file = (statistics.median(times) for times in zip(*rounds))
    is_same = Image.open("command.png").tobytes() == Image.open("arrays.png").tobytes()
    print(
        f"{len(arrays['objects'][0]['radii']):,} spheres: the command from PLY to PNG {theirs:.3f} s; arrays to an "
        f"array {to_array:.3f} s, to PNG {to_file:.3f} s; {'the same' if is_same else 'DIFFERENT'} pixels",
        flush=True,
    )
    return is_same and to_array <= theirs


def against_its_rays(scene: Table, pictures: int = 100) -> bool:
    """A camera that circles a kept scene, under the race's sampling and under the default."""
    medians = []
    for name, sampling in (("the race's sampling", scene["sampling"]), ("default sampling", {})):
        renderer = raytile.Renderer(in_memory(scene) | {"sampling": sampling}, size=(64, 64))
        renderer.render()
        rays, overheads = [], []
        for angle in np.linspace(0, math.tau, pictures):
            start = time.perf_counter()
            picture = renderer.render(camera={"position": [8 * math.sin(angle), 5, 8 * math.cos(angle)]})
            np.asarray(picture)
            whole = time.perf_counter() - start
            rays.append(picture.stats["seconds"]["render"])
            overheads.append(whole - rays[-1])
        medians.append(statistics.median(overheads))
        print(
            f"64 x 64 of a kept scene, {name}: {1e3 * statistics.median(rays):.2f} ms of rays and "
            f"{1e3 * medians[-1]:.2f} ms more (goal {1e3 * MOST_OVERHEAD:.0f} ms)",
            flush=True,
        )
    return bool(max(medians) < MOST_OVERHEAD)


def noise(first: Array, second: Array) -> float:
    """The RMS error of either of two independent pictures, in 8-bit levels."""
    return math.sqrt(squared_difference(first, second) / 2)


def fresnel(job: Table) -> tuple[float, Array]:
    if not (CACHE / "fresnel").exists():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "fresnel=0.13"]
        subprocess.run([*create, "-p", str(CACHE / "fresnel")], check=True)
    command = [CACHE / "fresnel/bin/python", Path(__file__).resolve().with_name("fresnel_peer.py")]
    seconds = float(subprocess.check_output([*map(str, command), json.dumps(job)]))
    return seconds, np.load("fresnel.npy")[..., :3]


def against_fresnel(scene: Table, size: list[int], runs: int) -> bool:
    scene = in_memory(scene) | {
        "image": {"size": size},
        "sampling": {"aa": "sobol", "filter": "box"},
        # fresnel ends paths by Russian roulette alone.
        "lighting": {"model": "path", "depth": 256, "environment": SKY},
        "lights": [],
    }
    (ball,) = scene["objects"]
    np.savez("spheres.npz", positions=ball["positions"], radii=ball["radii"])
    job = {"size": size, "camera": scene["camera"], "sky": SKY, "color": ball["color"], "roughness": ROUGHNESS}
    trials = []
    for samples, light_samples in PEER_SAMPLES:
        settings = job | {"samples": samples, "light_samples": light_samples}
        times, pictures = zip(*(fresnel(settings | {"seed": seed}) for seed in (10, 20)))
        trials.append((min(times), noise(*pictures), pictures[0]))
        print(
            f"fresnel, {samples} x {light_samples} samples: {min(times):.2f} s, noise {trials[-1][1]:.2f}", flush=True
        )
    theirs, their_noise, their_picture = min(trials, key=lambda trial: trial[0] * trial[1] ** 2)

    kept = raytile.Renderer(scene, quiet=True)
    for spp in LADDER:
        first, second = (kept.render(spp=spp, seed=seed).pixels[..., :3] for seed in (1, 2))
        if noise(first, second) <= their_noise:
            break
    else:
        sys.exit("raytile is noisier than fresnel with every number of samples")
    ours = statistics.median(timed(lambda: raytile.render(scene, spp=spp, quiet=True)) for _ in range(runs))
    for name, picture in (("ours.png", first), ("peer.png", their_picture)):
        Image.fromarray(levels(picture).round().astype(np.uint8)).save(name)
    apart = bias(first, their_picture)
    print(
        f"{theirs / ours:.1f}x fresnel (goal {GOAL}x): raytile {ours:.2f} s for {spp} samples and noise "
        f"{noise(first, second):.2f}, fresnel {theirs:.2f} s and {their_noise:.2f}; {apart:.2f} levels apart "
        f"({MAX_BIAS} allowed)"
    )
    return bool(theirs / ours >= GOAL and apart <= MAX_BIAS)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raytile", type=absolute, required=True, help="the command to race")
    parser.add_argument("--side", type=int, default=126, help="atoms across the ball (default: %(default)s)")
    parser.add_argument("--size", type=int, nargs=2, default=[960, 540], metavar=("W", "H"), help="multiples of 60")
    parser.add_argument("--runs", type=int, default=5, help="how often raytile is timed (default: %(default)s)")
    args = parser.parse_args()
    enter("package")
    scene = atoms(np.random.default_rng(0), args.side)
    outcomes = [
        against_the_command(scene, args.raytile, args.runs),
        against_its_rays(scene),
        against_fresnel(scene, args.size, args.runs),
    ]
    return all(outcomes)


if __name__ == "__main__":
    sys.exit(not main())
