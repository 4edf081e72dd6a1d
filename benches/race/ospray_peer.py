"""OSPRay's path tracer, through its C interface."""

import ctypes
import os
from ctypes import c_int64, c_uint64, c_void_p
from typing import Any

import numpy as np

from export import Array, Table, floats

DATA, LIGHT, MATERIAL, MODEL, INSTANCE = (0x8000064 + i for i in (0, 9, 10, 4, 8))
INT, UINT, VEC3UI, FLOAT, VEC3F = 4000, 4500, 4502, 6000, 6002
RGBA32F, COLOR, ACCUMULATE, BOX_FILTER, TASK_FINISHED = 3, 1, 4, 1, 100000
Parameter = tuple[int, Any]

library = ctypes.CDLL(os.environ["OSPRAY_LIBRARY"])
# OSPRay reads these in place.
shared: list[Array] = []


def call(name: str, *args: object) -> c_void_p:
    function = getattr(library, name)
    function.restype = c_void_p
    return c_void_p(function(*(arg.encode() if isinstance(arg, str) else arg for arg in args)))


def data(values: Any, dtype: str, kind: int) -> Parameter:
    shared.append(array := np.ascontiguousarray(values, dtype))
    one, packed = c_uint64(1), c_int64(0)
    layout = c_uint64(len(array)), packed, one, packed, one, packed
    return DATA, call("ospNewSharedData", c_void_p(array.ctypes.data), kind, *layout, None, None)


def handles(things: list[c_void_p], kind: int) -> Parameter:
    return data([thing.value for thing in things], "u8", kind)


def new(maker: str, *args: object, **parameters: Parameter) -> c_void_p:
    thing = call("ospNew" + maker, *args)
    for key, (kind, value) in parameters.items():
        if isinstance(value, c_void_p):
            array = np.array([value.value], "u8")
        else:
            array = np.array(value, "f4" if kind >= FLOAT else "i4")
        call("ospSetParam", thing, key.replace("_", "."), kind, c_void_p(array.ctypes.data))
    call("ospCommit", thing)
    return thing


def model(scene: Table, thing: Table) -> c_void_p:
    arrays = thing["data"]
    if "faces" in arrays:
        vertices, faces = data(arrays["vertices"], "f4", VEC3F), data(arrays["faces"], "u4", VEC3UI)
        shape = new("Geometry", "mesh", vertex_position=vertices, index=faces)
    else:
        centers, radii = data(arrays["center"], "f4", VEC3F), data(arrays["radius"], "f4", FLOAT)
        shape = new("Geometry", "sphere", sphere_position=centers, sphere_radius=radii)
    if "material" in thing:
        material = new("Material", "luminous", intensity=(FLOAT, scene["materials"][thing["material"]]["emission"]))
    else:
        material = new("Material", "obj", kd=(VEC3F, thing["color"]))
    return new("GeometricModel", shape, material=(MATERIAL, material))


def start() -> None:
    library.ospInit(None, None)


def render(scene: Table, seed: int) -> Array:
    models = [model(scene, thing) for thing in scene["objects"]]
    instance = new("Instance", new("Group", geometry=handles(models, MODEL)))
    sky = scene["lighting"]["environment"]
    lights = {"light": handles([new("Light", "ambient", intensity=(FLOAT, sky))], LIGHT)} if sky else {}
    world = new("World", instance=handles([instance], INSTANCE), **lights)
    (width, height), view, depth = scene["image"]["size"], scene["camera"], scene["lighting"]["depth"]
    camera = new(
        "Camera",
        "perspective",
        position=(VEC3F, view["position"]),
        direction=(VEC3F, floats(view["look_at"]) - view["position"]),
        up=(VEC3F, [0, 1, 0]),
        fovy=(FLOAT, view["fov"]),
        aspect=(FLOAT, width / height),
    )
    renderer = new(
        "Renderer",
        "pathtracer",
        pixelSamples=(INT, scene["sampling"]["spp"]),
        maxPathLength=(INT, depth),
        maxScatteringEvents=(INT, depth),
        pixelFilter=(UINT, BOX_FILTER),
    )
    frame = new("FrameBuffer", width, height, RGBA32F, COLOR | ACCUMULATE)
    call("ospWait", call("ospRenderFrame", frame, renderer, camera, world), TASK_FINISHED)
    pixels = ctypes.cast(call("ospMapFrameBuffer", frame, COLOR), ctypes.POINTER(ctypes.c_float))
    return np.ctypeslib.as_array(pixels, (height, width, 4))[::-1, :, :3].copy()
