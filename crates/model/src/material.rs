//! How surfaces answer light, beyond their colour.

use raytile_math::Rgb;

/// What `whitted` and `path` make of a surface. The surface's colour comes with each hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The colour at the middle of a highlight, for a light of one. If it is black, a metal's
    /// highlights have the surface's colour.
    pub specular: Rgb,
    /// From 0, polished, to 1. Widens highlights, and blurs reflections and refraction.
    pub roughness: f32,
    /// Whether the surface is a metal, which mirrors in its own colour.
    pub metallic: bool,
    /// From 0 to 1: the share of light mirrored head-on. It rises toward grazing angles.
    pub reflectance: f32,
    /// Whether light passes through.
    pub glass: bool,
    /// The index of refraction of glass.
    pub ior: f32,
    /// Light that travels a distance d through glass is multiplied by exp(-absorption × d).
    pub absorption: Rgb,
    /// The colour of this glass on a face that a cutter of another material left.
    pub tint: Rgb,
    /// Light that the surface gives off. Only under `path` does it light others.
    pub emission: Rgb,
    /// The share of light that meets the surface. The rest passes unbent.
    pub opacity: f32,
    /// Whether the camera sees only the shadows on the surface.
    pub shadow_catcher: bool,
    /// Whether it belongs to a mesh whose [`Finish`](crate::Finish) refines it at each hit.
    pub is_mapped: bool,
}

impl Material {
    /// A plain colour: matte, opaque and dark without light.
    pub const PLAIN: Self = Self {
        specular: [0.0; 3],
        roughness: 0.0,
        metallic: false,
        reflectance: 0.0,
        glass: false,
        ior: 1.5,
        absorption: [0.0; 3],
        tint: [1.0; 3],
        emission: [0.0; 3],
        opacity: 1.0,
        shadow_catcher: false,
        is_mapped: false,
    };
}

impl Default for Material {
    fn default() -> Self {
        Self::PLAIN
    }
}
