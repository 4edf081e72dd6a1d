//! Lists a world's objects, operands and particles as balls, so that a sampler can be told where
//! the small ones are.

use std::ops::ControlFlow;

use raytile_math::{Aabb, Point, Vector};

use crate::{
    World,
    body::{Group, Kind, Leaf, Node},
    bvh::Bounds,
    placement::Placement,
    sets::Particle,
};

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

/// Hears of a ball, and says whether to go on to its parts, or to stop altogether.
type Visit<'a> = dyn FnMut(&Ball<'_>) -> ControlFlow<(), bool> + 'a;

impl World {
    /// Visits every finite object, and within those that `visit` asks for, every operand of a
    /// union and every particle.
    pub fn visit_balls(&self, visit: &mut Visit<'_>) {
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

struct Lister<'a, 'b> {
    visit: &'a mut Visit<'b>,
    duration: f64,
}

impl Lister<'_, '_> {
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
            || (self.visit)(&body.beside(swept.center(), size.max() / 2.0, velocity))?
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
            (self.visit)(&ball).map_continue(drop)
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
            kind if let Some(spheres) = kind.balls() => self.particles(spheres.iter(), body),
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
