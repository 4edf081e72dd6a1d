"""The objects of ASE and trimesh give what the files that they write do."""

import subprocess
import sys

import ase.build
import ase.io
import numpy as np
import pytest
import trimesh
from PIL import Image

import raytile
from support import SIZE, assert_as_command, pixels, write_ply


def test_atoms_match_their_file() -> None:
    atoms = ase.build.bulk("NaCl", "rocksalt", a=5.5).repeat((3, 2, 2))
    atoms.pbc = (True, False, True)
    atoms.set_initial_charges(np.where(atoms.numbers == 11, 1, -1))
    ase.io.write("salt.xyz", atoms)
    assert_as_command(raytile.render(atoms, size=SIZE, bonds=True, cell=True), "salt.xyz", "--bonds", "--cell")
    picture = raytile.render(atoms, size=SIZE, color_by="initial_charges", where="element == 'Na' or z > 3")
    assert_as_command(picture, "salt.xyz", "--color-by=initial_charges", "--where=element == 'Na' or z > 3")
    assert "from -1.0 to 1.0" in picture.notes[0]


def test_a_molecule_has_no_box_and_takes_keys() -> None:
    water = ase.build.molecule("H2O")
    with pytest.warns(raytile.RenderWarning, match="no box"):
        pixels(water, cell=True)
    np.testing.assert_array_equal(pixels(raytile.as_object(water, bonds=True)), pixels(water, bonds=True))
    np.testing.assert_array_equal(pixels(raytile.as_object(water, bonds=0.1), bonds=True), pixels(water, bonds=True))
    green = raytile.as_object(water, kinds={"O": {"color": [0, 1, 0]}})
    assert (raytile.render(green, size=SIZE, passes=["albedo"]).passes["albedo"] == [0, 1, 0]).all(axis=2).any()


def test_a_trimesh_matches_its_file() -> None:
    mesh = trimesh.creation.icosphere(1)
    mesh.vertices = np.round(mesh.vertices * [64, 32, 96]) / 64
    mesh.export("a.stl")
    assert_as_command(raytile.render(mesh, size=SIZE, flat=True), "a.stl", "--flat")
    codes = np.random.default_rng(0).integers(0, 256, (len(mesh.vertices), 3), np.uint8)
    write_ply("a.ply", "x y z red green blue", mesh.vertices, codes, faces=mesh.faces)
    assert_as_command(raytile.render(trimesh.load_mesh("a.ply"), size=SIZE), "a.ply")


def test_a_mesh_stands_as_its_format_has_it() -> None:
    mesh = trimesh.creation.box([1, 2, 4])
    for name, up in (("a.stl", "z"), ("a.obj", "y"), ("a.glb", "y")):
        mesh.export(name)
        for loaded in (trimesh.load(name), trimesh.load_mesh(name)):
            np.testing.assert_allclose(pixels(loaded), pixels(mesh, up=up), atol=0.05)


def test_the_colours_of_faces_and_textures_show() -> None:
    def seen(mesh: trimesh.Trimesh) -> list[float]:
        picture = raytile.render(mesh, size=(9, 9), view="top", passes=["albedo"])
        return [round(float(channel), 4) for channel in picture.passes["albedo"][4, 4]]

    box = trimesh.creation.box()
    colors = np.where(box.face_normals[:, 2:] > 0.5, [255, 0, 0], [0, 0, 255])
    assert seen(trimesh.Trimesh(box.vertices, box.faces, face_colors=colors)) == [1, 0, 0]
    box.visual = trimesh.visual.TextureVisuals(np.zeros((8, 2)), image=Image.new("RGB", (2, 2), "lime"))
    assert seen(box) == [0, 1, 0]


def test_they_stand_among_other_objects() -> None:
    box = raytile.as_object(trimesh.creation.box(), translate=[3, 0, 0])
    picture = raytile.render({"objects": [ase.build.molecule("CH4"), box]}, size=SIZE, passes=["object"])
    assert set(np.unique(picture.passes["object"])) == {0, 1, 2}


def test_neither_package_is_imported() -> None:
    script = "import raytile, sys; raytile.render({}, size=(8, 8)); assert not {'ase', 'trimesh'} & set(sys.modules)"
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True)
