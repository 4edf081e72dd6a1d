"""The models of other packages, as objects of a scene. They are known by their attributes, and never imported."""

from typing import Any

import numpy as np

ATOMS = ("positions", "numbers", "cell", "pbc", "arrays")
TRIMESH = ("vertices", "faces", "visual")
# What `trimesh.load` gives for a file with several parts.
TRIMESH_SCENE = ("geometry", "to_mesh")
# The formats in which y is up. In all that trimesh makes itself, z is.
Y_UP_FORMATS = ("obj", "ply", "gltf", "glb")


def as_object(model: object, /, **keys: Any) -> dict[str, Any]:
    """The dict for an `ase.Atoms` or a `trimesh.Trimesh`, to put among a scene's `objects`.

    The `keys` are added to it, as in `as_object(atoms, bonds=True, material="glass")`.
    """
    converted = adapt(model)
    if converted is None:
        raise TypeError(f"expected an ase.Atoms or a trimesh.Trimesh, not {type(model).__name__}")
    return converted | keys


def adapt(model: Any) -> dict[str, Any] | None:
    if has(model, ATOMS):
        return of_atoms(model)
    if has(model, TRIMESH_SCENE):
        return of_trimesh(model.to_mesh())
    return of_trimesh(model) if has(model, TRIMESH) else None


def usual_up(model: Any) -> str | None:
    """The axis that is up in a model whose arrays do not tell."""
    if not (has(model, TRIMESH) or has(model, TRIMESH_SCENE)):
        return None
    # Which of these tells a mesh's format depends on how it was loaded.
    metadata, source = getattr(model, "metadata", {}), getattr(model, "source", None)
    formats = getattr(source, "file_type", None), str(metadata.get("name")).rpartition(".")[2].lower()
    return "y" if "from_gltf_primitive" in metadata or any(it in Y_UP_FORMATS for it in formats) else "z"


def has(model: object, names: tuple[str, ...]) -> bool:
    return all(hasattr(model, name) for name in names)


def of_atoms(atoms: Any) -> dict[str, Any]:
    results = getattr(getattr(atoms, "calc", None), "results", {})
    per_atom = {name: results[name] for name in ("forces", "energies", "charges", "magmoms") if name in results}
    columns = {
        name: values
        for name, given in (per_atom | atoms.arrays).items()
        if name not in ("positions", "numbers")
        and (values := np.asarray(given)).dtype.kind in "biufU"
        and values.ndim in (1, 2)
        and len(values) == len(atoms.numbers)
        and values.size
    }
    return {
        "type": "particles",
        "positions": atoms.positions,
        "elements": atoms.numbers,
        "lattice": np.asarray(atoms.cell),
        "origin": np.ravel(atoms.get_celldisp()) if hasattr(atoms, "get_celldisp") else None,
        "pbc": atoms.pbc,
        "columns": columns,
    }


def of_trimesh(mesh: Any) -> dict[str, Any]:
    converted = {"type": "mesh", "vertices": mesh.vertices, "faces": mesh.faces}
    visual = mesh.visual
    kind = getattr(visual, "kind", None)
    if kind == "vertex":
        converted["colors"] = visual.vertex_colors
    elif kind == "face":
        converted["face_colors"] = visual.face_colors
    elif kind == "texture":
        converted["colors"] = visual.to_color().vertex_colors
    return converted
