"""What a render gives."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native

# Where each pass lies among the eight values of a pixel.
PLACES: dict[str, int | slice] = {"depth": 0, "object": 1, "normal": slice(2, 5), "albedo": slice(5, 8)}


@dataclass(frozen=True, eq=False)
class Camera:
    """The camera at mid-shutter, as matrices for homogeneous column vectors. The axes are OpenCV's."""

    world_to_camera: NDArray[np.float64]
    """4 x 4. In the camera's space x is right, y is down, and z is what the `depth` pass holds."""
    camera_to_pixel: NDArray[np.float64]
    """3 x 4. Pixels count from the top left corner of the picture or its crop, so the first has its centre at 0.5."""

    @property
    def camera_to_world(self) -> NDArray[np.float64]:
        """4 x 4. Its last column is the camera's position."""
        return np.asarray(np.linalg.inv(self.world_to_camera), np.float64)

    @property
    def world_to_pixel(self) -> NDArray[np.float64]:
        """3 x 4."""
        return self.camera_to_pixel @ self.world_to_camera

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the shape (..., 3) show, as (..., 2): x to the right and y down."""
        matrix = self.world_to_pixel
        homogeneous: NDArray[np.float64] = np.asarray(points, np.float64) @ matrix[:, :3].T + matrix[:, 3]
        return homogeneous[..., :2] / homogeneous[..., 2:]


def cameras(report: Mapping[str, Any]) -> list[Camera]:
    return [Camera(*map(np.array, matrices)) for matrices in report["cameras"]]


@dataclass(frozen=True)
class Written:
    """What a render with `output` gives. The pixels are in the files."""

    files: list[Path]
    """The picture, the movie, or each frame."""
    cameras: list[Camera]
    """One for each frame."""
    stats: dict[str, Any]
    """Counts and times, as `--stats` writes them, summed over the frames."""
    notes: list[str]
    """What was chosen for you and is needed to read the picture, such as a range of colours."""

    def __repr__(self) -> str:
        more = f" and {len(self.files) - 1} more" if len(self.files) > 1 else ""
        return f"<raytile.Written {self.files[0]}{more}>"


class Picture:
    """A picture in memory. It shows in a notebook, `numpy.asarray` gives its `pixels`, and it can be pickled."""

    camera: Camera
    """The matrices that it was taken with."""
    stats: dict[str, Any]
    """Counts and times, as `--stats` writes them."""
    notes: list[str]
    """What was chosen for you and is needed to read the picture, such as a range of colours."""

    def __init__(self, report: Mapping[str, Any], planes: Sequence[_native.Floats]) -> None:
        """Only `render` makes pictures."""
        self._pixels: NDArray[np.float32] = np.asarray(planes[0])
        self._passes: NDArray[np.float32] | None = np.asarray(planes[1]) if len(planes) > 1 else None
        self._storage = report["storage"]
        (self.camera,) = cameras(report)
        self.stats, self.notes = report["stats"], report["notes"]

    @property
    def pixels(self) -> NDArray[np.float32]:
        """Height x width x 4: linear, premultiplied RGBA. What you change in it is shown and saved."""
        return self._pixels

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self._pixels.shape[1], self._pixels.shape[0]

    @property
    def passes(self) -> dict[str, NDArray[Any]]:
        """Those that were asked for: `depth` and `object` (uint32) are height x width, `normal` and `albedo` x 3."""
        if self._passes is None:
            return {}
        views = {name: self._passes.view(np.uint32 if name == "object" else np.float32) for name in PLACES}
        return {name: views[name][..., PLACES[name]] for name in self._storage["passes"]}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture as the command would, in the format that the extension names.

        That is PNG, JPEG, TIFF, PPM or OpenEXR, which alone holds the passes. A file is replaced in one step.
        """
        self._write(path)

    def to_rgba8(self) -> NDArray[np.uint8]:
        """Height x width x 4 bytes as in a PNG file, sRGB with straight alpha: what Matplotlib and Pillow expect."""
        packed = _native.to_rgba8(self._pixels, json.dumps(self._storage))
        return np.frombuffer(packed, np.uint8).reshape(self._pixels.shape)

    def _write(self, path: str | os.PathLike[str]) -> None:
        _native.save(path, self._pixels, self._passes, json.dumps(self._storage))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._pixels, dtype) if copy is None else np.array(self._pixels, dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        with tempfile.TemporaryDirectory(prefix="raytile-") as folder:
            file = Path(folder, "picture.png")
            self._write(file)
            return file.read_bytes()

    def __repr__(self) -> str:
        passes = f" with {', '.join(self.passes)}" if self.passes else ""
        return f"<raytile.Picture {self.size[0]} x {self.size[1]}{passes}>"
