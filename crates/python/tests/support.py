"""Small scenes, and the installed command to compare with."""

import subprocess
import sysconfig
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import raytile

Array = NDArray[Any]
COMMAND = str(Path(sysconfig.get_path("scripts"), "raytile"))
SIZE = (64, 48)
BALL: dict[str, Any] = {"objects": [{"type": "sphere", "radius": 1}]}
# It would take hours.
ENDLESS: dict[str, Any] = {"size": (4000, 4000), "aa": "sobol", "spp": 1 << 16}
CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def command(*arguments: str) -> str:
    return subprocess.run([COMMAND, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def read(path: str | Path) -> Array:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def assert_as_command(picture: raytile.Picture, *arguments: str) -> None:
    command("render", "-q", "--size={}x{}".format(*SIZE), "-o", "command.png", *arguments)
    assert len(np.unique(picture.to_rgba8())) > 10
    np.testing.assert_array_equal(picture.to_rgba8(), read("command.png"))


def pixels(scene: Any, **options: Any) -> Array:
    return np.asarray(raytile.render(scene, **{"size": SIZE, **options}))


def cloud(count: int = 40) -> Array:
    """Positions that every type of float holds exactly."""
    return np.random.default_rng(count).integers(-32, 32, (count, 3)) / 8


def particles(**keys: Any) -> dict[str, Any]:
    return {"objects": [{"type": "particles", "positions": cloud(), **keys}]}


def cube(**keys: Any) -> dict[str, Any]:
    return {"objects": [{"type": "mesh", "vertices": CORNERS, "faces": SIDES, **keys}]}


def write_ply(path: str, names: str, *columns: Array, faces: Array | None = None) -> None:
    rows = np.column_stack(columns)
    lines = ["ply", "format ascii 1.0", f"element vertex {len(rows)}"]
    lines += [f"property {'uchar' if name in ('red', 'green', 'blue') else 'double'} {name}" for name in names.split()]
    if faces is not None:
        lines += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    lines += ["end_header", *(" ".join(f"{value:.17g}" for value in row) for row in rows)]
    lines += [" ".join(map(str, [len(face), *face])) for face in ([] if faces is None else faces)]
    Path(path).write_text("\n".join(lines) + "\n")
