//! Generated scenes of any size, shared by `raytile bench` and the criterion benches.
//!
//! Each function writes a scene, and any model that it needs, into a folder and returns the
//! scene's path.

use std::{
    f64::consts::{PI, TAU},
    fs, io,
    path::{Path, PathBuf},
};

use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};
use raytile::math::Vector;
use serde_json::{Value, json};

/// A block less `holes` drill holes and dimples, which remove the same area whatever their number.
pub fn drilled(folder: &Path, holes: usize) -> io::Result<PathBuf> {
    let mut random = Random::new(0);
    let shrink = (1000.0 / holes as f64).sqrt();
    let mut operands = vec![json!({ "type": "box", "min": [-5, 0, -3], "max": [5, 1, 3] })];
    operands.extend((0..holes).map(|hole| {
        let (x, z) = (random.between(-5.0, 5.0), random.between(-3.0, 3.0));
        let (radius, floor) = (shrink * random.between(0.04, 0.14), random.between(-0.4, 0.8));
        if hole % 2 == 0 {
            json!({ "type": "sphere", "center": [x, 1, z], "radius": 1.5 * radius })
        } else {
            json!({ "type": "cylinder", "from": [x, floor, z], "to": [x, 1.2, z], "radius": radius })
        }
    }));
    let block = json!({ "type": "difference", "color": [0.75, 0.55, 0.2], "of": operands });
    stage(folder, "drilled", [5.0, 9.0, 10.0], 0.0, &[block])
}

/// A two-armed disc of `count` spheres, each with its own velocity.
pub fn particles(folder: &Path, count: usize) -> io::Result<PathBuf> {
    let mut random = Random::new(0);
    let swell = (1e6 / count as f64).cbrt();
    let mut ply = ply_header(count, &["x", "y", "z", "radius", "vx", "vy", "vz"], 0);
    for particle in 0..count {
        let orbit = random.between(0.3, 4.8);
        let arm = PI * (particle % 2) as f64;
        let (sin, cos) = (arm + 1.3 * orbit + 0.35 * random.normal()).sin_cos();
        push_floats(&mut ply, &[orbit * cos, 0.12 * random.normal(), orbit * sin]);
        push_floats(&mut ply, &[swell * random.between(0.004, 0.012)]);
        push_floats(&mut ply, &[-sin, 0.0, cos].map(|v| 0.06 * v + 0.008 * random.normal()));
    }
    fs::write(folder.join("particles.ply"), ply)?;
    let disc = json!({ "type": "particles", "file": "particles.ply", "color": [0.9, 0.6, 0.3] });
    stage(folder, "particles", [0.0, 7.0, 10.0], 0.0, &[disc])
}

/// A rippled trefoil knot of about `triangles` triangles on a floor, with ambient occlusion.
pub fn mesh(folder: &Path, triangles: usize) -> io::Result<PathBuf> {
    let sides = (triangles / 32).isqrt().max(3);
    let rings = 16 * sides;
    let mut ply = ply_header(rings * sides, &["x", "y", "z"], 2 * rings * sides);
    let grid = || (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side)));
    for (ring, side) in grid() {
        let angles =
            [ring as f64 / rings as f64, side as f64 / sides as f64].map(|turn| TAU * turn);
        push_floats(&mut ply, knot_surface(angles).as_slice());
    }
    for (ring, side) in grid() {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(i, j)| ((ring + i) % rings * sides + (side + j) % sides) as u32);
        for triangle in [[a, b, c], [a, c, d]] {
            ply.push(3);
            ply.extend(triangle.into_iter().flat_map(u32::to_le_bytes));
        }
    }
    fs::write(folder.join("mesh.ply"), ply)?;
    let knot =
        json!({ "type": "mesh", "file": "mesh.ply", "smooth": false, "color": [0.3, 0.55, 0.8] });
    let floor = json!({ "type": "plane", "point": [0, -1.7, 0], "normal": [0, 1, 0] });
    stage(folder, "mesh", [0.0, 7.0, 8.0], 2.0, &[knot, floor])
}

fn knot_surface([along, around]: [f64; 2]) -> Vector {
    let curve = |t: f64| {
        let (sin, cos) = (2.0 * t).sin_cos();
        Vector::new(t.sin() + 2.0 * sin, -(3.0 * t).sin(), t.cos() - 2.0 * cos)
    };
    let tangent = (curve(along + 1e-4) - curve(along)).normalize();
    let sideways = tangent.cross(&Vector::y()).normalize();
    let radius = 0.55 + 0.07 * (90.0 * along).sin() * (9.0 * around).sin();
    curve(along) + radius * (around.cos() * sideways + around.sin() * tangent.cross(&sideways))
}

/// Writes a scene that shows `objects` under one light.
fn stage(
    folder: &Path,
    name: &str,
    eye: [f64; 3],
    occlusion_distance: f64,
    objects: &[Value],
) -> io::Result<PathBuf> {
    let scene = json!({
        "image": { "size": [320, 240], "background": [0.05, 0.06, 0.08] },
        "camera": { "position": eye, "look_at": [0, -0.5, 0], "fov": 35 },
        "sampling": { "aa": "multi-jitter", "spp": 16, "filter": "box" },
        "lighting": { "model": "diffuse", "ambient": 0.25, "occlusion_distance": occlusion_distance },
        "lights": [{ "type": "point", "position": [6, 14, 8], "intensity": 0.85 }],
        "objects": objects,
    });
    let path = folder.join(name).with_extension("json");
    fs::write(&path, scene.to_string())?;
    Ok(path)
}

fn ply_header(vertices: usize, properties: &[&str], faces: usize) -> Vec<u8> {
    let mut header = format!("ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\n");
    header.extend(properties.iter().map(|name| format!("property float {name}\n")));
    if faces > 0 {
        header += &format!("element face {faces}\nproperty list uchar uint vertex_indices\n");
    }
    (header + "end_header\n").into_bytes()
}

fn push_floats(bytes: &mut Vec<u8>, values: &[f64]) {
    bytes.extend(values.iter().flat_map(|&value| (value as f32).to_le_bytes()));
}

/// Seeded random numbers.
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A standard normal value, by the Box–Muller transform.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.between(1.0, 0.0).ln()).sqrt() * self.between(0.0, TAU).cos()
    }
}
