//! OpenSCAD's exported `.csg` files, as trees of solids.
//!
//! Booleans in space stay booleans, for the tracer to evaluate exactly. Everything with facets
//! becomes a closed mesh with its corners where OpenSCAD puts them. Matrices and colours are
//! carried down to the leaves, so the tree is no deeper than its booleans.

mod arguments;
mod cap;
mod crossings;
mod error;
mod extrude;
mod facets;
mod flat;
mod hull;
mod parse;
mod piece;
mod placement;
mod region;
mod solid;
mod surface;
#[cfg(test)]
mod tests;
mod walk;

use raytile_model::Object;

pub use self::error::Fault;
use self::walk::{Builder, Context};

/// What a file evaluates to.
#[derive(Clone, Debug)]
pub struct Model {
    /// The solid, unless it is plainly empty.
    pub solid: Option<Object>,
    /// What was left out.
    pub warnings: Vec<Fault>,
}

/// Builds the model that a file's text describes. If `smooth`, fine facets become true curves.
pub fn evaluate(text: &str, smooth: bool) -> Result<Model, Fault> {
    let tree = parse::parse(text)?;
    let mut builder = Builder::new(&tree.nodes, smooth);
    let solid = builder.solid(&tree.roots, &Context::root())?;
    if solid.is_none() && !builder.left_out.is_empty() {
        return Err(builder.left_out.remove(0));
    }
    builder.left_out.iter_mut().for_each(|fault| fault.message += ", so it is left out");
    Ok(Model { solid, warnings: builder.left_out })
}
