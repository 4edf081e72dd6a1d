//! Booleans, evaluated front to back.
//!
//! Every node answers one question, [`Seek`]: *from this point on, where is the ray first inside
//! you?* (or outside). If it already is, the cursor stays where it is.
//!
//! ```text
//!                 inside                            outside
//! union           the nearest operand's answer      ask each in turn until none moves the cursor
//! intersection    ask each in turn until none       the nearest operand's answer
//!                 moves the cursor
//! ```
//!
//! A cutter is asked the opposite. Nothing is kept between questions and nothing beyond the first
//! surface is looked at, so the cost follows the operands near the ray, not their number.
//!
//! The cursor is not a point but a stretch, as long as the error of the crossing that it stands
//! on, and a crossing that overlaps the stretch counts as passed. That regularises the result:
//!
//! ```text
//! A             [==========]
//! B            [=====]              A's entry is the cursor; B's, a rounding away, is passed,
//! A less B           [=====]        so the ray is in B and no skin of A is left
//! ```

mod boolean;
mod cursor;
mod group;
mod leaf;
mod tangent;

pub use cursor::{Cursor, Nearest};
pub use group::GroupWalk;
pub use leaf::EXIT;
use raytile_math::{LaneMask, simd::*};

use crate::{
    body::{Body, Leaf, Leaves, Node},
    rays::Rays,
    sets::{Crossings, Hits},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Inside,
    Outside,
}

/// The cursor that a question moves, how far it may go, and in which lanes.
pub struct Ask<'a, S: Simd> {
    pub cursor: &'a mut Cursor<S>,
    pub limit: &'a f32x16<S>,
    pub live: LaneMask,
}

impl<S: Simd> Ask<'_, S> {
    /// Functions take an `Ask` by reference and open it with this. Taken by value, it would be
    /// copied in wide loads that wait for the caller's narrow stores.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Ask<'_, S> {
        Ask { cursor: self.cursor, limit: self.limit, live: self.live }
    }
}

/// A question to the nodes of one body.
#[derive(Clone, Copy)]
pub struct Seek<'a, S: Simd> {
    pub rays: &'a Rays<S>,
    pub leaves: &'a Leaves,
    /// The question to the body that this one is placed in.
    pub outer: Option<&'a Self>,
    /// Whether the outermost body has any curved surface.
    pub has_curves: bool,
    /// The number of the body's first surface.
    pub first_id: u32,
    pub goal: Side,
    /// Whether this is within a cutter, where sheets count for nothing.
    pub is_cutting: bool,
    /// If the node that is asked is one placed set, what is known of it already.
    pub outlook: Option<&'a Outlook<'a, S>>,
}

/// What lies ahead of a cursor in a set. A whole batch finds that sooner than packet by packet.
pub struct Outlook<'a, S: Simd> {
    /// Where rays enter it, unless they start within a mesh's bounds.
    pub entry: &'a Hits<S>,
    /// The crossings of those that do.
    pub crossings: &'a Crossings,
}

impl<'a, S: Simd> Seek<'a, S> {
    /// Seeks the inside of a body whose surfaces are numbered from 0.
    #[inline(always)]
    pub fn new(rays: &'a Rays<S>, leaves: &'a Leaves) -> Self {
        let has_curves = leaves.has_curves;
        Self {
            rays,
            leaves,
            outer: None,
            has_curves,
            first_id: 0,
            goal: Side::Inside,
            is_cutting: false,
            outlook: None,
        }
    }

    /// Moves each `live` lane of the cursor on to where the ray is first on the goal's side of
    /// `node`. Returns the lanes that get there by `limit`; the other live ones hold anything.
    #[inline(always)]
    pub fn node(
        &self,
        node: &Node,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        let (simd, ask) = (self.rays.simd, &mut Ask { cursor, limit, live });
        match (node, self.goal) {
            (Node::Leaf(index), _) => self.leaf(simd, &self.leaves[*index as usize], ask),
            (Node::Union(group), _) => self.union(group, ask),
            (Node::Intersection(all), Side::Inside) => {
                self.enter_intersection(simd, &all.terms(0), ask)
            }
            (Node::Intersection(all), Side::Outside) => {
                self.leave_intersection(simd, &all.terms(0), ask)
            }
            (Node::Merge(_), _) => unreachable!("only a top-level object is merged"),
        }
    }

    /// The same question to a placed body, given the rays in its space.
    #[inline(always)]
    pub fn within<'b>(&'b self, leaf: &Leaf, body: &'b Body, rays: &'b Rays<S>) -> Seek<'b, S> {
        Seek {
            rays,
            leaves: &body.leaves,
            outer: Some(self),
            first_id: self.first_id + leaf.id,
            ..*self
        }
    }

    /// The question to put to cutters.
    #[inline(always)]
    fn of_cutters(&self) -> Self {
        let goal = if self.goal == Side::Inside { Side::Outside } else { Side::Inside };
        Self { goal, is_cutting: true, ..*self }
    }
}
