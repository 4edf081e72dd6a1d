#!/usr/bin/env python3
"""Race the path tracer against OSPRay, Cycles and Mitsuba, by the time to an equal error (see docs/performance.md)."""

import os
import pickle
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import export
from export import Array
from light_workloads import RACES
from measure import CACHE, absolute, command_line, enter, render_command, run

HERE = Path(__file__).resolve().parent
BLOCK = 60
MAX_BIAS = 0.5


def install() -> None:
    if not (CACHE / "ospray").exists():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "ospray=3.2"]
        subprocess.run([*create, "-p", str(CACHE / "ospray")], check=True)
    if not (CACHE / "python").exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "python"], check=True)
        subprocess.run([CACHE / "python/bin/pip", "-q", "install", "bpy==5.0.1", "mitsuba==3.9.1"], check=True)


def peer_seconds(peer: str, seed: int) -> float:
    """Leaves the peer's picture in `PEER.npy`."""
    command = [str(CACHE / "python/bin/python"), str(HERE / "light_peer.py"), peer, str(seed)]
    library = {"OSPRAY_LIBRARY": str(CACHE / "ospray/lib/libospray.so")}
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | library)
    return float(Path("seconds").read_text())


def levels(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def read_linear(path: str) -> Array:
    encoded = np.asarray(Image.open(path), float) / 255
    linear: Array = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return linear


def squared_difference(a: Array, b: Array) -> float:
    return float(((levels(a) - levels(b)) ** 2).mean())


def bias(a: Array, b: Array) -> float:
    """Levels between the means of blocks. Averaging before encoding keeps noise from passing for bias."""
    height, width, _ = a.shape
    first, second = (levels(p.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK, 3).mean((1, 3))) for p in (a, b))
    return float(np.abs(first - second).mean())


def race(name: str, raytile: Path | None, seed: int, runs: int) -> bool:
    """Whether the goal is met. Without `raytile`, only measures the peers."""
    make, peers, goal = RACES[name]
    enter(name)
    scene = make(np.random.default_rng(seed))
    export.raytile(scene, Path("scene.toml"))
    Path("scene.pickle").write_bytes(pickle.dumps(scene))
    record = Path(f"peers-{seed}.pickle")
    if not record.exists():
        record.write_bytes(pickle.dumps([(peer_seconds(p, i), np.load(f"{p}.npy")) for i, p in enumerate(peers)]))
    seconds, pictures = zip(*pickle.loads(record.read_bytes()))
    # Three independent pictures give each one's mean squared error, with no converged reference.
    pairs = [squared_difference(pictures[i - 1], pictures[i - 2]) for i in range(3)]
    errors = [sum(pairs) / 2 - pair for pair in pairs]
    for peer, time, error in zip(peers, seconds, errors):
        print(f"  {peer}: {time:.1f} s, error {error**0.5:.2f} levels", flush=True)
    if raytile is None:
        return True
    best = min(range(3), key=lambda i: seconds[i] * errors[i])
    command = render_command(raytile, "ours.ppm", "--quiet")
    rounds = [(peer_seconds(peers[best], best), run(command)[0]) for _ in range(runs)]
    picture = read_linear("ours.ppm")
    error = statistics.mean(squared_difference(picture, theirs) - own for theirs, own in zip(pictures, errors))
    ratio: float = statistics.median(theirs / ours for theirs, ours in rounds) * errors[best] / error
    apart = min(bias(picture, theirs) for theirs in pictures)
    print(
        f"{name}: {ratio:.2f}x {peers[best]} (goal {goal}x); raytile {rounds[0][1]:.2f} s, error {error**0.5:.2f} "
        f"levels; {peers[best]} {rounds[0][0]:.1f} s; {apart:.2f} levels apart ({MAX_BIAS} allowed)",
        flush=True,
    )
    return ratio >= goal and apart <= MAX_BIAS


if __name__ == "__main__":
    parser = command_line(__doc__, "RACE", RACES, runs=3)
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--raytile", type=absolute, help="the binary to race")
    who.add_argument("--peers-only", action="store_true", help="write the scenes and measure the peers")
    args = parser.parse_args()
    install()
    outcomes = [race(name, args.raytile, args.seed, args.runs) for name in args.names]
    sys.exit(not all(outcomes))
