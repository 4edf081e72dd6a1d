//! Images on meshes.

use std::sync::Arc;

use raytile_math::Rgb;

use crate::MipMap;

/// An image, and how it is laid on a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Shared by all that show it.
    pub image: Arc<MipMap>,
    /// Which of the mesh's [`uvs`](Texturing::uvs) it follows.
    pub set: usize,
    /// The rows of the map from (u, v, 1) to the place in the image.
    pub transform: [[f32; 3]; 2],
    /// What lies beyond the image, across and down.
    pub wrap: [Wrap; 2],
    /// Whether enlarged texels show as squares.
    pub is_blocky: bool,
}

impl From<Arc<MipMap>> for Texture {
    fn from(image: Arc<MipMap>) -> Self {
        let transform = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        Self { image, set: 0, transform, wrap: [Wrap::Repeat; 2], is_blocky: false }
    }
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The texels of the edge.
    Clamp,
}

/// What a file says of one of a mesh's materials, which may vary from point to point.
#[derive(Clone, Debug, PartialEq)]
pub struct Maps {
    /// Multiplies the mesh's own colours, if it has any.
    pub color: Mapped<Rgb>,
    /// The share of light that meets the surface.
    pub opacity: Mapped<f32>,
    /// The channel of its texture that holds it.
    pub opacity_channel: usize,
    /// The surface is whole where the opacity reaches this, and is not there elsewhere.
    pub cutoff: Option<f32>,
    /// Normals with x to the right of the image and y to its top. The factor scales those two.
    pub normal: Mapped<f32>,
    /// For a material that [`is_mapped`](crate::Material::is_mapped).
    pub finish: Option<Finish>,
}

impl Default for Maps {
    fn default() -> Self {
        Self {
            color: [1.0; 3].into(),
            opacity: 1.0.into(),
            opacity_channel: 3,
            cutoff: None,
            normal: 1.0.into(),
            finish: None,
        }
    }
}

impl Maps {
    /// Every place for a texture.
    pub fn textures_mut(&mut self) -> Vec<&mut Option<Texture>> {
        let mut all =
            vec![&mut self.color.texture, &mut self.opacity.texture, &mut self.normal.texture];
        if let Some(Finish { roughness_metalness, emission, transmission }) = &mut self.finish {
            all.extend([&mut roughness_metalness.texture, emission]);
            all.extend(transmission.as_mut().map(|it| &mut it.texture));
        }
        all
    }
}

/// The metallic-roughness model of glTF.
#[derive(Clone, Debug, PartialEq)]
pub struct Finish {
    /// Roughness and metalness, in the green and blue of the texture.
    pub roughness_metalness: Mapped<[f32; 2]>,
    /// Multiplies the material's emission.
    pub emission: Option<Texture>,
    /// For glass, the share of what is not metal that is clear, in the red of the texture.
    pub transmission: Option<Mapped<f32>>,
}

/// A value that a texture may multiply.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapped<T> {
    /// The value.
    pub factor: T,
    /// The texture.
    pub texture: Option<Texture>,
}

impl<T> From<T> for Mapped<T> {
    fn from(factor: T) -> Self {
        Self { factor, texture: None }
    }
}

/// The texture coordinates of a mesh, and the maps of its file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texturing {
    /// Sets of coordinates, with (0, 0) at an image's top left and (1, 1) at its bottom right.
    pub uvs: Vec<Attribute<2>>,
    /// Multiplies the opacity of the maps.
    pub alphas: Option<Attribute<1>>,
    /// Empty if the coordinates are only for a scene's texture.
    pub maps: Vec<Maps>,
    /// An index into `maps` for each triangle. Empty if all have the first.
    pub choices: Vec<u32>,
}

impl Texturing {
    /// Whether light passes through anywhere.
    pub fn is_translucent(&self) -> bool {
        let is_clear = |maps: &Maps| maps.opacity != 1.0.into() || maps.cutoff > Some(1.0);
        self.alphas.is_some() || self.maps.iter().any(is_clear)
    }
}

/// Numbers for each corner of each triangle, which are blended across it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute<const N: usize> {
    /// All finite.
    pub values: Vec<[f32; N]>,
    /// Three indices into `values` for each triangle.
    pub corners: Vec<[u32; 3]>,
}
