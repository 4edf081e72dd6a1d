"""From keywords to the words of a command line. The command's own parser judges their values."""

import difflib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from . import _native

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keywords of `render`, besides `output`: the options of `raytile render`, with `_` for `-`.

    `raytile render --help` describes each. A value may also be the text that the command takes, and `None` leaves an
    option out. Only `camera` and `progress` are Python's own.
    """

    camera: Mapping[str, Any] | None
    """Changes to the scene's camera, by the keys of its table. They rebuild nothing."""
    progress: Callable[[float], object] | bool | None
    """Hears the share that is done, from 0 to 1, on the calling thread. If it raises, the render stops.

    `False` is as `quiet`.
    """
    quiet: bool

    set: Mapping[str, Any] | Sequence[str] | None
    """Values for any keys of the scene, as in `{"image.background": 1}`."""
    size: Sequence[int] | str | None
    crop: Sequence[int] | str | None
    dpi: int | None
    passes: Sequence[Literal["depth", "object", "normal", "albedo"]] | str | None
    denoise: bool
    aa: str | None
    spp: int | None
    noise: float | None
    heat_map: bool
    filter: str | None
    lighting: str | None
    seed: int | None
    shutter: Sequence[float] | str | None

    frames: range | Sequence[int] | int | str | None
    """A `range`, one frame, or the first and the last."""
    turntable: int | None
    fps: float | None
    shard: Sequence[int] | str | None
    stats: StrPath | None
    cost_map: StrPath | None
    cost_table: bool

    up: str | None
    view: Sequence[float] | str | None
    orthographic: bool
    studio: bool
    cut: tuple[str, float] | str | None
    flat: bool
    crease_angle: float | None
    frame: int | None
    color_by: str | None
    radius: float | None
    true_curves: bool
    define: Mapping[str, Any] | Sequence[str] | None
    """Values for the variables of a `.scad` file, as in `{"width": 40}`."""
    bonds: bool | float | None
    cell: bool
    where: str | None
    legend: bool
    color_map: str | None
    color_range: Sequence[float] | str | None
    radius_scale: float | None

    threads: int | None
    tile: int | None
    simd: str | None


TAKES_VALUE = _native.keywords()
KEYWORDS = {*TAKES_VALUE, "camera", "progress"}
# What the command puts between the parts of a value, where that is no comma.
SEPARATORS = {"size": "x", "frames": "..", "shard": "/", "cut": "="}
REPEATED = {"set", "define"}


def check_names(options: Iterable[str]) -> None:
    for name in options:
        if name not in KEYWORDS:
            advice = "".join(f"; did you mean `{near}`?" for near in difflib.get_close_matches(name, KEYWORDS, 1))
            raise TypeError(f"unknown option `{name}`{advice}")


def words(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if value is None:
            continue
        if isinstance(value, bool | np.bool_) or (not TAKES_VALUE[name] and isinstance(value, int)):
            if value:
                yield option
        else:
            yield from (f"{option}={text}" for text in texts(name, value))


def texts(name: str, value: object) -> list[str]:
    """What follows the option, for each time that it is given."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes | os.PathLike):
        return [os.fsdecode(value)]
    if name == "color_by":
        advice = "put an array in the object's dict, as `raytile.as_object(atoms, color_by=values)` does"
        raise _native.InputError(f"as a keyword, `color_by` is the name of a column; {advice}")
    if name == "define" and isinstance(value, Mapping):
        # OpenSCAD writes numbers, strings, booleans and lists as JSON does.
        return [f"{key}={json.dumps(it, ensure_ascii=False, default=listed)}" for key, it in value.items()]
    if name == "frames" and isinstance(value, range):
        if value.step != 1 or not value:
            raise _native.InputError(f"`frames` must count up by one from a first frame, unlike {value}")
        value = (value[0], value[-1])
    if not isinstance(value, Iterable):
        return [str(value)]
    parts = [str(part) for part in value]
    if name in REPEATED or (name == "passes" and not parts):
        return parts
    return [SEPARATORS.get(name, ",").join(parts)]


def listed(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic):
        raise _native.InputError(f"`define` cannot hold a value of the type `{type(value).__name__}`")
    return value.tolist()
