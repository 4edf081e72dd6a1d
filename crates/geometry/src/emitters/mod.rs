//! Lists what glows: a proxy for each sphere and triangle, and boxes around anything else.

mod cells;

use std::{collections::HashMap, ops::Range, sync::Arc};

use rayon::prelude::*;
use raytile_math::{
    Aabb, Point, Vector,
    nalgebra::{Affine3, Matrix3, convert},
};
use raytile_model::{Emitter, EmitterGrid, EmitterList, EmitterSurfaces, MaterialId, Proxy};

use self::cells::Cells;
use crate::{
    World,
    affine::{linear_part, rounded, stretch, upright},
    body::{Body, Group, Kind, Leaves, Node},
    bvh::Bounds,
    sets::{Particle, Tree},
    shapes::{Convex, Plane},
};

/// Beyond this many emitters, a whole mesh, particle set or instance is one.
const MOST_EMITTERS: usize = 1 << 22;

impl World {
    /// The emitters of the surfaces whose materials glow.
    pub fn emitters(&self, glows: &[bool]) -> EmitterList {
        let (list, bodies, slots, loose) = Default::default();
        let mut lister = Lister { glows, list, bodies, slots, loose };
        for layer in self.layers() {
            let (to_world, velocity) = (Affine3::identity(), Vector::zeros());
            let place =
                Place { leaves: &layer.leaves, first_id: 0, material: 0, to_world, velocity };
            lister.group(&layer.objects, &place);
        }
        lister.finish(self.half_time)
    }
}

/// A body, as it is placed in the world.
#[derive(Clone, Copy)]
struct Place<'a> {
    leaves: &'a Leaves,
    first_id: u32,
    /// For the leaves that name none.
    material: MaterialId,
    to_world: Affine3<f64>,
    velocity: Vector,
}

fn wide(vector: [f32; 3]) -> Vector {
    vector.map(f64::from).into()
}

/// The middle and the half edges of a box that lies as a cone or a turned box does.
fn own_box(convex: &Convex) -> Option<(Vector, [Vector; 3])> {
    let (center, axes) = match convex {
        Convex::Cone(cone) => {
            let ([from, to], axis) = (cone.ends.map(f64::from), wide(cone.axis));
            let radius = |at: f64| f64::from(cone.radius) + f64::from(cone.flare) * at;
            let radius = radius(from).max(radius(to));
            let halves = Vector::new(radius, radius, (to - from) / 2.0);
            (
                wide(cone.center) + axis * from.midpoint(to),
                upright(axis) * Matrix3::from_diagonal(&halves),
            )
        }
        Convex::Polytope(polytope) => {
            let ([a, b, c], []) = polytope.planes().as_chunks() else { return None };
            let pairs = [a, b, c];
            let are_opposite =
                |[back, front]: &&[Plane; 2]| back.normal == front.normal.map(|it| -it);
            let normals = Matrix3::from_columns(&pairs.map(|[_, front]| wide(front.normal)));
            let edges =
                normals.transpose().try_inverse().filter(|_| pairs.iter().all(are_opposite))?;
            let [low, high] =
                [0, 1].map(|side| Vector::from(pairs.map(|pair| f64::from(pair[side].offset))));
            (edges * (high - low) / 2.0, edges * Matrix3::from_diagonal(&((high + low) / 2.0)))
        }
        _ => return None,
    };
    // A little larger, so that rounding leaves no part outside.
    let axes = [0, 1, 2].map(|axis| axes.column(axis) * (1.0 + 1e-3));
    Some((center, axes))
}

impl Place<'_> {
    fn emitter(
        &self,
        proxy: Proxy,
        origin: Vector,
        axes: [Vector; 3],
        velocity: [f32; 3],
    ) -> Emitter {
        Emitter {
            proxy,
            origin: rounded((self.to_world * Point::from(origin)).coords),
            axes: axes.map(|axis| rounded(self.to_world * axis)),
            velocity: rounded(self.velocity + self.to_world * wide(velocity)),
            material: self.material,
        }
    }

    /// `scale` is the most that the body is stretched.
    fn ball(&self, center: [f32; 3], radius: f32, scale: f64, velocity: [f32; 3]) -> Emitter {
        let axes = [[(f64::from(radius) * scale) as f32, 0.0, 0.0], [0.0; 3], [0.0; 3]];
        Emitter { axes, ..self.emitter(Proxy::Ball, wide(center), [Vector::zeros(); 3], velocity) }
    }

    fn triangle(&self, corners: [[f32; 3]; 3], velocity: [f32; 3]) -> Emitter {
        let [a, b, c] = corners.map(wide);
        self.emitter(Proxy::Triangle, a, [b - a, c - a, Vector::zeros()], velocity)
    }

    fn around(&self, bounds: Aabb) -> Emitter {
        let half = bounds.size().map(|side| side.max(1e-4 * bounds.size().max()) / 2.0);
        let axes = [0, 1, 2].map(|axis| Vector::ith(axis, half[axis]));
        self.emitter(Proxy::Box, bounds.center().coords, axes, [0.0; 3])
    }

    fn scale(&self) -> f64 {
        stretch(&linear_part(&self.to_world))
    }
}

