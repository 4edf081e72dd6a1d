//! The four packets of the pipeline: samples become rays, hits and colours.

use crate::{LaneMask, Lanes, Lanes3, lattice_pair, simd::*, sobol_pair};

/// Sixteen places and moments to look at. Lanes that are not live hold any finite values.
#[derive(Clone, Copy, Debug, Default)]
pub struct SamplePacket {
    /// Pixels to the right of the cell's top left corner, where `f32` is precise in any image.
    pub x: Lanes<f32>,
    /// Pixels below the cell's top left corner.
    pub y: Lanes<f32>,
    /// The moment, from 0 as the shutter opens to 1 as it closes, already warped by its curve.
    pub time: Lanes<f32>,
    /// Scrambles the further dimensions. Samples that share a key are stratified together.
    pub key: Lanes<u32>,
    /// The sample's number among those that share its key, from 0.
    pub index: Lanes<u32>,
    /// The lanes that hold a sample.
    pub live: LaneMask,
}

impl SamplePacket {
    /// The pair of dimensions that a strategy may use for the place in the pixel.
    pub const PIXEL: u32 = 0;
    /// The pair of dimensions whose first a strategy may use for time.
    pub const TIME: u32 = 1;
    /// The pair of dimensions that picks a point on the lens.
    pub const LENS: u32 = 2;
    /// The first pair of dimensions of the lighting model, which owns all later ones.
    pub const LIGHTING: u32 = 3;

    /// A numbered pair of further dimensions, each in [0, 1), independent of the other pairs.
    #[inline(always)]
    pub fn pair<S: Simd>(&self, simd: S, number: u32) -> [f32x16<S>; 2] {
        sobol_pair(self.key.load(simd), self.index.load(simd), number)
    }

    /// The same pair as a [lattice](lattice_pair), for rays that are either blocked or not.
    #[inline(always)]
    pub fn lattice<S: Simd>(&self, simd: S, number: u32) -> [f32x16<S>; 2] {
        lattice_pair(self.key.load(simd), self.index.load(simd), number)
    }
}

/// Sixteen rays in render space. Lanes that are not live hold anything, NaN included.
#[derive(Clone, Copy, Debug, Default)]
pub struct RayPacket {
    /// The point at distance 0.
    pub origin: Lanes3,
    /// The direction, of length one.
    pub direction: Lanes3,
    /// Where the ray starts. A distant camera puts `origin` near the scene, where it is precise,
    /// and makes this negative.
    pub near: Lanes<f32>,
    /// Where the ray ends; may be infinite.
    pub far: Lanes<f32>,
    /// Scene time since mid-shutter.
    pub time: Lanes<f32>,
    /// The lanes that hold a ray.
    pub live: LaneMask,
}

/// Where sixteen rays first meet a surface. Lanes that found none hold anything, NaN included.
#[derive(Clone, Copy, Debug, Default)]
pub struct HitPacket {
    /// The distance along the ray.
    pub distance: Lanes<f32>,
    /// The point in render space.
    pub position: Lanes3,
    /// The true surface's unit normal, facing the ray.
    pub normal: Lanes3,
    /// The unit normal to shade with, on the side of `normal`. Smooth meshes bend it.
    pub shading_normal: Lanes3,
    /// How far along `normal`, either way, a new ray must start to be clear of rounding error.
    pub clearance: Lanes<f32>,
    /// Where rays to lights start: clear of the surface, and lifted to the curve that a smooth
    /// mesh stands for.
    pub lit_position: Lanes3,
    /// The surface's linear colour.
    pub color: Lanes3,
    /// In the `translucent` lanes, the share of light that meets that colour.
    pub opacity: Lanes<f32>,
    /// The material of the surface. 0 is the plain one.
    pub material: Lanes<u32>,
    /// The material of the solid behind the surface.
    pub interior: Lanes<u32>,
    /// The index of the top-level object.
    pub object: Lanes<u32>,
    /// The number of the shape among all in the scene, with every instance counted.
    pub surface: Lanes<u32>,
    /// Which part of that shape, in its own terms, if it has parts.
    pub part: Lanes<u32>,
    /// In the `mapped` lanes, roughness, metalness and emission, packed for the built-in models.
    pub finish: [Lanes<u32>; 2],
    /// The lanes that hit something.
    pub found: LaneMask,
    /// The lanes whose ray leaves a solid here.
    pub leaving: LaneMask,
    /// The lanes whose ray also leaves some other solid here, which this surface touches.
    pub touching: LaneMask,
    /// The lanes that hit a sheet, which has no inside.
    pub sheet: LaneMask,
    /// The lanes whose colour lets light through.
    pub translucent: LaneMask,
    /// The lanes whose mesh has a `finish`.
    pub mapped: LaneMask,
}

impl HitPacket {
    /// Leaves every lane without a hit.
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.found, self.leaving, self.touching, self.sheet, self.translucent, self.mapped) =
            Default::default();
    }
}

/// Sixteen linear colours, premultiplied by coverage.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColorPacket {
    /// Red, green and blue.
    pub rgb: Lanes3,
    /// Coverage: 0 where a transparent background shows, else 1.
    pub alpha: Lanes<f32>,
}
