//! One plug-in for each of raytile's four seams.

mod octahedron;
mod panorama;
mod rotated_grid;
mod toon;

use raytile::{Registry, plugin::NoKeys};

/// Everything that is built in, and the four plug-ins.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    registry
        .add_shape("octahedron", octahedron::Octahedron::checked)
        .add_strategy("rotated-grid", |NoKeys {}, _| Ok(rotated_grid::RotatedGrid))
        .add_lighting("toon", toon::Toon::new)
        .add_camera("panorama", panorama::Panorama::new);
    registry
}
