"""A parallel ray tracer: arrays in, a picture out.

>>> import numpy, raytile
>>> points = numpy.random.default_rng(0).normal(size=(1000, 3))
>>> picture = raytile.render({"type": "particles", "positions": points, "radii": 0.1}, size=(640, 480))
>>> numpy.asarray(picture).shape
(480, 640, 4)

`render` makes one picture, and a `Renderer` keeps what it has built for the next.
"""

import importlib
import typing

from ._native import VERSION, InputError, RenderWarning

if typing.TYPE_CHECKING:
    from ._models import as_object
    from ._options import Options
    from ._picture import Camera, Picture, Written
    from ._renderer import Renderer, render

__all__ = ["Camera", "InputError", "Options", "Picture", "RenderWarning", "Renderer", "Written", "as_object", "render"]
__version__ = VERSION

if not typing.TYPE_CHECKING:
    # The command must start without NumPy, which takes long to load and starts threads.
    _HOMES = {
        "as_object": "_models",
        "Options": "_options",
        **dict.fromkeys(["Camera", "Picture", "Written"], "_picture"),
        **dict.fromkeys(["Renderer", "render"], "_renderer"),
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'raytile' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
        return value

    def __dir__():
        return [*__all__, "__version__"]
