//! The readers are tested through their public functions, on files that the tests write.

mod bonds;
mod damage;
mod figures;
mod frames;
mod gltf;
mod molecules;
mod obj;
mod particles;
mod ply;
mod selection;
mod shapes;
mod stl;
mod textures;

use std::{fs, io::Write, path::PathBuf};

use flate2::{Compression, write::GzEncoder};
use proptest::test_runner::{Config, RngSeed};
use raytile_math::Vector;
use raytile_model::{Mesh, Particles};
use tempfile::TempDir;

use super::*;

const QUIET: Progress<'static> = &|_, _| {};

/// A file in a folder of its own.
struct Sample {
    folder: TempDir,
    path: PathBuf,
}

impl Sample {
    fn new(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        Self { path: folder.path().join(name), folder }.beside(name, bytes)
    }

    fn beside(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    fn mesh(&self) -> Result<Loaded<Mesh>, ReadError> {
        read_mesh(&self.path, &MeshOptions::default(), QUIET)
    }

    fn particles(&self, options: &ParticleOptions) -> Result<Loaded<Particles>, ReadError> {
        ParticleFile::open(&self.path)?.particles(0, options)
    }

    /// The error of reading it as whatever it is, with the folder left out.
    fn error(&self) -> String {
        let outcome = identify(&self.path).and_then(|identity| match identity.contents {
            Contents::Mesh => self.mesh().map(drop),
            Contents::Particles => self.particles(&ParticleOptions::default()).map(drop),
        });
        let error = outcome.unwrap_err();
        ReadError { file: error.file.file_name().unwrap().into(), ..error }.to_string()
    }
}

impl ParticleFile {
    fn particles(
        &mut self,
        frame: u32,
        options: &ParticleOptions,
    ) -> Result<Loaded<Particles>, ReadError> {
        let Loaded { model, files, warnings, notes } = self.read(frame, options, QUIET)?;
        Ok(Loaded { model: model.particles, files, warnings, notes })
    }
}

#[track_caller]
fn clean<T>(loaded: Result<Loaded<T>, ReadError>) -> T {
    let loaded = loaded.unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    loaded.model
}

#[track_caller]
fn mesh(name: &str, bytes: impl AsRef<[u8]>) -> Mesh {
    clean(Sample::new(name, bytes).mesh())
}

#[track_caller]
fn particles(name: &str, bytes: impl AsRef<[u8]>) -> Particles {
    clean(Sample::new(name, bytes).particles(&ParticleOptions::default()))
}

#[track_caller]
fn assert_error(name: &str, bytes: impl AsRef<[u8]>, start: &str) {
    let error = Sample::new(name, bytes).error();
    assert!(error.starts_with(&format!("{name}: {start}")), "{error}");
}

/// A PNG file of two texels by two, all of one colour.
fn png(color: [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_pixel(2, 2, color.into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn vector(values: [f32; 3]) -> Vector {
    values.map(f64::from).into()
}

/// Each triangle's normal times its area.
fn areas(mesh: &Mesh) -> impl Iterator<Item = Vector> {
    mesh.triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| vector(mesh.positions[index as usize]));
        (b - a).cross(&(c - a)) / 2.0
    })
}

fn obj_text(positions: &[[f64; 3]], faces: &[Vec<usize>]) -> String {
    let vertices = positions.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let corners =
        |face: &[usize]| face.iter().map(|index| format!(" {}", index + 1)).collect::<String>();
    vertices.chain(faces.iter().map(|face| format!("f{}\n", corners(face)))).collect()
}

fn binary_stl(header: &str, triangles: &[[[f32; 3]; 3]]) -> Vec<u8> {
    let mut bytes = header.as_bytes().to_vec();
    bytes.resize(80, b' ');
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([0; 12]);
        bytes.extend(triangle.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

/// A PLY file. Each row lists its values with their types: `B`yte, `i`nt, `f`loat or `d`ouble.
fn ply_file(format: &str, header: &str, rows: &[Vec<(char, f64)>]) -> Vec<u8> {
    let mut bytes = format!("ply\nformat {format} 1.0\n{header}end_header\n").into_bytes();
    for row in rows {
        for &(kind, value) in row {
            let mut field = match kind {
                _ if format == "ascii" => format!("{value} ").into_bytes(),
                'B' => vec![value as u8],
                'i' => (value as i32).to_le_bytes().to_vec(),
                'f' => (value as f32).to_le_bytes().to_vec(),
                _ => value.to_le_bytes().to_vec(),
            };
            if format == "binary_big_endian" {
                field.reverse();
            }
            bytes.extend(field);
        }
        bytes.extend((format == "ascii").then_some(b'\n'));
    }
    bytes
}

const PLY_FORMATS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];
const PLY_XYZ: &str = "property float x\nproperty float y\nproperty float z\n";

fn row(kinds: &str, values: &[f64]) -> Vec<(char, f64)> {
    kinds.chars().zip(values.iter().copied()).collect()
}

fn dump_frame(bounds: &str, columns: &str, rows: &[&str]) -> String {
    let (count, rows) = (rows.len(), rows.iter().map(|row| format!("{row}\n")).collect::<String>());
    format!(
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {columns}\n{rows}"
    )
}

const UNIT_BOX: &str = "pp pp pp\n0 1\n0 1\n0 1";

#[test]
fn files_are_identified_by_their_start_or_their_name() {
    use {Contents::*, Format::*, UpAxis::*};
    let points =
        |extra: &str| ply_file("ascii", &format!("element vertex 0\n{PLY_XYZ}{extra}"), &[]);
    let cases = [
        ("a.OBJ", b"v 0 0 0\nf 1 1 1".to_vec(), Obj, Mesh, Y),
        ("a.obj", b"v 0 0 0".to_vec(), Obj, Particles, Y),
        ("a.stl.gz", gzip("ply\n"), Stl, Mesh, Z),
        ("a.extxyz", b"1\n".to_vec(), Xyz, Particles, Z),
        ("dump.melt", b"ITEM: TIMESTEP\n".to_vec(), LammpsDump, Particles, Z),
        ("a.ply", points("element face 0\n"), Ply, Particles, Y),
        ("a.ply", points("element face 1\n"), Ply, Mesh, Y),
    ];
    for (name, bytes, format, contents, up) in cases {
        assert_eq!(identify(&Sample::new(name, bytes).path), Ok(Identity { format, contents, up }));
    }
    assert_error("a.txt", "hello", "not an OBJ, PLY");
    assert_error("a.obj", "\n", "the file is empty");
}

fn repeatable(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
