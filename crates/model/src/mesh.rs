//! Triangle meshes.

use raytile_math::{Rgb, Vector};

use crate::Texturing;

/// Triangles over shared corners. Corners at equal positions need not be merged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Added to every position, so that a model far from the origin keeps its detail in `f32`.
    pub offset: Vector,
    /// The vertices, less `offset`.
    pub positions: Vec<[f32; 3]>,
    /// Three indices into `positions` for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// Normals to shade with; without them the mesh is flat-shaded.
    pub normals: Option<MeshNormals>,
    /// The file's own colours.
    pub colors: Option<MeshColors>,
    /// For each triangle of a mesh with `colors`, the share of light that meets it.
    pub opacities: Option<Vec<f32>>,
    /// The same solid in closed form, which is quicker in a boolean.
    pub facets: Option<Facets>,
    /// Texture coordinates, and the file's images.
    pub texturing: Option<Box<Texturing>>,
    /// Whether it has no inside even if it is closed, like a soap bubble.
    pub is_hollow: bool,
}

impl Mesh {
    /// Whether it looks the same all over.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.colors.is_none() && self.texturing.is_none()
    }

    /// Whether its file lets light through any of it.
    pub fn is_translucent(&self) -> bool {
        self.opacities.is_some() || self.texturing.as_ref().is_some_and(|it| it.is_translucent())
    }
}

/// A regular polygon about the z axis, with a corner toward +x, at each point of a profile. The
/// mesh's `offset` does not move it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facets {
    /// How many sides the polygon has.
    pub sides: u32,
    /// Where the polygons are, and how large.
    pub profile: Profile,
}

/// The polygons of [`Facets`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Profile {
    /// On the unit sphere, in the middles of equal bands of latitude.
    Ball {
        /// How many bands there are.
        rings: u32,
    },
    /// Two of them.
    Cone {
        /// Their heights, in ascending order.
        heights: [f64; 2],
        /// The distances to their corners. One may be zero.
        radii: [f64; 2],
    },
}

/// A normal for each corner of each triangle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshNormals {
    /// Unit normals. A zero vector stands for the triangle's own normal.
    pub normals: Vec<[f32; 3]>,
    /// Three indices into `normals` for each triangle.
    pub corners: Vec<[u32; 3]>,
}

/// Linear colours of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub enum MeshColors {
    /// One for each position, blended across triangles.
    PerVertex(Vec<Rgb>),
    /// One for each triangle.
    PerTriangle(Vec<Rgb>),
}
