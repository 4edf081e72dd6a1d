#!/usr/bin/env python3
"""Race raytile against the fastest peer on the same scene, samples and threads (see docs/performance.md)."""

import argparse
import os
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import export
from workloads import RACES

CACHE = Path.home() / ".cache" / "raytile-bench"
Command = Sequence[str | Path]


def run(command: Command) -> tuple[float, float]:
    """Wall seconds and peak MiB of one whole process."""
    subprocess.run(
        [
            "time",
            "-f",
            "%M",
            "-o",
            "peak",
            "bash",
            "-c",
            'TIMEFORMAT=%R; { time "$@" >log 2>&1; } 2>wall',
            "-",
            *map(str, command),
        ],
        check=True,
    )
    return float(Path("wall").read_text()), int(Path("peak").read_text()) / 1024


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
    if not fastest.exists():
        fastest.write_text(min(("packet", "callback", "single"), key=lambda mode: run([*command, mode])))
    return [*command, fastest.read_text()]


def povray_command(scene: export.Table) -> Command:
    export.povray(scene, Path("scene.pov"))
    width, height = scene["image"]["size"]
    return f"povray scene.pov -D +FP +Opeer.ppm File_Gamma=sRGB +W{width} +H{height} +A0.0 +AM1 +R4 +WT{os.cpu_count()}".split()


def difference(a: str, b: str) -> float:
    """Mean absolute difference in 8-bit levels after averaging 16 x 16 blocks, which removes sampling noise."""
    return float(
        np.abs(np.subtract(*(np.asarray(Image.open(p).convert("RGB").reduce(16), float) for p in (a, b)))).mean()
    )


def noise_ratio(raytile: Path, size: list[int]) -> float:
    """Our error over the peer's on the middle of the picture, both against a render of many more samples."""
    w, h = size[0] // 3, size[1] // 3
    run([raytile, *f"render scene.toml -o converged.ppm --quiet --spp 256 --seed 99 --crop {w},{h},{w},{h}".split()])
    converged = np.asarray(Image.open("converged.ppm"), float)
    ours, peer = (np.asarray(Image.open(p), float)[h : 2 * h, w : 2 * w] - converged for p in ("ours.ppm", "peer.ppm"))
    return float(np.linalg.norm(ours) / np.linalg.norm(peer))


def summary(runs: Sequence[tuple[float, float]]) -> str:
    return f"{statistics.median(seconds for seconds, _ in runs):.3f} s, {runs[0][1]:.0f} MiB"


def race(name: str, raytile: Path, seed: int, runs: int) -> bool:
    make, peer, goal = RACES[name]
    (CACHE / name).mkdir(parents=True, exist_ok=True)
    os.chdir(CACHE / name)
    scene = make(np.random.default_rng(seed))
    export.raytile(scene, Path("scene.toml"))
    theirs = {"embree": embree_command, "povray": povray_command}[peer](scene)
    ours: Command = [raytile, "render", "scene.toml", "-o", "ours.ppm", "--quiet"]
    rounds = [(run(theirs), run(ours)) for _ in range(runs)]
    their_runs, our_runs = zip(*rounds)
    ratio, apart = statistics.median(p[0] / o[0] for p, o in rounds), difference("ours.ppm", "peer.ppm")
    noise = noise_ratio(raytile, scene["image"]["size"])
    print(
        f"{name}: {ratio:.2f}x {peer} (goal {goal}x); raytile {summary(our_runs)}; {peer} {summary(their_runs)}; "
        f"{apart:.2f} levels apart (0.5 allowed); {noise:.2f}x the noise (1.3 allowed)"
    )
    return ratio >= goal and apart <= 0.5 and noise <= 1.3


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(RACES), metavar="RACE", help=", ".join(RACES))
    parser.add_argument("--raytile", required=True, type=lambda p: Path(p).resolve(), help="the binary to race")
    parser.add_argument("--seed", type=int, default=0, help="varies the generated scenes")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    outcomes = [race(name, args.raytile, args.seed, args.runs) for name in args.names]
    sys.exit(not all(outcomes))
