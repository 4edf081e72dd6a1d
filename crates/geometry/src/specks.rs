//! Lists a world's objects, operands and particles as balls, so that a sampler can be told where
//! the small ones are.

use std::ops::ControlFlow;

use raytile_math::{Aabb, Point, Vector, nalgebra::Matrix3};

use crate::{
    World,
    body::{Group, Kind, Leaf, Node},
    bvh::{Bounds, Child},
    placement::Placement,
    sets::{Particle, Spheres},
};

/// A cluster of fewer leaves than this gets no preview.
const LEAST_PREVIEWED: usize = 8;

/// Roughly where something is, and how large, in render space.
#[derive(Clone, Copy)]
pub struct Ball<'a> {
    /// Half its largest side.
    pub radius: f64,
    /// Whether it goes anywhere while the shutter is open.
    pub is_moving: bool,
    /// Whether its path is curved.
    pub is_turning: bool,
    center: Point,
    velocity: Vector,
    /// The body that those two are in, and the ball of that.
    outer: Option<(&'a Placement, &'a Ball<'a>)>,
    /// Render units for each unit of that body.
    scale: f64,
}

impl Ball<'_> {
    /// Its centre, so long after mid-shutter.
    pub fn center(&self, time: f64) -> Point {
        let (mut point, mut ball) = (self.center + self.velocity * time, self);
        while let Some((placement, outer)) = ball.outer {
            (point, ball) = (placement.point_in_parent(point, time), outer);
        }
        point
    }

    /// A ball in the same body as this one.
    fn beside(&self, center: Point, radius: f64, velocity: [f32; 3]) -> Self {
        let (is_moving, velocity) =
            (self.is_moving || velocity != [0.0; 3], velocity.map(f64::from).into());
        Self { center, radius: radius * self.scale, velocity, is_moving, ..*self }
    }
}

/// A box around some particles that stand still, in render space.
pub struct Cluster<'a> {
    /// Its corners.
    pub corners: [Point; 8],
    /// No particle in it is smaller.
    pub least_radius: f64,
    /// Large clusters are shown once before any particle is, and again in their turn.
    pub is_preview: bool,
    spheres: &'a Spheres,
    child: Child,
    /// Render units for each unit of the spheres.
    scale: f64,
}

impl Cluster<'_> {
    /// The radii of its particles.
    pub fn radii(&self) -> impl Iterator<Item = f64> {
        let leaves = self.spheres.tree.bvh.leaves_of(self.child);
        leaves
            .flat_map(|leaf| self.spheres.radii(leaf))
            .map(|radius| f64::from(radius) * self.scale)
    }
}

/// Hears of things, and says each time whether to go on to their parts, or to stop altogether.
pub trait BallVisitor {
    /// An object, an operand or a particle.
    fn ball(&mut self, ball: &Ball<'_>) -> ControlFlow<(), bool>;

    /// Part of a set of particles.
    fn cluster(&mut self, cluster: &Cluster<'_>) -> ControlFlow<(), bool>;
}

impl World {
    /// Visits every finite object, and within those that `visit` asks for, every operand of a
    /// union and every particle.
    pub fn visit_balls(&self, visit: &mut dyn BallVisitor) {
        let (center, velocity) = (Point::origin(), Vector::zeros());
        let world = Ball {
            radius: 0.0,
            is_moving: false,
            is_turning: false,
            center,
            velocity,
            outer: None,
            scale: 1.0,
        };
        let mut lister = Lister { visit, duration: 2.0 * f64::from(self.half_time) };
        let _ =
            self.layers().try_for_each(|layer| lister.group(&layer.objects, &layer.leaves, &world));
    }
}

struct Lister<'a> {
    visit: &'a mut dyn BallVisitor,
    duration: f64,
}

impl Lister<'_> {
    /// `body` says how the body that holds the group moves.
    fn group(&mut self, group: &Group, leaves: &[Leaf], body: &Ball<'_>) -> ControlFlow<()> {
        for member in &group.bounded {
            let bounds = Bounds::new(member.corners[0], member.corners[1]).into();
            self.bounded(&member.node, bounds, leaves, body)?;
        }
        group.unbounded.iter().try_for_each(|node| self.parts(node, leaves, body))
    }

