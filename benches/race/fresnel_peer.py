"""Path-trace `spheres.npz` with fresnel, for python_race.py.

Writes `fresnel.npy`, and prints the seconds from arrays in memory to a picture in memory.
"""

import json
import math
import sys
import time
from typing import Any

import fresnel
import numpy as np


def render(device: Any, spheres: dict[str, Any], job: dict[str, Any]) -> Any:
    sky, camera = [job["sky"]] * 3, job["camera"]
    # A light whose half angle is π fills the sky.
    scene = fresnel.Scene(device, lights=[fresnel.light.Light((0, 1, 0), color=sky, theta=math.pi)])
    scene.background_color, scene.background_alpha = sky, 1
    matte = fresnel.material.Material(color=job["color"], roughness=job["roughness"], specular=0)
    fresnel.geometry.Sphere(scene, position=spheres["positions"], radius=spheres["radii"], material=matte)
    scene.camera = fresnel.camera.Perspective(camera["position"], camera["look_at"], (0, 1, 0))
    scene.camera.vertical_field_of_view = math.radians(camera["fov"])
    tracer = fresnel.tracer.Path(device, *job["size"])
    tracer.seed = job["seed"]
    tracer.sample(scene, samples=job["samples"], light_samples=job["light_samples"])
    return np.array(tracer.linear_output[:])


if __name__ == "__main__":
    device, spheres = fresnel.Device("cpu"), dict(np.load("spheres.npz"))
    start = time.perf_counter()
    picture = render(device, spheres, json.loads(sys.argv[1]))
    print(time.perf_counter() - start)
    np.save("fresnel.npy", picture)
