//! A first pass over the objects: how many there are, how deep, and roughly where.

use std::{collections::HashMap, sync::Arc};

use raytile_math::{Aabb, Frame, Point, Vector, nalgebra::Affine3};
use raytile_model::{Bonds, Form, MAX_DEPTH, MaterialId, Object};

use super::{
    BuildCache, BuildError,
    cache::address,
    enclosed::{FACES, Face, enclosed, face},
    space::{Space, SpinSpace},
};
use crate::{
    Summary,
    affine::{to_scene, translation},
    bounds::{spun, transformed},
    precision::LEAST_SHARE,
};

#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// Around the finite shapes that matter, throughout the shutter. May be empty.
    pub bounds: Aabb,
    /// Around the smallest of those shapes, at mid-shutter. Cutters do not count.
    finest: Aabb,
    /// A point on an infinite shape, to go by where `bounds` is empty.
    pub anchor: Point,
    /// How many booleans and instances deep the object goes.
    height: usize,
    pub summary: Summary,
    /// The material of the first leaf.
    pub interior: Option<MaterialId>,
}

impl Size {
    fn leaf(bounds: Aabb) -> Self {
        let summary = Summary { primitives: 1, ..Summary::default() };
        let bounds = if bounds.is_finite() { bounds } else { Aabb::EMPTY };
        Self { bounds, finest: bounds, anchor: Point::origin(), height: 0, summary, interior: None }
    }

    /// The frame in which the object lies within about a unit of the origin.
    pub fn frame(&self) -> Frame {
        if self.bounds.is_empty() {
            Frame::around(self.anchor, 1.0)
        } else {
            Frame::around(self.bounds.center(), self.bounds.size().max())
        }
    }

    /// Whether its parts are so small for its size that they need a frame of their own.
    pub fn is_scattered(&self) -> bool {
        self.bounds.is_finite() && self.bounds.size().max() > 256.0 * self.finest.size().max()
    }

    pub fn transformed(self, transform: &Affine3<f64>) -> Self {
        let [bounds, finest] = [self.bounds, self.finest]
            .map(|bounds| if bounds.is_empty() { bounds } else { transformed(bounds, transform) });
        Self { bounds, finest, anchor: transform * self.anchor, ..self }
    }
}

/// The frame of a scene. Medians keep it on what most objects are like: a huge ground sphere or
/// one distant object does not pull it away.
pub fn frame_around_most(sizes: &[Size]) -> Frame {
    let mut finite: Vec<Aabb> =
        sizes.iter().map(|size| size.bounds).filter(Aabb::is_finite).collect();
    if finite.is_empty() {
        return sizes.first().map_or(Frame::IDENTITY, Size::frame);
    }
    let median = |key: &dyn Fn(&Aabb) -> f64| {
        // Of two in the middle, the smaller object's.
        let mut keys: Vec<_> =
            finite.iter().map(|bounds| (key(bounds), bounds.size().max())).collect();
        let [lower, upper] = [keys.len() - 1, keys.len()]
            .map(|twice| *keys.select_nth_unstable_by(twice / 2, |a, b| a.0.total_cmp(&b.0)).1);
        if lower.1 <= upper.1 { lower.0 } else { upper.0 }
    };
    let origin = [0, 1, 2].map(|axis| median(&|bounds| bounds.center()[axis]));
    let typical = Frame::around(origin.into(), median(&|bounds| bounds.size().max()));
    finite.extend(sizes.iter().map(|size| size.finest).filter(Aabb::is_finite));
    frame_around_finest(typical, &finite).unwrap_or(typical)
}

/// Whether a frame that was chosen for other objects is fine enough for these too.
pub fn suits(frame: Frame, sizes: &[Size]) -> bool {
    let mut boxes =
        sizes.iter().flat_map(|size| [size.bounds, size.finest]).filter(Aabb::is_finite);
    boxes.all(|bounds| coarseness(frame, &bounds) <= COARSE)
}