/// The surfaces of a node, counted from its body's first.
#[derive(Clone, Copy)]
struct Contents {
    ids: [u32; 2],
    /// One of their materials that glows.
    glow: Option<MaterialId>,
}

struct Lister<'a> {
    glows: &'a [bool],
    list: EmitterList,
    /// By the body's address and the material that it inherits.
    bodies: HashMap<(*const Body, MaterialId), Contents>,
    slots: HashMap<*const Tree, Arc<[u32]>>,
    loose: Vec<Loose<'a>>,
}

/// A glowing node that may fill little of its bounds, as a ring or a frame does.
struct Loose<'a> {
    node: &'a Node,
    bounds: Aabb,
    place: Place<'a>,
    surfaces: Range<u32>,
}

impl<'a> Lister<'a> {
    /// Gives each loose node a box, or several smaller ones.
    fn finish(mut self, half_time: f32) -> EmitterList {
        let count = self.loose.len();
        let fit = |Loose { node, bounds, place, .. }: &Loose<'_>| {
            Cells::fit(node, place.leaves, *bounds, half_time, count)
        };
        let all_cells: Vec<Option<Cells>> = self.loose.par_iter().map(fit).collect();
        for (Loose { bounds, place, surfaces, .. }, cells) in self.loose.into_iter().zip(all_cells)
        {
            let first = self.list.emitters.len() as u32;
            let mut own = EmitterSurfaces { surfaces, first, offsets: None, grid: None };
            match cells.zip(place.to_world.try_inverse()) {
                Some((Cells { grid, offsets, boxes }, to_body)) => {
                    let velocity = place.velocity + place.to_world * grid.velocity.cast();
                    let to_cells = grid.to_cells * convert::<_, Affine3<f32>>(to_body);
                    own.grid = Some(EmitterGrid { to_cells, velocity: velocity.cast(), ..grid });
                    let place = Place { velocity, ..place };
                    own.offsets = Some(offsets.into());
                    self.list.emitters.extend(boxes.into_iter().map(|each| place.around(each)));
                }
                None => self.list.emitters.push(place.around(bounds)),
            }
            self.list.surfaces.push(own);
        }
        self.list
    }

    fn contents(&mut self, node: &Node, leaves: &Leaves, inherited: MaterialId) -> Contents {
        let parts: Vec<&Node> = match node {
            Node::Leaf(index) => {
                let leaf = &leaves[*index as usize];
                let material = leaf.look.material.unwrap_or(inherited);
                let Kind::Placed(_, body) = &leaf.kind else {
                    return Contents {
                        ids: [leaf.id; 2],
                        glow: self.glows[material as usize].then_some(material),
                    };
                };
                let key = (Arc::as_ptr(body), material);
                let known = self.bodies.get(&key).copied();
                let inner =
                    known.unwrap_or_else(|| self.contents(&body.root, &body.leaves, material));
                self.bodies.insert(key, inner);
                return Contents { ids: inner.ids.map(|id| leaf.id + id), ..inner };
            }
            Node::Merge(merge) => vec![&merge.solid],
            Node::Union(group) => group.nodes().collect(),
            Node::Intersection(all) => {
                all.operands.iter().chain(all.cutters.iter().flat_map(Group::nodes)).collect()
            }
        };
        let each = parts.into_iter().map(|part| self.contents(part, leaves, inherited));
        let join = |a: Contents, b: Contents| Contents {
            ids: [a.ids[0].min(b.ids[0]), a.ids[1].max(b.ids[1])],
            glow: a.glow.or(b.glow),
        };
        each.reduce(join).expect("a boolean has operands")
    }

    fn group(&mut self, group: &'a Group, place: &Place<'a>) {
        for member in &group.bounded {
            self.node(
                &member.node,
                Bounds::new(member.corners[0], member.corners[1]).into(),
                place,
            );
        }
        group.unbounded.iter().for_each(|node| self.node(node, Aabb::EVERYTHING, place));
    }

    /// `bounds` hold the node throughout the shutter.
    fn node(&mut self, node: &'a Node, bounds: Aabb, place: &Place<'a>) {
        let Contents { ids: [first, last], glow: Some(material) } =
            self.contents(node, place.leaves, place.material)
        else {
            return;
        };
        let surfaces = place.first_id + first..place.first_id + last + 1;
        let (count, mut offsets) = (self.list.emitters.len(), None);
        let own = &Place { material, ..*place };
        let has_room = |more: usize| count + more <= MOST_EMITTERS;
        let leaf = node.leaf(place.leaves);
        let velocity = leaf.and_then(|leaf| leaf.velocity).unwrap_or_default();
        match (node, leaf.map(|leaf| (leaf, &leaf.kind))) {
            (Node::Union(group), _) if has_room(0) => return self.group(group, place),
            (Node::Merge(merge), _) => return self.node(&merge.solid, bounds, place),
            // A cut mesh or crowd is far better held by its own parts than by one box.
            (Node::Intersection(all), _) if all.is_bulky => {
                self.list.has_cuts = true;
                return self.node(&all.operands[0], bounds, place);
            }
            (_, Some((leaf, Kind::Placed(placement, body))))
                if has_room(0) && !placement.spins() =>
            {
                let inner = Place {
                    leaves: &body.leaves,
                    first_id: place.first_id + leaf.id,
                    material: leaf.look.material.unwrap_or(place.material),
                    to_world: place.to_world
                        * placement.fixed_transform().expect("it does not spin"),
                    velocity: place.velocity + place.to_world * wide(velocity),
                };
                return self.node(&body.root, body.bounds, &inner);
            }
            (_, Some((_, Kind::Convex(Convex::Sphere(sphere))))) => {
                self.list.emitters.push(own.ball(
                    sphere.center,
                    sphere.radius,
                    own.scale(),
                    velocity,
                ));
            }
            (_, Some((_, Kind::Convex(convex)))) if let Some((center, axes)) = own_box(convex) => {
                self.list.emitters.push(own.emitter(Proxy::Box, center, axes, velocity));
            }
            (_, Some((_, Kind::Triangle(triangle)))) => {
                self.list.emitters.push(own.triangle(triangle.corners, velocity))
            }
            (_, Some((_, Kind::Triangles(set)))) if has_room(set.mesh.triangles.len()) => {
                self.list
                    .emitters
                    .extend(set.iter().map(|corners| own.triangle(corners, [0.0; 3])));
                offsets = Some(self.slots(&set.tree));
            }
            (_, Some((_, kind)))
                if let Some(set) = kind.balls()
                    && has_room(set.particles.centers.len()) =>
            {
                self.balls(set.iter(), set.particles.centers.len(), own);
                offsets = Some(self.slots(&set.tree));
            }
            (_, Some((_, Kind::Capsules(set)))) if has_room(set.count()) => {
                self.balls(set.balls(), set.count(), own);
                offsets = Some(self.slots(&set.tree));
            }
            _ if bounds.is_finite() => {
                return self.loose.push(Loose { node, bounds, place: *own, surfaces });
            }
            _ => {
                self.list.has_endless = true;
                return;
            }
        }
        self.list.surfaces.push(EmitterSurfaces {
            surfaces,
            first: count as u32,
            offsets,
            grid: None,
        });
    }

    /// Adds the `count` balls of a set, by their indices.
    fn balls(&mut self, balls: impl Iterator<Item = Particle>, count: usize, place: &Place) {
        let (first, scale) = (self.list.emitters.len(), place.scale());
        self.list.emitters.resize(first + count, Emitter::default());
        for Particle { index, center, radius, velocity } in balls {
            self.list.emitters[first + index] = place.ball(center, radius, scale, velocity);
        }
    }

    fn slots(&mut self, tree: &Tree) -> Arc<[u32]> {
        self.slots.entry(tree).or_insert_with(|| tree.slots().collect()).clone()
    }
}
