"""Render particles with OVITO, for ovito_race.py. Prints the seconds taken once OVITO has started."""

import json
import math
import sys
import time
from typing import Any

from ovito import io, vis


def render(job: dict[str, Any]) -> None:
    pipeline = io.import_file(job["file"])
    for kind in pipeline.source.data.particles_.particle_types_.types_:
        kind.radius, kind.color = job["radius"], job["colors"][kind.id - 1]
    pipeline.source.data.cell.vis.enabled = False
    pipeline.add_to_scene()
    view = vis.Viewport(
        type=vis.Viewport.Type.Perspective,
        camera_pos=job["position"],
        camera_dir=job["direction"],
        fov=math.radians(job["fov"]),
    )
    renderer = getattr(vis, f"{job['renderer']}Renderer")(**job["settings"])
    view.render_image(size=job["size"], filename=job["picture"], background=(1, 1, 1), renderer=renderer)


if __name__ == "__main__":
    start = time.perf_counter()
    render(json.loads(sys.argv[1]))
    print(time.perf_counter() - start)
