//! Points whose convex hull holds the objects closely, for a camera to frame.

use raytile_math::{
    Aabb, Point, Vector,
    nalgebra::{Affine3, Matrix3},
    revolve,
};

use crate::{
    World,
    affine::{affine, to_scene},
    body::{Group, Kind, Leaf, Node},
    bounds::{padded, transformed},
    bvh::{Bounds, Bvh},
    sets::Grains,
    shapes::Convex,
    world::Layer,
};

/// About how many boxes stand for the whole scene.
const BOXES: usize = 4096;

/// Bounds are loose if their objects leave this share of their longest side empty, along any axis.
const LOOSE: f64 = 0.2;

/// Rays along each edge of the bounds, to tell whether they are loose and then to measure.
const COARSE: usize = 32;
const FINE: usize = 128;

/// A sphere stands as this many points, on a sphere this much larger so that their hull holds it.
const SPHERE_POINTS: u32 = 128;
const SPHERE_SWELL: f64 = 1.04;

impl World {
    /// A box like [`Self::bounds`], and points in the scene's space whose convex hull holds the
    /// objects more closely. There are no points if nothing closer is known.
    ///
    /// Rays measure what booleans leave only if that `stays` as it is.
    pub fn outline(&self, stays: bool) -> (Aabb, Vec<Point>) {
        let points = self.outline_within(Aabb::EVERYTHING);
        let closer = if points.is_empty() || !stays { None } else { self.room_of_booleans() };
        match closer.map(|room| self.outline_within(room)).filter(|points| !points.is_empty()) {
            Some(points) => (Aabb::of_points(points.iter().copied()), points),
            None => (self.bounds(), points),
        }
    }

    /// A box around the booleans, if they leave much of the bounds empty, as a lens does those of
    /// its spheres. Rays could miss particles.
    fn room_of_booleans(&self) -> Option<Aabb> {
        let has_booleans = |layer: &Layer| {
            layer.objects.bounded.iter().any(|member| member.node.has_booleans(&layer.leaves))
        };
        let size = self.bounds().size();
        let room = |side: usize| {
            let (met, cell) = (self.probe(side)?, size / side as f64);
            Some(Aabb { min: met.min - cell, max: met.max + cell })
        };
        let is_loose = |room: &Aabb| (size - room.size()).max() > LOOSE * size.max();
        let may_gain = self.summary.particles == 0
            && self.layers().any(has_booleans)
            && room(COARSE).is_none_or(|room| is_loose(&room));
        may_gain.then(|| room(FINE)).flatten().filter(is_loose)
    }

    /// The points, with those of booleans kept within a `room`.
    fn outline_within(&self, room: Aabb) -> Vec<Point> {
        let of_layer = |Layer { objects, leaves, bounds, .. }: &Layer| {
            let outliner = Outliner {
                leaves: &leaves.all,
                to_scene: to_scene(&self.frame),
                room,
                limits: Aabb::EVERYTHING,
            };
            let points = outliner.group(objects, BOXES);
            // The finite parts of an infinite object are in the bounds, but not in the outline.
            let is_whole = objects.unbounded.iter().all(|node| is_one_shape(node, leaves))
                || bounds.is_empty()
                || room.is_finite()
                || nearly_holds(Aabb::of_points(points.iter().copied()), *bounds);
            is_whole.then_some(points)
        };
        self.layers().map(of_layer).collect::<Option<Vec<_>>>().unwrap_or_default().concat()
    }
}

fn is_one_shape(node: &Node, leaves: &[Leaf]) -> bool {
    node.unmerged().leaf(leaves).is_some_and(|leaf| !matches!(leaf.kind, Kind::Placed(..)))
}

fn nearly_holds(outer: Aabb, inner: Aabb) -> bool {
    let outer = padded(outer, (SPHERE_SWELL - 1.0) * outer.size().max());
    outer.min <= inner.min && inner.max <= outer.max
}

fn aabb([low, high]: [[f32; 3]; 2]) -> Aabb {
    Bounds::new(low, high).into()
}

#[derive(Clone, Copy)]
struct Outliner<'a> {
    leaves: &'a [Leaf],
    to_scene: Affine3<f64>,
    /// In the scene's space, what holds every boolean.
    room: Aabb,
    /// Likewise, what holds all that the booleans around a node leave of it.
    limits: Aabb,
}