/// An object this many of its own sizes from the origin is resolved to about 1/500 of itself.
const COARSE: f64 = 4096.0;

fn coarseness(frame: Frame, bounds: &Aabb) -> f64 {
    (frame.point(bounds.center()).amax() + 1.0) / (bounds.size().max() * frame.scale)
}

/// Where most objects are huge or far, as a sun and a moon are, the typical frame is too coarse for
/// the small ones that the picture is of. Gives a frame on those, if it serves every object.
fn frame_around_finest(typical: Frame, objects: &[Aabb]) -> Option<Frame> {
    let coarsest = |frame: Frame| {
        objects
            .iter()
            .map(|bounds| (coarseness(frame, bounds), bounds))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (before, finest) = coarsest(typical).filter(|(coarseness, _)| *coarseness > COARSE)?;
    let extent = objects.iter().copied().fold(Aabb::EMPTY, Aabb::union).size().max();
    let frame = Frame::around(finest.center(), finest.size().max().max(extent * LEAST_SHARE));
    let (after, _) = coarsest(frame)?;
    (after < (before / 16.0).min(16.0 * COARSE)).then_some(frame)
}

/// The smaller of two boxes, unless it is empty.
fn smaller(a: Aabb, b: Aabb) -> Aabb {
    if a.is_empty() || (!b.is_empty() && b.size().max() < a.size().max()) { b } else { a }
}

pub struct Survey<'a> {
    pub cache: &'a mut BuildCache,
    pub shutter: [f64; 2],
    instances: HashMap<usize, Size>,
}

impl<'a> Survey<'a> {
    pub fn new(shutter: [f64; 2], cache: &'a mut BuildCache) -> Self {
        Self { cache, shutter, instances: HashMap::new() }
    }

    /// An object in its parent's space, below `depth` booleans and instances.
    pub fn object(&mut self, object: &Object, depth: usize) -> Result<Size, BuildError> {
        let [opening, closing] = self.shutter;
        let mut size = self.form(&object.form, depth)?.transformed(&object.transform);
        if let (Some(spin), false) = (&object.spin, size.bounds.is_empty()) {
            let spin_space = SpinSpace::new(spin, (opening + closing) / 2.0);
            size = size.transformed(&spin_space.from_parent);
            size.bounds = spun(size.bounds, spin_space.rate * (closing - opening) / 2.0);
            size = size.transformed(&spin_space.to_parent);
        }
        let [first, last] =
            self.shutter.map(|time| size.transformed(&translation(object.velocity * time)));
        let interior = size.interior.or(object.look.material);
        let middle = size.transformed(&translation(object.velocity * (opening + closing) / 2.0));
        Ok(Size {
            bounds: first.bounds.union(last.bounds),
            finest: middle.finest,
            interior,
            ..first
        })
    }

