//! Light that has landed on a broad lobe.

use raytile_math::nalgebra::Vector3;

#[derive(Clone, Copy)]
pub(super) struct Photon {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
    /// Back along its way.
    pub toward: Vector3<f32>,
    pub power: Vector3<f32>,
    pub time: f32,
    /// The share of the shutter's light before that, unless nothing moves.
    pub moment: Option<f32>,
    /// Whether its direction matters much to its surface.
    pub is_on_gloss: bool,
    /// About how far its neighbours are, unless they have been focused.
    pub spacing: f32,
    /// The top-level object that first bent it.
    pub sender: u32,
    /// A hash of its kind of source, of the objects that it has met, and of which it went through.
    pub way: u32,
    /// A bit for each surface that has reflected it, from the last up.
    pub route: u32,
    /// How likely it was to go that way, which a scout is sure to.
    pub chance: f32,
    /// A bit for each of its emission's detours that brings this light. If it has come from a lamp,
    /// and only through glass, one more follows those of all detours.
    pub detours: u32,
}
