"""Cycles, through Blender's Python module."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from export import Array, Table, floats, unit


def add(content: Any) -> Any:
    thing = bpy.data.objects.new("", content)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def fill(attribute: Any, field: str, values: Array, dtype: str) -> None:
    attribute.data.foreach_set(field, values.astype(dtype).ravel())


def mesh(arrays: Table) -> Any:
    shape, faces = bpy.data.meshes.new(""), arrays["faces"]
    shape.vertices.add(len(arrays["vertices"]))
    shape.loops.add(faces.size)
    shape.polygons.add(len(faces))
    fill(shape.attributes[".corner_vert"], "value", faces, "i4")
    shape.polygons.foreach_set("loop_start", np.arange(0, faces.size, 3, dtype="i4"))
    fill(shape.attributes["position"], "vector", arrays["vertices"], "f4")
    shape.shade_flat()
    return add(shape).data


def spheres(arrays: Table) -> Any:
    bpy.context.view_layer.objects.active = cloud = add(bpy.data.meshes.new(""))
    cloud.data.vertices.add(len(arrays["center"]))
    fill(cloud.data.attributes["position"], "vector", arrays["center"], "f4")
    cloud.select_set(True)
    bpy.ops.object.convert(target="POINTCLOUD")
    attributes = cloud.data.attributes
    fill(attributes.get("radius") or attributes.new("radius", "FLOAT", "POINT"), "value", arrays["radius"], "f4")
    return cloud.data


def material(scene: Table, thing: Table) -> Any:
    glows, made = "material" in thing, bpy.data.materials.new("")
    color = [scene["materials"][thing["material"]]["emission"]] * 3 if glows else thing["color"]
    node = made.node_tree.nodes.new("ShaderNodeEmission" if glows else "ShaderNodeBsdfDiffuse")
    node.inputs[0].default_value = [*color, 1]
    made.node_tree.links.new(node.outputs[0], made.node_tree.nodes["Material Output"].inputs[0])
    return made


def camera(view: Table) -> Any:
    made, eye = add(bpy.data.cameras.new("")), floats(view["position"])
    made.data.sensor_fit, made.data.angle_y = "VERTICAL", np.radians(view["fov"])
    back = unit(eye - view["look_at"])
    right = unit(np.cross([0, 1, 0], back))
    made.matrix_world = np.array([[*right, 0], [*np.cross(back, right), 0], [*back, 0], [*eye, 1]])
    return made


def start() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)


def render(scene: Table, seed: int) -> Array:
    stage, (width, height), lighting = bpy.context.scene, scene["image"]["size"], scene["lighting"]
    for thing in scene["objects"]:
        shape = (mesh if "faces" in thing["data"] else spheres)(thing["data"])
        shape.materials.append(material(scene, thing))
    stage.world = bpy.data.worlds.new("")
    stage.world.node_tree.nodes["Background"].inputs[0].default_value = [*[lighting["environment"]] * 3, 1]
    stage.camera = camera(scene["camera"])
    stage.render.engine, stage.render.resolution_x, stage.render.resolution_y = "CYCLES", width, height
    settings = {
        "samples": scene["sampling"]["spp"],
        "seed": seed,
        "use_adaptive_sampling": False,
        "use_denoising": False,
        "pixel_filter_type": "BOX",
        "max_bounces": lighting["depth"],
        "diffuse_bounces": lighting["depth"],
        "sample_clamp_indirect": 0,
        "light_sampling_threshold": 0,
    }
    for key, value in settings.items():
        setattr(stage.cycles, key, value)
    stage.render.image_settings.file_format, stage.render.image_settings.exr_codec = "OPEN_EXR", "NONE"
    stage.render.filepath = str(Path("cycles.exr").resolve())
    bpy.ops.render.render(write_still=True)
    pixels = np.empty(width * height * 4, np.float32)
    bpy.data.images.load(stage.render.filepath).pixels.foreach_get(pixels)
    return pixels.reshape(height, width, 4)[::-1, :, :3]
