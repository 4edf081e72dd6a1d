//! Telling what a file is.

use std::path::Path;

use crate::{
    ReadError,
    error::{Fault, Result},
    ply,
    source::Source,
    text::Words,
};

const UNKNOWN: &str = "not an OBJ, PLY, STL, glTF, XYZ, PDB or GRO file, nor a LAMMPS text dump or data file; \
    a scene's name ends with .toml or .json, and an OpenSCAD model's with .scad or .csg";

/// A format of model files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Wavefront OBJ.
    Obj,
    /// Stanford PLY, text or binary.
    Ply,
    /// STL, text or binary.
    Stl,
    /// XYZ, extended XYZ, or bare rows of coordinates.
    Xyz,
    /// A LAMMPS text dump.
    LammpsDump,
    /// A LAMMPS data file.
    LammpsData,
    /// The Protein Data Bank's fixed columns.
    Pdb,
    /// GROMACS coordinates.
    Gro,
}

impl Format {
    /// Whether such a file may hold several frames.
    pub fn has_frames(self) -> bool {
        matches!(self, Self::Xyz | Self::LammpsDump | Self::Pdb | Self::Gro)
    }
}

/// What a model file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Triangles, for [`read_mesh`](crate::read_mesh).
    Mesh,
    /// Points, for a [`ParticleFile`](crate::ParticleFile).
    Particles,
}

/// The axis that points up in a file. Readers leave coordinates as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpAxis {
    /// As in scenes.
    Y,
    /// As in CAD and simulation.
    Z,
}

/// What a file's name and first bytes say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Its format.
    pub format: Format,
    /// Whether it is a mesh or particles.
    pub contents: Contents,
    /// The axis that is usually up in such a file.
    pub up: UpAxis,
}

/// Tells what a model file is, reading no more than its header or up to its first face.
pub fn identify(path: &Path) -> Result<Identity, ReadError> {
    let identity = || {
        let (format, mut source) = open(path)?;
        let (contents, up) = match format {
            Format::Obj if has_only_vertices(&mut source)? => (Contents::Particles, UpAxis::Y),
            Format::Obj => (Contents::Mesh, UpAxis::Y),
            Format::Stl => (Contents::Mesh, UpAxis::Z),
            Format::Xyz | Format::LammpsDump | Format::LammpsData | Format::Pdb | Format::Gro => {
                (Contents::Particles, UpAxis::Z)
            }
            Format::Ply if ply::Header::read(&mut source)?.tables.iter().any(ply::holds_faces) => {
                (Contents::Mesh, UpAxis::Y)
            }
            Format::Ply => (Contents::Particles, UpAxis::Y),
        };
        Ok(Identity { format, contents, up })
    };
    identity().map_err(|fault: Fault| fault.in_file(path))
}

/// Whether an OBJ file is a point cloud.
fn has_only_vertices(source: &mut Source) -> Result<bool> {
    let mut has_vertices = false;
    while let Some(block) = source.text_block(u64::MAX)? {
        for (_, line) in block.lines() {
            match Words::new(line).next() {
                Some(b"v" | b"V") => has_vertices = true,
                Some([b'f' | b'F', ..]) => return Ok(false),
                _ => {}
            }
        }
    }
    Ok(has_vertices)
}

/// Opens a model file. PLY and LAMMPS files say what they are; the rest go by their extension.
pub(crate) fn open(path: &Path) -> Result<(Format, Source)> {
    let mut source = Source::open(path)?;
    let head = source.head()?.trim_ascii_start();
    if head.is_empty() {
        return Err(Fault::new("the file is empty"));
    }
    let first_line = head.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
    let format = match extension {
        // The header of a binary STL may say anything.
        "stl" => Format::Stl,
        _ if first_line.trim_ascii().eq_ignore_ascii_case(b"ply") => Format::Ply,
        _ if first_line.starts_with(b"ITEM:") => Format::LammpsDump,
        "obj" => Format::Obj,
        "ply" => Format::Ply,
        "xyz" | "extxyz" | "exyz" => Format::Xyz,
        "dump" | "lammpstrj" | "lammpsdump" => Format::LammpsDump,
        "gro" => Format::Gro,
        "gltf" | "glb" => return Err(Fault::new("a glTF file is read as `type = \"model\"`")),
        // The archive numbers the assemblies of an entry.
        _ if matches!(extension.trim_end_matches(char::is_numeric), "pdb" | "ent") => Format::Pdb,
        "data" | "lmp" => Format::LammpsData,
        _ if head.split(u8::is_ascii_whitespace).any(|word| word == b"xlo" || word == b"avec") => {
            Format::LammpsData
        }
        _ => return Err(Fault::new(UNKNOWN)),
    };
    Ok((format, source))
}