impl Outliner<'_> {
    /// The outline of what a node has within `bounds`, from about `budget` boxes.
    fn node(&self, node: &Node, bounds: Aabb, budget: usize) -> Vec<Point> {
        let (own, mut inner) = (transformed(bounds, &self.to_scene), *self);
        if !matches!(node, Node::Union(_)) && node.has_booleans(self.leaves) {
            inner.limits = self.limits.intersection(self.room).intersection(own);
        }
        let closer = match node {
            _ if budget <= 1 => None,
            Node::Leaf(index) => inner.leaf(&self.leaves[*index as usize], budget),
            Node::Union(group) => group.unbounded.is_empty().then(|| inner.group(group, budget)),
            Node::Merge(merge) => Some(inner.node(&merge.solid, bounds, budget)),
            Node::Intersection(intersection) => {
                Some(inner.node(&intersection.operands[0], bounds, budget))
            }
        };
        // An operand may be much larger than what a boolean leaves of it.
        let limits = inner.limits.intersection(own);
        let to_own =
            matches!(node, Node::Intersection(_)).then(|| self.to_scene.try_inverse()).flatten();
        let fits = |points: &Vec<Point>| {
            let around =
                |space: Affine3<f64>| Aabb::of_points(points.iter().map(|point| space * point));
            nearly_holds(limits, around(Affine3::identity()))
                && to_own.is_none_or(|to_own| nearly_holds(bounds, around(to_own)))
        };
        closer.filter(fits).unwrap_or_else(|| inner.corners([bounds]))
    }

    fn group(&self, group: &Group, budget: usize) -> Vec<Point> {
        match &group.bvh {
            Some(bvh) if group.bounded.len() > budget => self.cover(bvh, budget),
            _ => {
                let share = budget / group.bounded.len().max(1);
                group
                    .bounded
                    .iter()
                    .flat_map(|member| self.node(&member.node, aabb(member.corners), share))
                    .collect()
            }
        }
    }

    fn leaf(&self, leaf: &Leaf, budget: usize) -> Option<Vec<Point>> {
        match &leaf.kind {
            _ if leaf.velocity.is_some() => None,
            Kind::Triangles(mesh) => Some(self.cover(&mesh.tree.bvh, budget)),
            Kind::Spheres(set) => Some(self.cover(&set.tree().bvh, budget)),
            Kind::Ellipsoids(set) => Some(self.cover(&set.tree().bvh, budget)),
            Kind::Capsules(set) => Some(self.cover(&set.tree().bvh, budget)),
            Kind::Triangle(triangle) => Some(
                triangle.corners.map(|at| self.to_scene * Point::from(at.map(f64::from))).into(),
            ),
            Kind::Convex(Convex::Sphere(sphere)) => {
                let center = Vector::from(sphere.center.map(f64::from));
                self.ball(affine(Matrix3::identity() * f64::from(sphere.radius), center), budget)
            }
            Kind::Convex(Convex::Faceted(faceted)) => self.ball(faceted.ball()?, budget),
            Kind::Placed(placement, body) if body.bounds.is_finite() => {
                let inner = Outliner { leaves: &body.leaves.all, ..*self };
                let outline = |inner: Outliner<'_>| inner.node(&body.root, body.bounds, budget);
                let to_scene = self.to_scene * placement.transform();
                if placement.fixed_transform().is_some() {
                    return Some(outline(Outliner { to_scene, ..inner }));
                }
                // It spins about its z axis. A whole turn of it may be more than the bounds hold.
                let (room, limits) = (Aabb::EVERYTHING, Aabb::EVERYTHING);
                let swept = revolve(
                    &outline(Outliner { to_scene: Affine3::identity(), room, limits, ..inner }),
                    Point::origin(),
                    Vector::z(),
                    8 * budget,
                );
                Some(swept.into_iter().map(|point| to_scene * point).collect())
            }
            _ => None,
        }
    }

    /// The outline of the unit sphere, transformed.
    fn ball(&self, transform: Affine3<f64>, budget: usize) -> Option<Vec<Point>> {
        let place = |way: Vector| self.to_scene * transform * Point::from(way * SPHERE_SWELL);
        (budget * 8 >= SPHERE_POINTS as usize).then(|| spiral().map(place).collect())
    }

    fn cover(&self, bvh: &Bvh, budget: usize) -> Vec<Point> {
        self.corners(bvh.cover(budget))
    }

    fn corners(&self, boxes: impl IntoIterator<Item = Aabb>) -> Vec<Point> {
        let clipped = |bounds: Aabb| {
            let whole = transformed(bounds, &self.to_scene);
            match whole.intersection(self.limits) {
                part if part.is_empty() => None,
                part if nearly_holds(part, whole) => {
                    Some(bounds.corners().map(|corner| self.to_scene * corner))
                }
                part => Some(part.corners()),
            }
        };
        boxes.into_iter().filter_map(clipped).flatten().collect()
    }
}

/// Unit vectors, spread evenly along a Fibonacci spiral.
fn spiral() -> impl Iterator<Item = Vector> {
    (0..SPHERE_POINTS).map(f64::from).map(|index| {
        let z = 1.0 - (2.0 * index + 1.0) / f64::from(SPHERE_POINTS);
        let (sin, cos) =
            libm::sincos(index * std::f64::consts::TAU * std::f64::consts::GOLDEN_RATIO);
        Vector::new(cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z)
    })
}