    /// `swept` holds the node throughout the shutter.
    fn bounded(
        &mut self,
        node: &Node,
        swept: Aabb,
        leaves: &[Leaf],
        body: &Ball<'_>,
    ) -> ControlFlow<()> {
        let velocity = node.any_leaf(leaves).velocity.unwrap_or_default();
        let size = swept.size() - Vector::from(velocity.map(f64::from)).abs() * self.duration;
        if !swept.is_finite()
            || self.visit.ball(&body.beside(swept.center(), size.max() / 2.0, velocity))?
        {
            self.parts(node, leaves, body)?;
        }
        ControlFlow::Continue(())
    }

    fn particles(
        &mut self,
        mut particles: impl Iterator<Item = Particle>,
        body: &Ball<'_>,
    ) -> ControlFlow<()> {
        particles.try_for_each(|Particle { center, radius, velocity, .. }| {
            let ball = body.beside(center.map(f64::from).into(), radius.into(), velocity);
            self.visit.ball(&ball).map_continue(drop)
        })
    }

    /// By way of their tree if they are still, so that most of a large set can be passed over.
    fn spheres(&mut self, spheres: &Spheres, body: &Ball<'_>) -> ControlFlow<()> {
        if spheres.tree.bvh.is_moving() || (body.is_moving && self.duration != 0.0) {
            return self.particles(spheres.iter(), body);
        }
        let least_radius = f64::from(spheres.least_radius) * body.scale;
        let place = |point: Point| body.beside(point, 0.0, [0.0; 3]).center(0.0);
        let origin = place(Point::origin());
        let axes = Matrix3::from_columns(
            &[0, 1, 2].map(|axis| place(Vector::ith(axis, 1.0).into()) - origin),
        );
        let (bvh, scale) = (&spheres.tree.bvh, body.scale);
        [true, false].into_iter().try_for_each(|is_preview| {
            bvh.descend(|bounds, child| {
                if is_preview && bvh.leaves_of(child).count() < LEAST_PREVIEWED {
                    return ControlFlow::Continue(false);
                }
                let corners = bounds.corners().map(|corner| origin + axes * corner.coords);
                let is_wanted = self.visit.cluster(&Cluster {
                    corners,
                    least_radius,
                    is_preview,
                    spheres,
                    child,
                    scale,
                })?;
                if is_wanted && child.is_leaf() {
                    self.particles(spheres.in_leaf(child.index()), body)?;
                }
                ControlFlow::Continue(is_wanted)
            })
        })
    }

    fn parts(&mut self, node: &Node, leaves: &[Leaf], body: &Ball<'_>) -> ControlFlow<()> {
        let leaf = match node {
            Node::Leaf(index) => &leaves[*index as usize],
            Node::Union(group) => return self.group(group, leaves, body),
            Node::Merge(merge) => return self.parts(&merge.solid, leaves, body),
            Node::Intersection(all) => return self.parts(all.first(leaves), leaves, body),
        };
        match &leaf.kind {
            kind if let Some(spheres) = kind.balls() => self.spheres(spheres, body),
            Kind::Capsules(set) => {
                self.particles(set.balls().filter(|it| it.index < set.spheres), body)
            }
            Kind::Placed(placement, inner) => {
                let placed = Ball {
                    is_moving: body.is_moving || placement.spins() || leaf.velocity.is_some(),
                    is_turning: body.is_turning || placement.spins(),
                    outer: Some((placement, body)),
                    scale: body.scale / placement.stretch(),
                    ..*body
                };
                // The bounds of a spinning leaf hold its whole path.
                match placement.spins() {
                    true => self.bounded(&inner.root, inner.bounds, &inner.leaves, &placed),
                    false => self.parts(&inner.root, &inner.leaves, &placed),
                }
            }
            _ => ControlFlow::Continue(()),
        }
    }
}
