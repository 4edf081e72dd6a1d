//! Faces on their way to becoming triangles.

use std::ops::Range;

use rayon::prelude::*;
use raytile_math::{Rgb, Vector};
use raytile_model::{MAX_CORNERS, triangulate_if_concave};

use crate::{MAX_PRIMITIVES, error::within_limit};

/// Triangles, with each polygon held as a fan until the positions are known.
#[derive(Default)]
pub(crate) struct Faces {
    pub triangles: Vec<[u32; 3]>,
    /// Indices of normals for each triangle, or nothing.
    pub normal_corners: Vec<[u32; 3]>,
    /// Texture coordinates with v downward, and indices of them for each triangle; or nothing.
    pub uvs: Vec<[f32; 2]>,
    pub uv_corners: Vec<[u32; 3]>,
    /// Which of the mesh's maps each triangle has, or nothing.
    pub choices: Vec<u32>,
    /// A colour for each triangle, or nothing.
    pub colors: Vec<Rgb>,
    pub opacities: Option<Vec<f32>>,
    /// How many faces were left out for having fewer than three corners.
    pub too_small: usize,
    /// The triangles of each face that has more than one.
    fans: Vec<Range<u32>>,
}

/// The triangles that join a polygon's first corner to each of its far edges.
pub(super) fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}

/// Texture coordinates that count from an image's bottom left, as from its top left.
#[inline]
pub(super) fn upright_uv(u: f64, v: f64) -> [f32; 2] {
    [u as f32, (1.0 - v) as f32].map(|value| if value.is_finite() { value } else { 0.0 })
}

impl Faces {
    pub fn of_triangles(triangles: Vec<[u32; 3]>) -> Self {
        Self { triangles, ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, corners: &[u32]) -> Result<(), String> {
        match *corners {
            [] | [_] | [_, _] => self.too_small += 1,
            [a, b, c] => self.triangles.push([a, b, c]),
            _ => {
                within_limit(corners.len() as u64, MAX_CORNERS, "corners of one face")?;
                let first = self.triangles.len() as u32;
                self.triangles.extend(fan(corners));
                self.fans.push(first..self.triangles.len() as u32);
            }
        }
        self.check_size()
    }

    pub fn append(&mut self, other: Self) -> Result<(), String> {
        let shift = self.triangles.len() as u32;
        self.fans.extend(other.fans.iter().map(|fan| fan.start + shift..fan.end + shift));
        self.triangles.extend(other.triangles);
        self.colors.extend(other.colors);
        let shift = self.uvs.len() as u32;
        self.uv_corners.extend(other.uv_corners.iter().map(|corners| corners.map(|it| it + shift)));
        self.uvs.extend(other.uvs);
        self.choices.extend(other.choices);
        self.too_small += other.too_small;
        self.check_size()
    }

    #[inline]
    fn check_size(&self) -> Result<(), String> {
        within_limit(self.triangles.len() as u64, MAX_PRIMITIVES, "triangles")
    }

    /// The corners of the faces that have more than three.
    pub fn polygon_corners(&self) -> impl Iterator<Item = u32> {
        self.fans
            .iter()
            .flat_map(|fan| corners_of(&self.triangles[fan.start as usize..fan.end as usize]))
    }

    /// Replaces each fan that folds over itself by as many triangles that do not.
    pub fn triangulate(&mut self, positions: &[[f32; 3]]) {
        let recut = |outline: &mut Vec<Vector>, fan: Range<u32>| {
            let fan = fan.start as usize..fan.end as usize;
            let place = |vertex: u32| Vector::from(positions[vertex as usize].map(f64::from));
            outline.clear();
            outline.extend(corners_of(&self.triangles[fan.clone()]).map(place));
            Some((fan, triangulate_if_concave(outline)?))
        };
        let fans = std::mem::take(&mut self.fans).into_par_iter();
        let concave: Vec<_> = fans.map_init(Vec::new, recut).flatten_iter().collect();
        for list in [&mut self.triangles, &mut self.normal_corners, &mut self.uv_corners] {
            for (fan, cut) in &concave {
                let Some(triangles) = list.get_mut(fan.clone()) else { break };
                let corners: Vec<u32> = corners_of(triangles).collect();
                for (triangle, ear) in triangles.iter_mut().zip(cut) {
                    *triangle = ear.map(|corner| corners[corner]);
                }
            }
            list.shrink_to_fit();
        }
    }
}

/// The inverse of [`fan`].
fn corners_of(fan: &[[u32; 3]]) -> impl Iterator<Item = u32> {
    [fan[0][0], fan[0][1]].into_iter().chain(fan.iter().map(|triangle| triangle[2]))
}
