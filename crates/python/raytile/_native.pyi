from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "VERSION",
    "Floats",
    "InputError",
    "RenderWarning",
    "Scene",
    "Session",
    "keywords",
    "main",
    "save",
    "to_rgba8",
]

VERSION: str

class InputError(ValueError): ...
class RenderWarning(UserWarning): ...

@final
class Floats:
    @property
    def __array_interface__(self) -> dict[str, Any]: ...

@final
class Scene:
    @staticmethod
    def of_file(path: str | PathLike[str]) -> Scene: ...
    @staticmethod
    def of_values(
        values: Mapping[str, Any], directory: str, adapt: Callable[[object], Mapping[str, Any] | None]
    ) -> Scene: ...

@final
class Session:
    def __new__(cls) -> Self: ...
    def render(
        self,
        scene: Scene,
        words: Sequence[str],
        overrides: dict[str, Any],
        camera: dict[str, Any],
        progress: Callable[[float], object] | None,
    ) -> tuple[str, list[Path], list[Floats]]: ...

def keywords() -> dict[str, bool]: ...
def main(arguments: Sequence[str], program: str, prefix: Sequence[str]) -> int: ...
def save(
    path: str | PathLike[str], pixels: NDArray[np.float32], passes: NDArray[np.float32] | None, storage: str
) -> None: ...
def to_rgba8(pixels: NDArray[np.float32], storage: str) -> bytearray: ...
