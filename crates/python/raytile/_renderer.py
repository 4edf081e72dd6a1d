"""`render`, and the `Renderer` behind it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, Unpack, overload

from . import _models, _native
from ._options import Options, StrPath, check_names, words
from ._picture import Picture, Written, cameras
from ._progress import Bar


class Atoms(Protocol):
    """An `ase.Atoms`."""

    @property
    def positions(self) -> Any: ...
    @property
    def numbers(self) -> Any: ...


class Mesh(Protocol):
    """A `trimesh.Trimesh`."""

    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


Scene = StrPath | Mapping[str, Any] | Atoms | Mesh


@overload
def render(scene: Scene, *, output: None = None, **options: Unpack[Options]) -> Picture: ...
@overload
def render(scene: Scene, *, output: StrPath, **options: Unpack[Options]) -> Written: ...
def render(scene: Scene, *, output: StrPath | None = None, **options: Unpack[Options]) -> Picture | Written:
    """Renders a scene or a model on every core. Other threads run meanwhile, and Ctrl-C stops it.

    Args:
        scene: The path of a scene or a model file; a dict with the keys of the scene format; the dict of one object;
            an `ase.Atoms`; or a `trimesh.Trimesh`. In place of `file`, `particles` takes `positions`, and optionally
            `radii`, linear `colors` and `velocities`; `mesh` takes `vertices` and `faces`. The arrays are copied.
        output: A file to stream to, at any size, in place of a picture in memory. An interrupted render resumes.
        **options: Those of `raytile render`, such as `size=(640, 480)` or `spp=16`. See `Options`.

    Raises:
        InputError: The scene, an array, a model file or an option is wrong. The message names the key.
        OSError: The scene's file is missing, or the output cannot be written.
    """
    return Renderer()._render(scene, output, options)


class Renderer:
    """Keeps a scene and its built geometry, so that a loop over cameras pays for one build.

    >>> renderer = Renderer("part.stl", size=(320, 240))
    >>> pictures = [renderer.render(camera={"position": place}) for place in places]

    The `options` are defaults for each `render`. Calls from several threads take turns.
    """

    def __init__(self, scene: Scene | None = None, **options: Unpack[Options]) -> None:
        """Copies the scene, so later changes to its dict or its arrays count only if it is given again."""
        check_names(options)
        self._defaults: Mapping[str, Any] = options
        self._session = _native.Session()
        self._scene = None if scene is None else snapshot(scene)

    @overload
    def render(self, scene: Scene | None = None, *, output: None = None, **options: Unpack[Options]) -> Picture: ...
    @overload
    def render(self, scene: Scene | None = None, *, output: StrPath, **options: Unpack[Options]) -> Written: ...
    def render(
        self, scene: Scene | None = None, *, output: StrPath | None = None, **options: Unpack[Options]
    ) -> Picture | Written:
        """As `raytile.render`, of the kept scene.

        A `scene` takes the place of the kept one. Models whose arrays or files are unchanged are not built again.
        """
        return self._render(scene, output, options)

    def _render(self, scene: Scene | None, output: StrPath | None, options: Mapping[str, Any]) -> Picture | Written:
        check_names(options)
        kept = self._scene if scene is None else snapshot(scene)
        if kept is None:
            raise TypeError("there is no scene to render")
        self._scene = kept
        copied, implied = kept
        given = {**self._defaults, "output": output, **options}
        given |= {name: value for name, value in implied.items() if given.get(name) is None}
        camera, overrides = (self._table(name, options, given) for name in ("camera", "set"))
        progress = given.pop("progress", None)
        with Bar() as bar:
            if progress is None or isinstance(progress, bool):
                progress = None if progress is False or given.get("quiet") else bar
            text, files, planes = self._session.render(copied, list(words(given)), overrides, camera, progress)
        report = json.loads(text)
        if report["cost_table"]:
            print(report["cost_table"])
        return Picture(report, planes) if planes else Written(files, cameras(report), report["stats"], report["notes"])

    def _table(self, name: str, options: Mapping[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        """Takes an option that is a dict out of those `given`. A call's keys add to those of the default."""
        if isinstance(given.get(name), Mapping | None):
            given.pop(name, None)
        elif name == "camera":
            raise _native.InputError(f"`camera`: expected a dict, found {type(given[name]).__name__}")
        tables = (source.get(name) for source in (self._defaults, options))
        return {key: value for table in tables if isinstance(table, Mapping) for key, value in table.items()}


def snapshot(scene: Scene) -> tuple[_native.Scene, dict[str, Any]]:
    """The scene as it is now, and the options that it implies."""
    if isinstance(scene, str | os.PathLike):
        os.stat(scene)
        # It is read again if it changes, perhaps from another working directory.
        return _native.Scene.of_file(Path(scene).absolute()), {}
    values = scene if isinstance(scene, Mapping) else _models.adapt(scene)
    if values is None:
        raise TypeError(f"expected a path, a dict, an ase.Atoms or a trimesh.Trimesh, not {type(scene).__name__}")
    return _native.Scene.of_values(values, os.getcwd(), _models.adapt), {"up": _models.usual_up(scene)}
