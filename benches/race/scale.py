#!/usr/bin/env python3
"""Measure how raytile's time and memory grow with the job and shrink with threads (see docs/performance.md)."""

import json
import statistics
from pathlib import Path

import numpy as np

import export
import workloads
from measure import absolute, command_line, enter, render_command, run


class Meter:
    def __init__(self, raytile: Path, runs: int) -> None:
        self.raytile, self.runs = raytile, runs

    def __call__(self, name: str, scene: export.Table, *options: str) -> dict[str, float]:
        """The medians of each phase's seconds, of the whole process's (`wall`), and of its peak MiB."""
        enter(name)
        export.raytile(scene, Path("scene.toml"))
        rounds = []
        for _ in range(self.runs):
            wall, peak = run(render_command(self.raytile, "ours.ppm", "--stats", "stats.json", *options))
            rounds.append({**json.loads(Path("stats.json").read_text())["seconds"], "wall": wall, "MiB": peak})
        return {key: statistics.median(each[key] for each in rounds) for key in rounds[0]}


def compare(label: str, key: str, top: dict[str, float], bottom: dict[str, float]) -> None:
    print(f"{label}, {key}: {top[key]:.3f} / {bottom[key]:.3f} = {top[key] / bottom[key]:.2f}", flush=True)


def threads(meter: Meter, rng: np.random.Generator) -> None:
    for name, phase in [("motion-blur", "wall"), ("still-life", "wall"), ("particles", "build"), ("mesh", "build")]:
        scene = workloads.RACES[name][0](rng)
        size = ["--size", "16x16"] if phase == "build" else []
        one, two = (meter(name, scene, "--threads", count, *size) for count in "12")
        compare(f"{name} on one thread and two", phase, one, two)


def holes(meter: Meter, rng: np.random.Generator) -> None:
    many, few = (meter(f"holes-{count}", workloads.drilled(rng, count)) for count in (100_000, 1000))
    compare("100,000 holes and 1,000", "render", many, few)


def particles(meter: Meter, rng: np.random.Generator) -> None:
    many, few = (meter(f"particles-{count}", workloads.particles(rng, count)) for count in (10_000_000, 1_000_000))
    for key in ("wall", "MiB"):
        compare("ten million particles and one million", key, many, few)


def instances(meter: Meter, rng: np.random.Generator) -> None:
    scene = workloads.mesh(rng, rings=1000, sides=50)
    knot = scene["objects"][0]
    places = [[x / 10 - 5, 0, z / 10 - 5] for x in range(100) for z in range(100)]
    scene["objects"] = [{"type": "instance", "shape": "knot", "scale": 0.015, "translate": place} for place in places]
    result = meter("instances", {**scene, "shapes": {"knot": knot}})
    print(f"10,000 instances of 100,000 triangles: {result['wall']:.3f} s, {result['MiB']:.0f} MiB")


STUDIES = {study.__name__: study for study in (threads, holes, particles, instances)}

if __name__ == "__main__":
    parser = command_line(__doc__, "STUDY", STUDIES, runs=3)
    parser.add_argument("--raytile", required=True, type=absolute, help="the binary to measure")
    args = parser.parse_args()
    for name in args.names:
        STUDIES[name](Meter(args.raytile, args.runs), np.random.default_rng(args.seed))
