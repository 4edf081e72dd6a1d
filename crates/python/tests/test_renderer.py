"""A `Renderer` keeps its work, and never shows a stale picture."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import raytile
from support import BALL, SIZE, cloud, particles, pixels, write_ply


def test_each_call_gives_what_a_fresh_render_does() -> None:
    model = particles(radii=0.5)["objects"][0]
    renderer = raytile.Renderer(model, size=SIZE)
    calls: list[dict[str, Any]] = [
        {"camera": {"position": [9, 9, 9]}, "spp": 2, "aa": "sobol"},
        {},
        {"view": "top", "size": (30, 40)},
        {"set": {"objects.0.color": "#ff8000"}, "threads": 1},
        {"radius_scale": 0.5, "camera": {"fov": 10}},
        {},
    ]
    for options in calls:
        np.testing.assert_array_equal(renderer.render(**options), pixels(model, **options))


def test_a_file_is_read_once_for_all_cameras_and_again_when_it_changes() -> None:
    write_ply("a.ply", "x y z", cloud())
    renderer, before = raytile.Renderer("a.ply", size=SIZE), os.stat("a.ply")
    camera = {"position": [9, 9, 9]}
    expected = pixels("a.ply", camera=camera)
    renderer.render()
    # A change that keeps the size and the time goes unseen, unless the file is read.
    Path("a.ply").write_bytes(b"?" * before.st_size)
    os.utime("a.ply", ns=(before.st_atime_ns, before.st_mtime_ns))
    np.testing.assert_array_equal(renderer.render(camera=camera), expected)
    write_ply("a.ply", "x y z", 3 * cloud(50))
    np.testing.assert_array_equal(renderer.render(), pixels("a.ply"))


def test_changed_arrays_count_once_the_scene_is_given_again() -> None:
    radii = np.full(40, 0.5)
    scene = particles(radii=radii)
    renderer, before = raytile.Renderer(scene, size=SIZE), pixels(scene)
    radii[7] = 2
    np.testing.assert_array_equal(renderer.render(), before)
    np.testing.assert_array_equal(renderer.render(scene), pixels(scene))
    assert not np.array_equal(renderer.render(), before)


def test_camera_keys_add_to_the_defaults_and_replace_their_rivals() -> None:
    scene = BALL | {"camera": {"position": [0, 0, 5], "direction": [0, 0, -1], "viewplane": [1, 1]}}
    renderer = raytile.Renderer(scene, size=SIZE, camera={"fov": 30})
    expected = pixels(BALL | {"camera": {"position": [5, 1, 0], "fov": 30}})
    np.testing.assert_array_equal(renderer.render(camera={"position": np.array([5, 1, 0])}), expected)


def test_it_outlives_an_error() -> None:
    renderer = raytile.Renderer(size=SIZE)
    with pytest.raises(TypeError, match="no scene"):
        renderer.render()
    with pytest.raises(raytile.InputError):
        renderer.render(particles(radii=-1))
    with pytest.raises(raytile.InputError):
        renderer.render(BALL, camera={"fov": 0})
    np.testing.assert_array_equal(renderer.render(), pixels(BALL))
