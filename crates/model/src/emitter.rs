//! Where the glowing surfaces of a scene are, for a path tracer to aim at.

use std::{ops::Range, sync::Arc};

use raytile_math::nalgebra::{Affine3, Point3, Vector3};

use crate::MaterialId;

/// The emitters of a scene. A glowing surface that has none, such as an endless plane, is still
/// found by chance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EmitterList {
    /// In no order.
    pub emitters: Vec<Emitter>,
    /// Which emitter a hit belongs to.
    pub surfaces: Vec<EmitterSurfaces>,
    /// Whether a boolean may have taken away part of a triangle that has an emitter.
    pub has_cuts: bool,
    /// Whether a glowing surface without bounds has been left out.
    pub has_endless: bool,
}

/// A simple shape around a glowing surface, in render space at mid-shutter. Rays are aimed at it
/// and count if they hit the surface, so it need not fit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Emitter {
    /// What the other fields mean.
    pub proxy: Proxy,
    /// Its middle, or a triangle's first corner.
    pub origin: [f32; 3],
    /// See [`Proxy`].
    pub axes: [[f32; 3]; 3],
    /// Movement for each unit of time.
    pub velocity: [f32; 3],
    /// What glows.
    pub material: MaterialId,
}

/// The shape of an [`Emitter`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Proxy {
    /// The first number of the axes is its radius.
    #[default]
    Ball,
    /// The first two axes lead to the other corners.
    Triangle,
    /// The axes lead to the middles of three faces.
    Box,
}

/// The emitters of some consecutive surfaces.
#[derive(Clone, Debug, PartialEq)]
pub struct EmitterSurfaces {
    /// The values of a hit's `surface`.
    pub surfaces: Range<u32>,
    /// The index of their first emitter.
    pub first: u32,
    /// If there are several, how far from the first is that of each `part`, or of each cell.
    /// [`Self::NONE`] marks a cell that has none.
    pub offsets: Option<Arc<[u32]>>,
    /// If the emitters divide the surfaces by place.
    pub grid: Option<EmitterGrid>,
}

/// Cells that are numbered along x, then y, then z.
#[derive(Clone, Debug, PartialEq)]
pub struct EmitterGrid {
    /// From render space at mid-shutter, to that in which each cell is a unit cube.
    pub to_cells: Affine3<f32>,
    /// Movement for each unit of time.
    pub velocity: Vector3<f32>,
    /// The cells along each axis.
    pub size: [usize; 3],
}

impl EmitterSurfaces {
    /// Stands for no emitter.
    pub const NONE: u32 = u32::MAX;
}

impl EmitterGrid {
    /// The cell that is nearest to a point at some time.
    pub fn cell(&self, point: [f32; 3], time: f32) -> usize {
        let place = self.to_cells * (Point3::from(point) - self.velocity * time);
        let [x, y, z] = [0, 1, 2].map(|axis| (place[axis] as usize).min(self.size[axis] - 1));
        x + self.size[0] * (y + self.size[1] * z)
    }
}
