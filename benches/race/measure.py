"""What the scripts share: their command line, their folders, timing, and the comparison of pictures."""

import argparse
import os
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

CACHE = Path.home() / ".cache" / "raytile-bench"
MAX_DIFFERENCE = 0.4
Command = Sequence[str | Path]


def absolute(path: str) -> Path:
    """For binaries, which are run from each scene's folder."""
    return Path(path).resolve()


def command_line(description: str | None, kind: str, names: Collection[str], runs: int) -> argparse.ArgumentParser:
    def known(name: str) -> str:
        if name not in names:
            raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(names)}")
        return name

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", type=known, default=list(names), metavar=kind, help=", ".join(names))
    parser.add_argument("--seed", type=int, default=0, help="varies the generated scenes")
    parser.add_argument("--runs", type=int, default=runs, help="how often each scene is timed (default: %(default)s)")
    return parser


def enter(name: str) -> None:
    """Changes to the folder in which a scene and its pictures are left."""
    (CACHE / name).mkdir(parents=True, exist_ok=True)
    os.chdir(CACHE / name)


def render_command(raytile: Path, picture: str, *options: str) -> Command:
    return [raytile, "render", "scene.toml", "-o", picture, *options]


def run(command: Command) -> tuple[float, float]:
    """Wall seconds and peak MiB of one whole process."""
    timed = ["bash", "-c", 'TIMEFORMAT=%R; { time "$@" >log 2>&1; } 2>wall', "-", *map(str, command)]
    subprocess.run(["time", "-f", "%M", "-o", "peak", *timed], check=True)
    return float(Path("wall").read_text()), int(Path("peak").read_text()) / 1024


def difference(a: str, b: str) -> float:
    """Mean absolute difference in 8-bit levels after averaging 32 x 32 blocks, which removes sampling noise."""
    first, second = (np.asarray(Image.open(p).convert("RGB").reduce(32), float) for p in (a, b))
    return float(np.abs(first - second).mean())
