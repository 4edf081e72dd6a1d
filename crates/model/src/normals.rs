//! Normals to shade with.

use rayon::prelude::*;
use raytile_math::Vector;

use crate::{
    MeshNormals,
    merging::{corners_by_vertex, root, weld},
};

impl MeshNormals {
    /// The given normals at unit length; `None` if no triangle has a usable one.
    ///
    /// Without `corners`, the normals belong to the vertices.
    pub fn normalized(
        mut normals: Vec<[f32; 3]>,
        corners: Vec<[u32; 3]>,
        triangles: &[[u32; 3]],
    ) -> Option<Self> {
        normals.par_iter_mut().for_each(|normal| *normal = narrow(unit(widen(*normal))));
        normals.shrink_to_fit();
        let used = if corners.is_empty() { triangles } else { &corners };
        let usable = |&index: &u32| normals[index as usize] != [0.0; 3];
        (!normals.is_empty() && used.as_flattened().iter().any(usable)).then(|| Self {
            normals,
            corners: if corners.is_empty() { triangles.to_vec() } else { corners },
        })
    }

    /// Normals that run smoothly across each edge whose faces meet at up to `crease_angle` degrees.
    /// `None` if that leaves every face flat.
    pub fn smooth(
        positions: &[[f32; 3]],
        triangles: &[[u32; 3]],
        crease_angle: f64,
    ) -> Option<Self> {
        /// The vertices of one parallel job.
        const JOB: usize = 4096;

        let surface = Surface {
            positions,
            triangles,
            welded: weld(positions),
            // The margin lets a regular shape whose angle is the crease angle come out all alike.
            least_cosine: libm::cos(crease_angle.to_radians()) - 1e-4,
        };
        let vertices = triangles.as_flattened().iter().map(|&it| surface.welded[it as usize]);
        let (starts, corners) = corners_by_vertex(vertices, positions.len());
        let patches: Vec<Patch> = (0..positions.len().div_ceil(JOB))
            .into_par_iter()
            .map_init(Star::default, |star, job| {
                let mut patch = Patch::default();
                for range in starts[job * JOB..].windows(2).take(JOB) {
                    star.shade(
                        &surface,
                        &corners[range[0] as usize..range[1] as usize],
                        &mut patch,
                    );
                }
                patch
            })
            .collect();
        if !patches.iter().any(|patch| patch.is_curved) {
            return None;
        }

        let normals = Vec::with_capacity(patches.iter().map(|patch| patch.normals.len()).sum());
        let mut all = Self { normals, corners: vec![[0; 3]; triangles.len()] };
        let mut corners = corners.into_iter();
        for patch in patches {
            for (choice, corner) in patch.choices.into_iter().zip(&mut corners) {
                all.corners.as_flattened_mut()[corner as usize] = all.normals.len() as u32 + choice;
            }
            all.normals.extend(patch.normals);
        }
        Some(all)
    }
}

fn widen(vector: [f32; 3]) -> Vector {
    vector.map(f64::from).into()
}

fn narrow(vector: Vector) -> [f32; 3] {
    <[f64; 3]>::from(vector).map(|x| x as f32)
}

/// The vector's direction, or zero if it has none.
fn unit(vector: Vector) -> Vector {
    let length = vector.norm();
    if length.is_normal() { vector * length.recip() } else { Vector::zeros() }
}

/// A mesh to smooth. Corner 3t + k is the kth corner of triangle t.
struct Surface<'a> {
    positions: &'a [[f32; 3]],
    triangles: &'a [[u32; 3]],
    welded: Vec<u32>,
    least_cosine: f64,
}

impl Surface<'_> {
    /// A corner's face as seen from its vertex, and the far ends of its two edges.
    fn wedge(&self, corner: u32) -> (Wedge, [u32; 2]) {
        let (triangle, k) = (self.triangles[corner as usize / 3], corner as usize % 3);
        let [tip, left, right] = [k, (k + 1) % 3, (k + 2) % 3].map(|k| triangle[k] as usize);
        let [a, b] =
            [left, right].map(|end| widen(self.positions[end]) - widen(self.positions[tip]));
        let area = a.cross(&b);
        let cosine =
            a.dot(&b) / (a.norm_squared() * b.norm_squared()).sqrt().max(f64::MIN_POSITIVE);
        // Weighting by area keeps a large face flat beside a small fillet. Weighting by angle
        // makes the normal the same however a polygon was cut into triangles.
        let weighted = area * f64::from(libm::acosf((cosine as f32).clamp(-1.0, 1.0)));
        (
            Wedge { normal: unit(area), weighted, shared: None },
            [self.welded[left], self.welded[right]],
        )
    }
}

struct Wedge {
    normal: Vector,
    /// The weighted normal; in the first wedge of a group, in the end, the group's unit normal.
    weighted: Vector,
    /// In the first wedge of a group, the index of the group's normal.
    shared: Option<u32>,
}

/// The normals of some vertices, and which one each of their corners takes.
#[derive(Default)]
struct Patch {
    normals: Vec<[f32; 3]>,
    choices: Vec<u32>,
    is_curved: bool,
}

/// Working space for the faces around one vertex.
#[derive(Default)]
struct Star {
    wedges: Vec<Wedge>,
    /// Each edge's far end in the high half, and its wedge in the low.
    edges: Vec<u64>,
    /// A union-find forest over the wedges.
    parents: Vec<usize>,
}

impl Star {
    /// Groups the corners of a vertex across its smooth edges, and gives each group a normal.
    fn shade(&mut self, surface: &Surface<'_>, corners: &[u32], patch: &mut Patch) {
        let Self { wedges, edges, parents } = self;
        wedges.clear();
        edges.clear();
        parents.clear();
        for (index, &corner) in corners.iter().enumerate() {
            let (wedge, ends) = surface.wedge(corner);
            if wedge.normal != Vector::zeros() {
                edges.extend(ends.map(|end| u64::from(end) << 32 | index as u64));
            }
            wedges.push(wedge);
            parents.push(index);
        }

        // Sorting brings the two sides of each edge together.
        edges.sort_unstable();
        for sides in edges.windows(2).filter(|sides| sides[0] >> 32 == sides[1] >> 32) {
            let [a, b] = [sides[0], sides[1]].map(|side| side as u32 as usize);
            if wedges[a].normal.dot(&wedges[b].normal) >= surface.least_cosine {
                let [a, b] = [a, b].map(|wedge| root(parents, wedge));
                if a != b {
                    parents[a.max(b)] = a.min(b);
                    let weighted = wedges[a.max(b)].weighted;
                    wedges[a.min(b)].weighted += weighted;
                }
            }
        }

        for index in 0..wedges.len() {
            let (own, first) = (wedges[index].normal, root(parents, index));
            let group = &mut wedges[first];
            if first == index {
                group.weighted = unit(group.weighted);
            }
            let mut add = |normal| {
                patch.normals.push(narrow(normal));
                patch.normals.len() as u32 - 1
            };
            // At the tip of a cone every edge is smooth, yet no one normal suits the faces.
            let agreement = own.dot(&group.weighted);
            let choice = if agreement >= surface.least_cosine.max(0.1) {
                patch.is_curved |= agreement < 1.0 - 1e-7;
                *group.shared.get_or_insert_with(|| add(group.weighted))
            } else {
                add(own)
            };
            patch.choices.push(choice);
        }
    }
}
