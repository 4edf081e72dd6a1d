//! Where the glowing surfaces of a scene are, for a path tracer to aim at.

use std::{ops::Range, sync::Arc};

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
    /// If there are several, how far from the first is that of each `part`.
    pub offsets: Option<Arc<[u32]>>,
}
