"""What a render gives: in memory, and in files."""

import io
import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image

import raytile
from raytile import _native
from support import BALL, SIZE, assert_as_command, command, particles, pixels, read


def test_the_array_is_linear_and_premultiplied() -> None:
    glow = {"glow": {"color": 0, "emission": [2, 0.5, 0.25]}}
    ball = {"type": "sphere", "radius": 1, "material": "glow"}
    array = pixels({"image": {"background": "transparent"}, "materials": glow, "objects": [ball]}, aa="sobol")
    assert array.shape == (48, 64, 4) and array.dtype == np.float32
    assert array[0, 0, 3] == 0 and array[24, 32, 3] == 1 and len(np.unique(array[..., 3])) > 4
    np.testing.assert_allclose(array[..., :3], array[..., 3:] * [2, 0.5, 0.25], atol=1e-5)


def test_every_option_of_the_command_is_a_typed_keyword() -> None:
    assert set(raytile.Options.__annotations__) ^ set(_native.keywords()) == {"camera", "progress", "output"}


def test_options_mean_what_they_do_to_the_command() -> None:
    Path("a.toml").write_text(command("example", "motion-blur"))
    options: raytile.Options = {"size": SIZE, "crop": (3, 5, 50, 40), "aa": "jitter", "spp": 4, "seed": 2**63}
    options |= {"shutter": (-0.5, 0.25), "denoise": False, "filter": None, "set": {"image.background": [0, 0.5, 1]}}
    words = "--crop 3,5,50,40 --aa jitter --spp 4 --shutter -0.5,0.25 --set image.background=[0,0.5,1]"
    assert_as_command(raytile.render(Path("a.toml"), **options), "a.toml", *words.split(), f"--seed={2**63}")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.ppm", "a.exr"])
def test_saving_and_streaming_write_what_the_command_does(name: str) -> None:
    def content() -> bytes:
        # OpenEXR's pixels follow a header that may name the render.
        return Path(name).read_bytes()[-20_000:] if is_exr else read(name).tobytes()

    is_exr, crop = name.endswith("exr"), (7, 9, 150, 100)
    background = 1 if name in ("a.jpg", "a.ppm") else "transparent"
    image = {"size": [160, 120], "background": background, "passes": ["depth", "object", "normal"] * is_exr}
    Path("a.json").write_text(json.dumps(BALL | {"image": image}))
    command("render", "-q", "a.json", "-o", name, "--crop=7,9,150,100")
    expected = content()
    Path(name).unlink()
    raytile.render("a.json", crop=crop, passes=None if is_exr else ["albedo"]).save(name)
    assert content() == expected
    Path(name).unlink()
    written = raytile.render("a.json", crop=crop, output=name)
    assert content() == expected
    assert (written.files, written.stats["width"]) == ([Path(name)], 150)


def test_it_shows_in_a_notebook_with_its_edits_and_survives_pickling() -> None:
    picture = raytile.render(BALL, size=SIZE, passes=["depth"])
    np.asarray(picture)[0, 0] = 1
    np.array(picture)[0, 1] = 1
    copy = pickle.loads(pickle.dumps(picture))
    shown = np.asarray(Image.open(io.BytesIO(copy._repr_png_())))
    assert shown[0, :2].tolist() == [[255] * 3, [0] * 3]
    np.testing.assert_array_equal(copy.passes["depth"], picture.passes["depth"])
    assert repr(copy) == "<raytile.Picture 64 x 48 with depth>"
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"camera": {"type": "orthographic"}},
        {"camera": {"position": [1, 2, 9], "viewplane": [0.5, 0.3], "up": [1, 3, 0]}, "crop": (10, 5, 50, 40)},
        {"camera": {"position": [0, 0, 6], "velocity": [1, 0, 0], "spin": {"axis": [0, 1, 0], "rate": 40}}},
    ],
)
def test_the_matrices_and_the_depth_put_each_pixel_on_the_surface(options: Any) -> None:
    center = np.array([0.5, 0.25, -1])
    scene = {"objects": [{"type": "sphere", "center": center, "radius": 1.5}], "shutter": {"interval": [0, 1]}}
    picture = raytile.render(scene, size=SIZE, passes=["depth", "object", "normal"], **options)
    camera, passes = picture.camera, picture.passes
    rows, columns = np.nonzero(passes["object"] == 1)
    assert len(rows) > 200 and np.isinf(passes["depth"][passes["object"] == 0]).all()
    places, depths = np.column_stack([columns, rows]) + 0.5, passes["depth"][rows, columns]

    matrix = camera.camera_to_pixel
    scaled = places * (matrix[2, 2] * depths + matrix[2, 3])[:, None] - depths[:, None] * matrix[:2, 2] - matrix[:2, 3]
    local = np.column_stack([scaled / np.diag(matrix)[:2], depths, np.ones(len(rows))])
    points = (local @ camera.camera_to_world.T)[:, :3]
    np.testing.assert_allclose(np.linalg.norm(points - center, axis=1), 1.5, atol=1e-3)
    np.testing.assert_allclose(camera.project(points), places, atol=1e-6)
    assert np.median(np.abs(passes["normal"][rows, columns] - (points - center) / 1.5)) < 0.05


def test_statistics_and_costs(capsys: pytest.CaptureFixture[str]) -> None:
    picture = raytile.render(
        BALL, size=SIZE, aa="grid", spp=4, threads=3, stats="s.json", cost_table=True, cost_map="c.png"
    )
    assert (picture.stats["camera_rays"], picture.stats["threads"]) == (64 * 48 * 4, 3)
    assert json.loads(Path("s.json").read_text()) == picture.stats
    assert "sphere" in capsys.readouterr().out and read("c.png").size


def test_films_and_shards() -> None:
    scene = particles(radii=0.5, spin={"axis": [0, 1, 0], "rate": 10})
    written = raytile.render(scene, size=SIZE, frames=range(2, 5), output="f##.png")
    assert written.files == [Path(f"f0{frame}.png") for frame in (2, 3, 4)] and len(written.cameras) == 3
    np.testing.assert_array_equal(read("f03.png"), raytile.render(scene, size=SIZE, frames=3).to_rgba8())

    assert raytile.render(scene["objects"][0], size=SIZE, turntable=3, output="a.gif").files == [Path("a.gif")]
    with Image.open("a.gif") as movie:
        assert getattr(movie, "n_frames", 1) == 3

    for number in (1, 2):
        raytile.render(scene, size=SIZE, shard=(number, 2), output=f"{number}.part")
    command("merge", "-q", "1.part", "2.part", "-o", "whole.png")
    np.testing.assert_array_equal(read("whole.png"), raytile.render(scene, size=SIZE).to_rgba8())


def test_finished_frames_are_kept_only_for_the_same_arrays() -> None:
    def resumed(radius: float) -> object:
        return raytile.render(particles(radii=radius), size=SIZE, frames=(0, 1), output="#.png").stats["resumed_pixels"]

    assert [resumed(0.5), resumed(0.5), resumed(0.25)] == [0, 2 * 64 * 48, 0]
