#!/usr/bin/env python3
"""Race raytile against OVITO on a dump of two kinds of atom, at no more noise (see docs/performance.md)."""

import argparse
import json
import math
import statistics
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from measure import Command, absolute, enter, run

GOAL = 5
RADIUS = 1.4
COLORS = ((0.31, 0.47, 0.65), (0.95, 0.56, 0.17))
DIRECTION = (-0.5, 0.85, -0.45)
# The samples of a pixel that raytile tries, until it is no noisier than Tachyon.
LADDER = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
CONVERGED_TACHYON = {"antialiasing_samples": 96, "ambient_occlusion_samples": 48}
LEAST_OVERLAP, LEAST_AGREEMENT = 0.98, 0.9


@dataclass(frozen=True)
class View:
    dump: Path
    position: list[float]
    fov: float
    size: tuple[int, int]

    def middle(self) -> "View":
        """The middle quarter of each side, at the same scale."""
        fov = 2 * math.degrees(math.atan(math.tan(math.radians(self.fov / 2)) / 4))
        return replace(self, fov=fov, size=(self.size[0] // 4, self.size[1] // 4))

    def ovito(self, picture: str, renderer: str = "Tachyon", **settings: int) -> Command:
        job = {
            "file": str(self.dump),
            "radius": RADIUS,
            "colors": COLORS,
            "picture": picture,
            "position": self.position,
            "direction": DIRECTION,
            "fov": self.fov,
            "size": self.size,
            "renderer": renderer,
            "settings": settings,
        }
        return [sys.executable, Path(__file__).resolve().with_name("ovito_peer.py"), json.dumps(job)]

    def raytile(self, binary: Path, picture: str, samples: int, seed: int = 0) -> Command:
        """Lit as Tachyon lights it: occlusion at any distance, one light with shadows, and no sRGB curve."""
        kinds = {str(number): {"color": color} for number, color in enumerate(COLORS, 1)}
        scene = {
            "image": {"size": self.size, "background": 1, "encoding": "linear"},
            "camera": {"position": self.position, "direction": DIRECTION, "up": [0, 0, 1], "fov": self.fov},
            "sampling": {"aa": "sobol", "spp": samples, "filter": "box", "seed": seed},
            "lighting": {"ambient": 0.8, "occlusion_distance": 1e6},
            "lights": [{"type": "directional", "direction": [-0.3, 0.85, -0.6], "intensity": 0.6}],
            "objects": [{"type": "particles", "file": str(self.dump), "radius": RADIUS, "kinds": kinds}],
        }
        Path(f"{picture}.json").write_text(json.dumps(scene))
        return [binary, "render", f"{picture}.json", "-o", picture, "--quiet"]


def pixels(picture: str) -> NDArray[np.float64]:
    return np.asarray(Image.open(picture).convert("RGB"), np.float64)


def rendered(command: Command, picture: str) -> NDArray[np.float64]:
    run(command)
    return pixels(picture)


def rms(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    return float(np.sqrt(np.mean((a - b) ** 2)))


def match_noise(view: View, binary: Path) -> int:
    """The fewest samples that leave no more error than Tachyon's defaults, each against its own converged picture."""
    converged = rendered(view.ovito("peer-converged.png", "Tachyon", **CONVERGED_TACHYON), "peer-converged.png")
    theirs = rms(rendered(view.ovito("peer-middle.png"), "peer-middle.png"), converged)
    converged = rendered(view.raytile(binary, "converged.png", 512, seed=1), "converged.png")
    for samples in LADDER:
        ours = rms(rendered(view.raytile(binary, "middle.png", samples), "middle.png"), converged)
        if ours <= theirs:
            print(f"noise in 8-bit levels: Tachyon {theirs:.2f}, raytile {ours:.2f} with {samples} samples", flush=True)
            return samples
    sys.exit("raytile is noisier than Tachyon with every number of samples")


def show_the_same(first: str, second: str) -> bool:
    """Whether the same pixels are covered, and by the same kind of atom."""
    a, b = pixels(first), pixels(second)
    in_a, in_b = a.min(axis=2) < 250, b.min(axis=2) < 250
    overlap = (in_a & in_b).sum() / (in_a | in_b).sum()
    # In blocks, since Tachyon's picture lies a part of a pixel aside.
    blocks = [np.asarray(Image.open(name).convert("RGB").reduce(8), np.float64) for name in (first, second)]
    agreement = statistics.correlation(*((block[..., 0] - block[..., 2]).ravel().tolist() for block in blocks))
    levels = f"mean levels {a[in_a].mean():.0f} and {b[in_b].mean():.0f}"
    print(f"outlines overlap by {overlap:.1%}, hues correlate by {agreement:.2f}, {levels}")
    return bool(overlap >= LEAST_OVERLAP and agreement >= LEAST_AGREEMENT)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=absolute, help="a LAMMPS dump with types 1 and 2, in a cube from the origin")
    parser.add_argument("--raytile", type=absolute, required=True, help="the binary to race")
    parser.add_argument("--side", type=float, default=120, help="the side of the cube (default: %(default)s)")
    parser.add_argument("--size", type=int, nargs=2, default=[1280, 960], metavar=("W", "H"))
    parser.add_argument("--runs", type=int, default=3, help="how often each is timed (default: %(default)s)")
    parser.add_argument("--ospray", action="store_true", help="time OVITO's other ray tracer too, once")
    args = parser.parse_args()
    enter("ovito")
    position = [args.side * (0.5 - 2.3 * part) for part in DIRECTION]
    view = View(args.dump, position, 40, (args.size[0], args.size[1]))
    ours = view.raytile(args.raytile, "ours.png", match_noise(view.middle(), args.raytile))
    rounds = [
        (run(view.ovito("peer.png"))[0], float(Path("log").read_text().split()[-1]), run(ours)[0])
        for _ in range(args.runs)
    ]
    whole, started, own = (statistics.median(times) for times in zip(*rounds))
    print(f"{whole / own:.1f}x Tachyon (goal {GOAL}x): raytile {own:.2f} s, Tachyon {whole:.2f} s")
    print(f"{started / own:.1f}x without the start of Python and OVITO: {started:.2f} s", flush=True)
    if args.ospray:
        print(f"OSPRay {run(view.ovito('ospray.png', 'OSPRay'))[0]:.2f} s")
    return show_the_same("ours.png", "peer.png") and bool(whole / own >= GOAL)


if __name__ == "__main__":
    sys.exit(not main())