    /// A form in its own space.
    pub fn form(&mut self, form: &Form, depth: usize) -> Result<Size, BuildError> {
        let size = match form {
            Form::HalfSpace { point, .. } | Form::Plane { point, .. } => {
                Size { anchor: *point, ..Size::leaf(Aabb::EMPTY) }
            }
            Form::Sphere { center, radius } => {
                Size::leaf(Aabb::around(*center, Vector::repeat(*radius)))
            }
            Form::Box { min, max } => Size::leaf(Aabb { min: *min, max: *max }),
            Form::Cone { from, to, radii } => Size::leaf(cone_bounds(*from, *to, *radii)),
            Form::Torus { center, axis, major, minor } => Size::leaf(Aabb::around(
                *center,
                disc_reach(*axis) * *major + Vector::repeat(*minor),
            )),
            Form::Triangle(corners) => Size::leaf(Aabb::of_points(*corners)),
            Form::Custom(shape) => Size::leaf(shape.bounds(self.shutter)),
            Form::Mesh(mesh) => {
                let set = self.cache.mesh(mesh)?;
                let mut size = Size::leaf(set.tree.bounds())
                    .transformed(&(translation(mesh.offset) * to_scene(&set.frame)));
                size.summary.triangles = mesh.triangles.len() as u64;
                size.summary.open_meshes = u64::from(!set.is_closed());
                size
            }
            Form::Particles(particles) => {
                let sets = self.cache.particles(particles, self.shutter)?;
                let bounds = sets.parts.iter().filter(|set| set.bounds.is_finite()).map(|set| {
                    transformed(set.bounds, &(translation(particles.offset) * to_scene(&set.frame)))
                });
                let mut size = Size::leaf(bounds.fold(Aabb::EMPTY, Aabb::union));
                size.anchor = particles.offset.into();
                size.summary.primitives = sets.parts.len() as u64;
                size.summary.bonds = particles.bonds.as_ref().map_or(0, Bonds::count) as u64;
                size.summary.particles = particles.centers.len() as u64;
                size
            }
            _ if depth >= MAX_DEPTH => return Err(BuildError::TooDeep),
            Form::Instance(shared) => {
                let size = self.instance(shared, depth + 1)?;
                Size { height: size.height + 1, ..size }
            }
            Form::Group(solids) => {
                let size = self.boolean(solids, depth, [Aabb::union, smaller])?;
                Size { height: size.height - 1, ..size }
            }
            Form::Union(operands) => self.boolean(operands, depth + 1, [Aabb::union, smaller])?,
            Form::Intersection(operands) => {
                let (size, own) =
                    (self.boolean(operands, depth + 1, [smaller; 2])?, Space::of(&Frame::IDENTITY));
                let faces = operands.iter().filter_map(|operand| face(operand, &own));
                let faces: Vec<Face> = faces.take(*FACES.end()).collect();
                let bounds = enclosed(&faces).unwrap_or(Aabb::EMPTY);
                Size {
                    bounds: smaller(size.bounds, bounds),
                    finest: smaller(size.finest, bounds),
                    ..size
                }
            }
            Form::Difference(operands) => {
                self.boolean(operands, depth + 1, [|a, b| if a.is_empty() { b } else { a }; 2])?
            }
        };
        if depth + size.height > MAX_DEPTH { Err(BuildError::TooDeep) } else { Ok(size) }
    }

    pub fn instance(&mut self, shared: &Arc<Object>, depth: usize) -> Result<Size, BuildError> {
        if let Some(size) = self.instances.get(&address(shared)) {
            return Ok(*size);
        }
        let size = self.object(shared, depth)?;
        self.instances.insert(address(shared), size);
        Ok(size)
    }

    fn boolean(
        &mut self,
        operands: &[Object],
        depth: usize,
        [combine, choose_finest]: [fn(Aabb, Aabb) -> Aabb; 2],
    ) -> Result<Size, BuildError> {
        let mut all: Option<Size> = None;
        for operand in operands {
            let size = self.object(operand, depth)?;
            all = Some(match all {
                None => size,
                Some(all) => Size {
                    bounds: combine(all.bounds, size.bounds),
                    finest: choose_finest(all.finest, size.finest),
                    height: all.height.max(size.height),
                    summary: all.summary.plus(size.summary)?,
                    ..all
                },
            });
        }
        let all = all.unwrap_or(Size { summary: Summary::default(), ..Size::leaf(Aabb::EMPTY) });
        Ok(Size { height: all.height + 1, ..all })
    }
}

/// How far a disc of radius one reaches along each axis.
fn disc_reach(axis: Vector) -> Vector {
    let squares = axis.normalize().map(|part| part * part);
    Vector::new(squares.y + squares.z, squares.z + squares.x, squares.x + squares.y).map(f64::sqrt)
}

pub fn cone_bounds(from: Point, to: Point, radii: [f64; 2]) -> Aabb {
    let reach = disc_reach(to - from);
    Aabb::around(from, reach * radii[0]).union(Aabb::around(to, reach * radii[1]))
}
