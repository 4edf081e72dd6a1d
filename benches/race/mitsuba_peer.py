"""Mitsuba's path tracer, in its vectorised variant for processors."""

import mitsuba
import numpy as np

from export import Array, Table


def rgb(value: object) -> Table:
    return {"type": "rgb", "value": value}


def shape(scene: Table, thing: Table) -> Table:
    arrays = thing["data"]
    made: Table = {"bsdf": {"type": "twosided", "side": {"type": "diffuse", "reflectance": rgb(thing["color"])}}}
    if "material" in thing:
        made["emitter"] = {"type": "area", "radiance": rgb(scene["materials"][thing["material"]]["emission"])}
    if "faces" in arrays:
        return made | {"type": "ply", "filename": thing["file"], "face_normals": True}
    radii, unturned = np.tile(arrays["radius"][:, None], 3), np.tile([0, 0, 0, 1], (len(arrays["radius"]), 1))
    rows = np.column_stack([arrays["center"], radii, unturned]).astype("f4")
    return made | {"type": "ellipsoids", "data": mitsuba.TensorXf(rows), "extent": 1.0}


def start() -> None:
    mitsuba.set_variant("llvm_ad_rgb")


def render(scene: Table, seed: int) -> Array:
    view, (width, height), lighting = scene["camera"], scene["image"]["size"], scene["lighting"]
    sensor = {
        "type": "perspective",
        "fov": view["fov"],
        "fov_axis": "y",
        "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
        "sampler": {"type": "ldsampler", "sample_count": scene["sampling"]["spp"]},
        "to_world": mitsuba.ScalarTransform4f().look_at(view["position"], view["look_at"], [0, 1, 0]),
    }
    parts = {"type": "scene", "sensor": sensor, "integrator": {"type": "path", "max_depth": lighting["depth"] + 2}}
    if lighting["environment"]:
        parts["sky"] = {"type": "constant", "radiance": rgb(lighting["environment"])}
    parts |= {f"part{i}": shape(scene, thing) for i, thing in enumerate(scene["objects"])}
    return np.array(mitsuba.render(mitsuba.load_dict(parts), seed=seed))
