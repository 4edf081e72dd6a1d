#!/usr/bin/env python3
"""Race raytile against the fastest peer on the same scene, samples and threads (see docs/performance.md)."""

import os
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import export
from measure import CACHE, MAX_DIFFERENCE, Command, absolute, command_line, difference, enter, render_command, run
from workloads import RACES

EMBREE_MODES = ("packet", "callback", "single", "split")
MAX_NOISE = 1.3


def embree_command(scene: export.Table) -> Command:
    prefix, source, binary = CACHE / "embree", Path(__file__).with_name("embree_peer.cpp"), CACHE / "embree_peer"
    if not prefix.exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "embree=4"], check=True)
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        flags = [
            "-O3",
            "-march=native",
            "-mprefer-vector-width=512",
            "-ffast-math",
            "-fopenmp",
            "-std=c++17",
            "-lembree4",
        ]
        subprocess.run(
            ["g++", source, "-o", binary, f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", *flags],
            check=True,
        )
    export.embree(scene, Path("scene.job"))
    command: Command = [binary, "scene.job", "peer.ppm"]
    fastest = Path("fastest-mode")
    # A rebuilt peer may have a faster mode than the one on record.
    if not fastest.exists() or fastest.stat().st_mtime < binary.stat().st_mtime:
        fastest.write_text(min(EMBREE_MODES, key=lambda mode: run([*command, mode])))
    return [*command, fastest.read_text()]


def povray_command(scene: export.Table) -> Command:
    export.povray(scene, Path("scene.pov"))
    width, height = scene["image"]["size"]
    return f"povray scene.pov -D +FP +Opeer.ppm File_Gamma=sRGB +W{width} +H{height} +A0.0 +AM1 +R4 +WT{os.cpu_count()}".split()


def noise_ratio(raytile: Path, size: list[int]) -> float:
    """Our error over the peer's on the middle of the picture, both against a render of many more samples."""
    w, h = size[0] // 3, size[1] // 3
    run(render_command(raytile, "converged.ppm", *f"--quiet --spp 256 --seed 99 --crop {w},{h},{w},{h}".split()))
    converged = np.asarray(Image.open("converged.ppm"), float)
    ours, peer = (np.asarray(Image.open(p), float)[h : 2 * h, w : 2 * w] - converged for p in ("ours.ppm", "peer.ppm"))
    return float(np.linalg.norm(ours) / np.linalg.norm(peer))


def summary(runs: Sequence[tuple[float, float]]) -> str:
    return f"{statistics.median(seconds for seconds, _ in runs):.3f} s, {runs[0][1]:.0f} MiB"


def race(name: str, raytile: Path | None, seed: int, runs: int) -> bool:
    """Whether the goal is met. Without `raytile`, only times the peer."""
    make, peer, goal = RACES[name]
    enter(name)
    scene = make(np.random.default_rng(seed))
    export.raytile(scene, Path("scene.toml"))
    theirs = {"embree": embree_command, "povray": povray_command}[peer](scene)
    if raytile is None:
        print(f"{name}: {peer} {summary([run(theirs) for _ in range(runs)])}", flush=True)
        return True
    ours = render_command(raytile, "ours.ppm", "--quiet")
    rounds = [(run(theirs), run(ours)) for _ in range(runs)]
    their_runs, our_runs = zip(*rounds)
    ratio, apart = statistics.median(p[0] / o[0] for p, o in rounds), difference("ours.ppm", "peer.ppm")
    noise = noise_ratio(raytile, scene["image"]["size"])
    print(
        f"{name}: {ratio:.2f}x {peer} (goal {goal}x); raytile {summary(our_runs)}; {peer} {summary(their_runs)}; "
        f"{apart:.2f} levels apart ({MAX_DIFFERENCE} allowed); {noise:.2f}x the noise ({MAX_NOISE} allowed)",
        flush=True,
    )
    return ratio >= goal and apart <= MAX_DIFFERENCE and noise <= MAX_NOISE


if __name__ == "__main__":
    parser = command_line(__doc__, "RACE", RACES, runs=3)
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--raytile", type=absolute, help="the binary to race")
    who.add_argument("--peers-only", action="store_true", help="write the scenes and time the peers")
    args = parser.parse_args()
    outcomes = [race(name, args.raytile, args.seed, args.runs) for name in args.names]
    sys.exit(not all(outcomes))
