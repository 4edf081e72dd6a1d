//! Gives cutters that have no look of their own that of the solid which they cut.
//!
//! Where the whole solid looks alike, its look is copied, and a hit costs nothing more. Otherwise
//! the cutter points to the solid, and each hit asks which part of it lies there.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use crate::body::{Group, Leaf, Leaves, Node};

/// A cutter or a later operand of an intersection, by the ids of its leaf and of the first operand.
pub struct Cut {
    pub cutter: u32,
    pub solid: Range<u32>,
}

/// The operands of all intersections, by their first and last id. The outermost comes first.
type Operands<'a> = BTreeMap<(u32, Reverse<u32>), &'a Node>;

/// A solid precedes its cutters, so in the order of `cuts` its own leaves are settled in time.
pub fn paint_cuts<'a>(leaves: &mut Leaves, roots: impl Iterator<Item = &'a Node>, cuts: &[Cut]) {
    if cuts.is_empty() {
        return;
    }
    let (mut operands, mut solids) = (Operands::new(), HashMap::new());
    for root in roots {
        list(root, leaves, &mut operands);
    }
    for Cut { cutter, solid } in cuts {
        // A cutter that misses its solid has been dropped.
        let Ok(place) = leaves.by_id.binary_search_by_key(cutter, |&(id, _)| id) else { continue };
        let found = solids.entry(solid.clone()).or_insert_with(|| {
            let mut later = operands.range((solid.start, Reverse(u32::MAX))..);
            let (_, &node) = later.find(|((_, Reverse(last)), _)| *last < solid.end)?;
            let look = alike(node, leaves).map(|leaf| (leaf.look, leaf.texture_space.clone()));
            Some((Arc::new(node.clone()), look))
        });
        let (Some((node, look)), index) = (found, leaves.by_id[place].1) else { continue };
        let leaf = &mut leaves.all[index as usize];
        match look {
            Some(look) if leaf.kind.is_plain() => (leaf.look, leaf.texture_space) = look.clone(),
            _ => leaf.solid = Some(node.clone()),
        }
    }
}

/// Lists the operands within a node, and returns its first and last id.
fn list<'a>(node: &'a Node, leaves: &[Leaf], operands: &mut Operands<'a>) -> [u32; 2] {
    let mut ids = [u32::MAX, 0];
    let mut add = |part: &'a Node, is_operand: bool| {
        let [first, last] = list(part, leaves, operands);
        if is_operand {
            operands.insert((first, Reverse(last)), part);
        }
        ids = [ids[0].min(first), ids[1].max(last)];
    };
    match node {
        Node::Leaf(index) => return [leaves[*index as usize].id; 2],
        Node::Merge(merge) => add(&merge.solid, false),
        Node::Union(group) => group.nodes().for_each(|member| add(member, false)),
        Node::Intersection(all) => {
            all.operands.iter().for_each(|operand| add(operand, true));
            all.cutters.iter().flat_map(Group::nodes).for_each(|cutter| add(cutter, false));
        }
    }
    ids
}

/// A leaf with the look of the whole inside of a node, unless that varies.
fn alike<'a>(node: &Node, leaves: &'a [Leaf]) -> Option<&'a Leaf> {
    match node {
        Node::Leaf(index) => Some(&leaves[*index as usize])
            .filter(|leaf| leaf.kind.is_plain() && leaf.solid.is_none()),
        Node::Merge(merge) => alike(&merge.solid, leaves),
        Node::Intersection(all) => alike(all.first(leaves), leaves),
        Node::Union(group) => {
            let look = |leaf: &Leaf| (leaf.look, leaf.texture_space.as_ref().map(Arc::as_ptr));
            let mut members = group.nodes().map(|member| alike(member, leaves));
            let first = members.next()??;
            members.all(|leaf| leaf.map(look) == Some(look(first))).then_some(first)
        }
    }
}
