//! A sixteen-wide bounding volume hierarchy whose boxes move linearly in time.
//!
//! One tree type serves the scene's objects, a union's operands, triangles and particles.
//!
//! - `pieces` cuts up slanted slivers, `split` makes a binary tree of the boxes, `collapse` widens
//!   it, `layout` puts its nodes in order, and `build` does so for each slice of the shutter.
//! - A [`Walk`] takes a whole batch down a tree, as single rays or as a [`Frustum`] for each packet.
//! - A boolean asks about one packet at a time: along its rays with a [`PacketWalk`], and at points
//!   with a [`SpotWalk`].

mod bounds;
mod build;
mod collapse;
mod descent;
mod frustum;
mod interval;
mod lane_stacks;
mod layout;
mod packet;
mod pieces;
mod queue;
mod slabs;
mod split;
mod spots;
mod stacks;
mod steps;
mod traverse;
mod tree;
mod trees;
mod walk;

pub use bounds::Bounds;
pub use build::{Built, LeafSize, NO_PRIMITIVE, build};
pub use frustum::{Frustum, Frustums};
pub use interval::{BeamBuilder, IntervalRay};
pub use packet::{PacketStack, PacketWalk};
pub use pieces::{Outline, Pieces};
pub use spots::{Met, Spot, SpotStack, SpotWalk};
pub use steps::{Step, Steps};
pub use traverse::{Visitor, traverse};
pub use tree::{Bvh, Child, PACKETS, WIDTH};
use tree::{Node, Sides, WALKERS, slice_times};
pub use trees::{OneTree, Payload, Trees};
pub use walk::{AtLeaves, Contents, Order, Walk};
