//! Measuring and changing triangles, with their normals, colours and textures kept in step.

use raytile_math::Vector;

use crate::{Attribute, Mesh, MeshColors, Texturing, retain_marked};

impl Mesh {
    /// A vertex, less the offset.
    pub(super) fn position(&self, vertex: u32) -> Vector {
        self.positions[vertex as usize].map(f64::from).into()
    }

    /// A triangle's normal times its area.
    pub(super) fn vector_area(&self, triangle: usize) -> Vector {
        let [a, b, c] = self.triangles[triangle].map(|vertex| self.position(vertex));
        (b - a).cross(&(c - a)) / 2.0
    }

    pub(super) fn retain_triangles(&mut self, is_kept: &[bool]) {
        // No `..`, so that a new list cannot be forgotten here or in `split_side`.
        let Self {
            offset: _,
            positions: _,
            triangles,
            normals,
            colors,
            opacities,
            facets: _,
            texturing,
            is_hollow: _,
        } = self;
        retain_marked(triangles, is_kept);
        if let Some(normals) = normals {
            retain_marked(&mut normals.corners, is_kept);
        }
        if let Some(MeshColors::PerTriangle(colors)) = colors {
            retain_marked(colors, is_kept);
        }
        if let Some(opacities) = opacities {
            retain_marked(opacities, is_kept);
        }
        if let Some(Texturing { uvs, alphas, maps: _, choices }) = texturing.as_deref_mut() {
            uvs.iter_mut().for_each(|set| retain_marked(&mut set.corners, is_kept));
            alphas.iter_mut().for_each(|set| retain_marked(&mut set.corners, is_kept));
            retain_marked(choices, is_kept);
        }
    }

    /// Puts a corner at a vertex's position, within the side that starts at a triangle's corner
    /// `side`. The triangle keeps the start of that side; the one that is returned has its end.
    pub(super) fn split_side(&mut self, triangle: usize, side: usize, vertex: u32) -> usize {
        let ends = |corners: [u32; 3]| [corners[side], corners[(side + 1) % 3]];
        let [from, to] = ends(self.triangles[triangle]).map(|end| self.position(end));
        let share = (self.position(vertex) - from).norm() / (to - from).norm();
        let blend = |values: &[[f32; 3]], corners| {
            let [from, to] =
                ends(corners).map(|end| Vector::from(values[end as usize].map(f64::from)));
            from.lerp(&to, share.min(1.0))
        };
        let split = |list: &mut Vec<[u32; 3]>, middle: usize| {
            let mut rest = list[triangle];
            (rest[side], list[triangle][(side + 1) % 3]) = (middle as u32, middle as u32);
            list.push(rest);
        };
        match &mut self.colors {
            Some(MeshColors::PerVertex(colors)) => {
                colors.push(blend(colors, self.triangles[triangle]).cast().into())
            }
            Some(MeshColors::PerTriangle(colors)) => colors.push(colors[triangle]),
            None => {}
        }
        if let Some(opacities) = &mut self.opacities {
            opacities.push(opacities[triangle]);
        }
        if let Some(given) = &mut self.normals {
            let normal = blend(&given.normals, given.corners[triangle]).try_normalize(0.0);
            split(&mut given.corners, given.normals.len());
            given.normals.push(normal.unwrap_or_default().cast().into());
        }
        if let Some(Texturing { uvs, alphas, choices, .. }) = self.texturing.as_deref_mut() {
            for set in uvs {
                let middle = set.push_between(ends(set.corners[triangle]), share);
                split(&mut set.corners, middle);
            }
            if let Some(set) = alphas {
                let middle = set.push_between(ends(set.corners[triangle]), share);
                split(&mut set.corners, middle);
            }
            choices.extend(choices.get(triangle).copied());
        }
        split(&mut self.triangles, self.positions.len());
        self.positions.push(self.positions[vertex as usize]);
        self.triangles.len() - 1
    }
}

impl<const N: usize> Attribute<N> {
    /// Adds the value a `share` of the way between two, and returns its index.
    fn push_between(&mut self, ends: [u32; 2], share: f64) -> usize {
        let ([from, to], share) =
            (ends.map(|end| self.values[end as usize]), share.min(1.0) as f32);
        self.values.push(std::array::from_fn(|at| from[at] + (to[at] - from[at]) * share));
        self.values.len() - 1
    }
}
