"""Arrays give what a file with the same numbers does."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import raytile
from support import CORNERS, SIDES, SIZE, Array, assert_as_command, cloud, cube, particles, pixels, write_ply

RNG = np.random.default_rng(1)
CODES = RNG.integers(0, 256, (40, 3), np.uint8)


def scene_of(**keys: Any) -> str:
    Path("scene.json").write_text(json.dumps({"objects": [keys]}))
    return "scene.json"


def test_particles_match_their_file() -> None:
    radii, velocities = RNG.uniform(0.2, 0.6, 40), RNG.normal(size=(40, 3))
    write_ply("a.ply", "x y z radius vx vy vz red green blue", cloud(), radii, velocities, CODES)
    scene = particles(radii=radii, velocities=velocities, colors=CODES)
    assert_as_command(raytile.render(scene, size=SIZE), scene_of(type="particles", file="a.ply"))
    bare = raytile.render(scene["objects"][0], size=SIZE, studio=True, cut=("x", -0.5), shutter=(0, 0.5))
    assert_as_command(bare, "a.ply", "--studio", "--cut=x=-0.5", "--shutter=0,0.5")


def test_many_particles_far_away_keep_their_order_and_their_detail() -> None:
    positions, codes = 1e9 + RNG.normal(size=(20_000, 3)), np.tile(CODES, (500, 1))
    write_ply("a.ply", "x y z red green blue", positions, codes)
    assert_as_command(
        raytile.render({"type": "particles", "positions": positions, "colors": codes}, size=SIZE), "a.ply"
    )


def test_a_mesh_of_polygons_matches_its_file() -> None:
    write_ply("a.ply", "x y z red green blue", CORNERS, CODES[:8], faces=SIDES)
    assert_as_command(raytile.render(cube(colors=CODES[:8]), size=SIZE), scene_of(type="mesh", file="a.ply"))
    write_ply("a.ply", "x y z nx ny nz", CORNERS, CORNERS - 0.5, faces=SIDES)
    assert_as_command(raytile.render(cube(normals=CORNERS - 0.5)["objects"][0], size=SIZE), "a.ply")


def test_columns_colour_and_select() -> None:
    energy, kinds = RNG.normal(size=40), RNG.integers(1, 4, 40)
    write_ply("a.ply", "x y z value type", cloud(), energy, kinds)
    file = scene_of(type="particles", file="a.ply", color_by="value", where="type != 2")
    for keys in ({"color_by": energy}, {"color_by": "value", "columns": {"value": energy, "pos": -cloud()}}):
        assert_as_command(raytile.render(particles(types=kinds, where="type != 2", **keys), size=SIZE), file)


@pytest.mark.parametrize(
    "spell",
    [
        *(lambda array, dtype=dtype: array.astype(dtype) for dtype in ("f2", "f4", ">f4", ">f8", np.longdouble, "O")),
        np.asfortranarray,
        np.ma.masked_invalid,
        np.ndarray.tolist,
        lambda array: array[::-1].copy()[::-1],
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape),
    ],
)
def test_type_and_stride_do_not_matter(spell: Callable[[Array], object]) -> None:
    arrays = {"positions": cloud(), "radii": 0.25 + CODES[:, 0] / 1024, "colors": CODES / 256}
    spelt = {key: spell(array) for key, array in arrays.items()}
    np.testing.assert_array_equal(pixels(particles(**spelt)), pixels(particles(**arrays)))
    np.testing.assert_array_equal(pixels(cube(vertices=spell(CORNERS), faces=spell(SIDES * 1.0))), pixels(cube()))


def test_one_value_stands_for_all() -> None:
    each = particles(radii=[0.5] * 40, colors=[[1, 0, 0]] * 40, velocities=[[0, 1, 0]] * 40, elements=[8] * 40)
    one = particles(radii=np.float32(0.5), colors=(1, 0, 0, 1), velocities=[0, 1, 0], elements="O")
    np.testing.assert_array_equal(pixels(one), pixels(each))


def test_floats_are_linear_and_bytes_are_srgb() -> None:
    def albedo(scene: dict[str, Any]) -> Array:
        return np.asarray(raytile.render(scene, size=(33, 33), passes=["albedo"]).passes["albedo"][14, 14])

    np.testing.assert_allclose(albedo(particles(positions=[[0, 0, 0]], colors=[[0.5, 0.2, 1]])), [0.5, 0.2, 1], 1e-5)
    codes = np.array([188, 0, 255], np.uint8)
    np.testing.assert_allclose(albedo(cube(face_colors=codes)), [0.5029, 0, 1], atol=1e-4)


def test_each_polygon_keeps_its_colour() -> None:
    renderer = raytile.Renderer(cube(face_colors=CODES[:6] / 255), size=(8, 8), passes=["albedo"])
    for side, color in zip(SIDES, CODES):
        middle = CORNERS[side].mean(axis=0)
        picture = renderer.render(camera={"position": 2 * middle - 0.5, "up": [1, 2, 3]})
        np.testing.assert_allclose(picture.passes["albedo"], np.broadcast_to(color / 255, (8, 8, 3)), 1e-5)


def test_listed_bonds_are_those_that_a_length_finds() -> None:
    keys = {"positions": [[0, 0, 0], [1, 0, 0], [1, 1, 0], [4, 0, 1]], "radii": 0.3, "bond_radius": 0.1}
    listed = pixels(particles(bonds=[[1, 0], [0, 1], [1, 2], [3, 3]], **keys))
    np.testing.assert_array_equal(listed, pixels(particles(bonds=1.1, **keys)))
    np.testing.assert_array_equal(pixels(particles(bonds=[], **keys)), pixels(particles(**keys)))


def test_arrays_serve_in_booleans_and_named_shapes() -> None:
    def bored(solid: dict[str, Any]) -> Array:
        bore = {"type": "sphere", "center": np.ones(3), "radius": np.float32(0.5)}
        shapes = {"part": {"type": "difference", "of": (solid, bore)}}
        scene = {"shapes": shapes, "objects": [{"type": "instance", "shape": "part"}], "lighting": {"ambient": 0.2}}
        return pixels(scene, camera={"position": [2, 3, 4], "look_at": [0.5] * 3}, aa="none")

    differs = np.abs(bored(cube()["objects"][0]) - bored({"type": "box", "min": [0] * 3, "max": [1] * 3})) > 1e-3
    assert differs.mean() < 0.002


def test_nothing_to_draw_is_an_empty_picture() -> None:
    nothing = particles(positions=[], radii=[], colors=np.empty((0, 3)), elements=np.array([], str))
    with pytest.warns(raytile.RenderWarning, match="no particles"):
        assert not np.ptp(pixels(nothing), (0, 1)).any()
    assert not np.ptp(pixels(particles(radii=0)), (0, 1)).any()


def test_an_alpha_that_would_show_is_told() -> None:
    with pytest.warns(raytile.RenderWarning, match="`colors` has an alpha") as warnings:
        raytile.render(particles(colors=[1, 0, 0, 0.5]), size=SIZE)
    assert [warning.filename for warning in warnings] == [__file__]
