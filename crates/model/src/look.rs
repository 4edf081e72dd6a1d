//! Colours and materials, as objects name them.

use raytile_math::Rgb;

/// An index into the scene's materials. 0 is the plain one.
pub type MaterialId = u32;

/// Colour and material. What is `None` comes from the parent.
///
/// A surface with no paint from any ancestor has its file's colours, or else [`Look::GREY`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    /// The colour.
    pub paint: Option<Paint>,
    /// The material.
    pub material: Option<MaterialId>,
}

impl Look {
    /// The colour of a surface that has no other.
    pub const GREY: Rgb = [0.8; 3];

    /// This look, with what it leaves open taken from its `parent`.
    #[must_use]
    pub fn or(self, parent: Self) -> Self {
        Self { paint: self.paint.or(parent.paint), material: self.material.or(parent.material) }
    }
}

/// A colour that may vary over a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paint {
    /// One colour.
    Plain(Rgb),
    /// One colour, and the share of light that meets it.
    Translucent(Rgb, f32),
    /// Alternating cubes, fixed in the painted object's own space.
    Checker {
        /// The colours; the cube that reaches up from the origin has the first.
        colors: [Rgb; 2],
        /// The side of a cube.
        size: f64,
    },
    /// An image, through a mesh's texture coordinates.
    Texture {
        /// Its place among the scene's textures.
        index: u32,
        /// The colour of a surface that has no coordinates.
        mean: Rgb,
    },
}

impl Paint {
    /// The length that is one unit of texture coordinates, if the colour depends on the point.
    pub fn pattern_size(&self) -> Option<f64> {
        if let Self::Checker { size, .. } = *self { Some(size) } else { None }
    }
}
