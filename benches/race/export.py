"""Write one scene for each renderer: raytile's TOML and PLY, the Embree peer's job, POV-Ray's SDL."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Table = dict[str, Any]


def floats(values: ArrayLike) -> Array:
    return np.asarray(values, float)


def unit(vectors: Array) -> Array:
    return floats(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def toml_value(x: object) -> str:
    if isinstance(x, dict):
        return "{ " + ", ".join(f"{k} = {toml_value(v)}" for k, v in x.items() if k != "data") + " }"
    return "[" + ", ".join(map(toml_value, x)) + "]" if isinstance(x, list) else json.dumps(x)


def vertex_element(count: int, names: str) -> str:
    return f"element vertex {count}\n" + "".join(f"property float {name}\n" for name in names.split())


def ply(data: dict[str, Array]) -> bytes:
    header = "ply\nformat binary_little_endian 1.0\n"
    if "faces" not in data:
        rows = np.column_stack([data[key] for key in ("center", "radius", "velocity") if key in data]).astype("<f4")
        names = "x y z radius vx vy vz" if "velocity" in data else "x y z radius"
        return (header + vertex_element(len(rows), names) + "end_header\n").encode() + rows.tobytes()
    faces = np.zeros(len(data["faces"]), [("n", "u1"), ("v", "<i4", 3)])
    faces["n"], faces["v"] = 3, data["faces"]
    header += (
        vertex_element(len(data["vertices"]), "x y z")
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\n"
    )
    return (header + "end_header\n").encode() + data["vertices"].astype("<f4").tobytes() + faces.tobytes()


def with_operands(things: Iterable[Table]) -> Iterator[Table]:
    for thing in things:
        yield thing
        yield from with_operands(thing.get("of", []))


def raytile(scene: Table, path: Path) -> None:
    path.write_text("".join(f"{key} = {toml_value(value)}\n" for key, value in scene.items()))
    for thing in with_operands([*scene["objects"], *scene.get("shapes", {}).values()]):
        if "data" in thing:
            (path.parent / thing["file"]).write_bytes(ply(thing["data"]))


def view(scene: Table) -> tuple[Array, Array, Array, Array]:
    """The eye, the way to the view plane's centre, and the view plane's full width and height."""
    camera, (width, height) = scene["camera"], scene["image"]["size"]
    eye = floats(camera["position"])
    forward = unit(floats(camera["direction"]) if "direction" in camera else camera["look_at"] - eye)
    right = unit(np.cross(forward, camera.get("up", [0, 1, 0])))
    tall = 2 * np.tan(np.radians(camera.get("fov", 40)) / 2)
    wide, tall = camera.get("viewplane", [tall * width / height, tall])
    return eye, forward * camera.get("distance", 1), right * wide, np.cross(right, forward) * tall


def warp(name: str, u: ArrayLike) -> tuple[Array, int]:
    boxes, density = {"box": 1, "bspline": 4}[name], np.ones(1024)
    for _ in range(boxes - 1):
        density = np.convolve(density, np.ones(1024))
    cdf = np.concatenate([[0], np.cumsum(density)])
    return np.interp(floats(u), cdf / cdf[-1], np.linspace(0, 1, len(cdf))), boxes


def patterns(scene: Table, count: int, rng: Generator) -> Array:
    """Multi-jittered tables, 16 samples a row: pixel offset, time, and a point on the unit sphere."""
    n = scene["sampling"]["spp"]
    side = round(n**0.5)
    cells = np.tile(np.arange(side), (count, side, 1))

    def axis() -> Array:
        return floats(
            (np.arange(side)[:, None] + (rng.permuted(cells, axis=2) + rng.random(cells.shape)) / side) / side
        )

    def strata() -> Array:
        return floats((rng.permuted(np.tile(np.arange(n), (count, 1)), axis=1) + rng.random((count, n))) / n)

    (x, y), support = warp(
        scene["sampling"]["filter"], [axis().reshape(count, n), axis().swapaxes(1, 2).reshape(count, n)]
    )
    time, _ = warp(scene.get("shutter", {}).get("curve", "box"), strata())
    z, phi = 2 * strata() - 1, 2 * np.pi * strata()
    ring = np.sqrt(1 - z * z)
    columns = [0.5 + (x - 0.5) * support, 0.5 + (y - 0.5) * support, time, ring * np.cos(phi), ring * np.sin(phi), z]
    return np.stack([c.reshape(-1, 16) for c in columns], 1)


def moved(data: Table, key: str, times: list[float]) -> Array:
    return floats([floats(data[key]).reshape(-1, 3) + t * floats(data.get("velocity", 0)) for t in times])


def placement(instance: Table) -> Array:
    """The 3 x 4 matrix of an instance that is evenly scaled and turned about y."""
    angle = np.radians(instance["rotate"][1])
    turn = floats([[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]])
    return np.column_stack([instance["scale"] * turn, instance["translate"]])


def embree(scene: Table, path: Path, pattern_count: int = 64) -> None:
    """A scene with a named shape must hold nothing but instances of it."""
    places = [placement(thing) for thing in scene["objects"] if thing["type"] == "instance"]
    if places:
        scene = scene | {"objects": list(scene["shapes"].values())}
    times = scene.get("shutter", {}).get("interval", [0, 1])
    if not any("velocity" in o.get("data", o) for o in scene["objects"]):
        times = times[:1]
    sphere_sets: list[Array] = [np.zeros((len(times), 0, 4))]
    vertex_sets: list[Array] = [np.zeros((len(times), 0, 3))]
    face_sets: list[Array] = [np.zeros((0, 3))]
    sphere_colors, face_colors = [], []
    for thing in scene["objects"]:
        data = thing.get("data", thing)
        if "center" in data:
            sphere_sets.append(np.dstack([moved(data, "center", times), np.tile(data["radius"], (len(times), 1))]))
            sphere_colors.append(np.tile(thing["color"], (sphere_sets[-1].shape[1], 1)))
        else:
            face_sets.append(floats(data.get("faces", [[0, 1, 2]])) + sum(v.shape[1] for v in vertex_sets))
            vertex_sets.append(moved(data, "vertices", times))
            face_colors.append(np.tile(thing["color"], (len(face_sets[-1]), 1)))
    spheres, vertices, faces = np.hstack(sphere_sets), np.hstack(vertex_sets), np.vstack(face_sets)
    (width, height), (eye, forward, right, up) = scene["image"]["size"], view(scene)
    light, lighting = scene["lights"][0], scene["lighting"]
    counts = [
        width,
        height,
        scene["sampling"]["spp"] // 16,
        pattern_count,
        scene["camera"]["type"] == "orthographic",
        scene["image"].get("encoding") != "linear",
        spheres.shape[1],
        vertices.shape[1],
        len(faces),
        len(times),
        len(places),
    ]
    frame = [
        eye,
        (up - right) / 2,
        right / width,
        -up / height,
        forward,
        light["position"],
        scene["image"]["background"],
    ]
    shading = [
        light["intensity"],
        light.get("falloff", 0),
        lighting["ambient"],
        lighting.get("occlusion_distance", 0),
        5e-5,
    ]
    tables = patterns(scene, pattern_count, np.random.default_rng(0))
    parts = [
        (counts, "<i4"),
        (frame, "<f4"),
        (shading, "<f4"),
        (tables, "<f4"),
        (spheres, "<f4"),
        (vertices, "<f4"),
        (faces, "<u4"),
        (np.vstack(sphere_colors + face_colors), "<f4"),
        (places, "<f4"),
    ]
    path.write_bytes(b"".join(np.asarray(values).astype(kind).tobytes() for values, kind in parts))


def vector(x: ArrayLike) -> str:
    return "<" + ",".join(map(repr, floats(x).tolist())) + ">"


def pov_object(o: Table) -> str:
    kind = o["type"]
    if kind == "intersection" and o["of"][0]["type"] == "plane":  # A sheet cut by a solid.
        sheet, solid = map(pov_object, o["of"])
        body = f"object {{ {sheet} bounded_by {{ {solid} }} clipped_by {{ bounded_by }}"
    elif "of" in o:
        body = kind + " { " + "\n".join(map(pov_object, o["of"]))
    elif kind in ("plane", "halfspace"):
        body = f"plane {{ {vector(o['normal'])}, {float(unit(floats(o['normal'])) @ o['point'])!r}"
    else:
        corners = o.get("vertices") or [o[key] for key in ("center", "min", "max", "from", "to") if key in o]
        body = kind + " { " + ", ".join([*map(vector, corners), *([repr(o["radius"])] if "radius" in o else [])])
    body += "".join(f" {key} {vector(o[key])}" for key in ("rotate", "translate") if key in o)
    return body + (f" pigment {{ rgb {vector(o['color'])} }}" if "color" in o else "") + " }"


def povray(scene: Table, path: Path) -> None:
    eye, forward, right, up = map(vector, view(scene))
    lines = [
        "#version 3.7; global_settings { assumed_gamma 1 }",
        f"#default {{ finish {{ ambient {scene['lighting']['ambient']} diffuse 1 }} }}",
        f"background {{ rgb {vector(scene['image']['background'])} }}",
        f"camera {{ location {eye} direction {forward} right {right} up {up} }}",
        *(f"light_source {{ {vector(lamp['position'])} rgb {lamp['intensity']} }}" for lamp in scene["lights"]),
        *map(pov_object, scene["objects"]),
    ]
    path.write_text("\n".join(lines) + "\n")
