"""Bad input raises an exception that names the key."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import raytile
from support import BALL, CORNERS, SIDES, Array, cloud, cube, particles, pixels


def spoilt(array: Array, value: float) -> Array:
    copy = array.astype(float)
    copy[3, 1] = value
    return copy


ENDLESS_LIST: list[object] = []
ENDLESS_LIST.append(ENDLESS_LIST)


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (particles(positions=spoilt(cloud(), np.nan)), "objects[0]: `positions[3, 1]` is NaN"),
        (particles(positions=spoilt(cloud(), 1e300)), "`positions[3, 1]` is 1e300"),
        (particles(positions=cloud().T), "`positions` has the shape (3, 40); expected (n, 3)"),
        (particles(positions=cloud().ravel()), "`positions` has the shape (120,)"),
        (particles(positions=[[0, 0, 0], [1, 1]]), "`objects[0].positions`: "),
        (particles(positions=cloud() * 1j), "`objects[0].positions`: expected real numbers"),
        (particles(positions=[["a", "b", "c"]]), "`positions` holds text"),
        (particles(positions=[[0, 0, None]]), "`objects[0].positions`: expected real numbers"),
        (particles(positions=np.ma.masked_less(cloud(), 0)), "`objects[0].positions`: has masked items"),
        (particles(positions=np.broadcast_to(0.0, (10**11, 3))), "`objects[0].positions`: 100000000000 rows are more"),
        (particles(positions=None, position=cloud()), "`objects[0]`: missing key `positions`"),
        (particles(radii=-1), "`radii` is -1, but must not be negative"),
        (particles(radii=np.inf), "`radii` is inf"),
        (particles(radii=[1, 2]), "`radii` has the shape (2,); expected (40,)"),
        (particles(colors=np.ones((39, 3))), "`colors` has the shape (39, 3)"),
        (particles(colors=[255, 0, 0]), "`colors[0]` is the whole number 255"),
        (particles(colors=[1e20, 0, 0]), "`colors[0]` is 1e20"),
        (particles(colors="red"), "`colors` has the shape ()"),
        (particles(velocities=spoilt(cloud(), -np.inf)), "`velocities[3, 1]` is -inf"),
        (particles(elements=500), "`elements` is 500"),
        (particles(bonds=[[0, 40]]), "`bonds[0, 1]` is 40, but there are 40 particles"),
        (particles(lattice=np.eye(2)), "`lattice` has the shape (2, 2)"),
        (particles(pbc=True), "`pbc` has no meaning without `lattice`"),
        (particles(columns={"energy": [1, 2]}), "`energy` has the shape (2,)"),
        (particles(columns=[1]), "`objects[0].columns`: expected a dict"),
        (particles(color_by="energy"), "no column `energy`"),
        (particles(frame=3), "`frame`"),
        (particles(colours=[1, 0, 0]), "`objects[0].colours`: unknown key"),
        (particles(file="a.ply"), "`objects[0].positions`: "),
        (cube(faces=spoilt(SIDES, 8)), "`faces[3, 1]` is 8, but there are 8 vertices"),
        (cube(faces=spoilt(SIDES, -1).astype(int)), "`faces[3, 1]` is -1"),
        (cube(faces=spoilt(SIDES, 1.5)), "`faces[3, 1]` is 1.5"),
        (cube(faces=SIDES + 2**32), "`faces[0, 0]` is 4294967296"),
        (cube(faces=SIDES[:, :2]), "`faces` has the shape (6, 2)"),
        (cube(faces=[]), "`faces` is empty"),
        (cube(faces=None), "missing key `faces`"),
        (cube(vertices=spoilt(CORNERS, np.nan)), "`vertices[3, 1]` is NaN"),
        (cube(colors=[1, 0, 0], face_colors=[1, 0, 0]), "`face_colors` cannot be given with `colors`"),
        ({"objects": [{"type": "sphere", "radius": np.nan}]}, "`objects[0].radius`: expected a finite number"),
        ({"objects": [{"type": "sphere", "radius": 10**400}]}, "`objects[0].radius`: "),
        ({"objects": [{"type": "sphere", "radius": {1}}]}, "`objects[0].radius`: a scene cannot hold"),
        ({"objects": [{"type": "sphere", "raduis": 1}]}, "did you mean `radius`?"),
        ({"objects": [{"type": "mesh", "file": "none.obj"}]}, "`objects[0].file`: cannot read"),
        ({"camera": {"fov": 200}}, "`camera.fov`: must be less than 180"),
        ({"image": {(1, 2): 3}}, "`image`: expected a string as a key"),
        ({"objects": ENDLESS_LIST}, "holds itself"),
    ],
)
def test_a_wrong_scene(scene: dict[str, Any], message: str) -> None:
    with pytest.raises(raytile.InputError, match=re.escape(message)):
        pixels(scene)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (0, 5)}, "invalid value '0x5' for `size`"),
        ({"size": 64}, "`size`"),
        ({"spp": -1}, "`spp`"),
        ({"spp": True}, "`spp`"),
        ({"threads": 0}, "`threads`"),
        ({"aa": "best"}, "`aa` [possible values: "),
        ({"denoise": "no"}, "`denoise`"),
        ({"crop": (60, 0, 10, 10)}, "the crop 60,0,10,10"),
        ({"color_by": "x"}, "`color_by` is for a bare particle file"),
        ({"color_by": np.ones(9)}, "`color_by` is the name of a column"),
        ({"frames": range(0, 9, 2)}, "`frames`"),
        ({"frames": (0, 9)}, "needs `output`"),
        ({"shard": (1, 2)}, "`shard` needs `output`"),
        ({"output": "a.gif"}, "needs `frames` or `turntable`"),
        ({"output": "a.bmp"}, "cannot tell the format of a.bmp"),
        ({"set": {"image.exposure": "high"}}, "`image.exposure`"),
        ({"set": {"image.exposure": np.nan}}, "`image.exposure`"),
        ({"camera": {"positon": [0, 0, 5]}}, "`camera.positon`"),
        ({"camera": [0, 0, 5]}, "`camera`: expected a dict"),
    ],
)
def test_a_wrong_option(options: dict[str, Any], message: str) -> None:
    with pytest.raises(raytile.InputError, match=re.escape(message)):
        pixels(BALL, **options)


def test_other_mistakes_have_pythons_own_exceptions() -> None:
    with pytest.raises(TypeError, match="unknown option `sise`; did you mean `size`"):
        pixels(BALL, sise=None)
    with pytest.raises(TypeError, match="not int"):
        pixels(42)
    with pytest.raises(FileNotFoundError):
        pixels("none.toml")
    with pytest.raises(OSError, match="cannot write"):
        pixels(BALL, output="none/a.png")
    with pytest.raises(MemoryError, match="give `output`"):
        pixels(BALL, size=(1_000_000, 1_000_000), passes=["depth"])


def test_a_scene_file_is_told_by_its_line_and_is_never_overwritten() -> None:
    Path("a.toml").write_text("[camera]\nfov = -1\n")
    with pytest.raises(raytile.InputError, match="a.toml:2"):
        pixels("a.toml")
    Path("a.toml").write_text("[camera]\n")
    with pytest.raises(raytile.InputError, match="would overwrite"):
        pixels("a.toml", stats="a.toml")
    assert Path("a.toml").read_text() == "[camera]\n"
