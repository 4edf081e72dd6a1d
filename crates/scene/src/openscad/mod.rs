//! OpenSCAD's exported `.csg` files, as trees of solids.
//!
//! Booleans in space stay booleans, for the tracer to evaluate exactly. Everything with facets
//! becomes a closed mesh with its corners where OpenSCAD puts them. Matrices and colours are
//! carried down to the leaves, so the tree is no deeper than its booleans.

mod arguments;
mod cap;
mod crossings;
mod extrude;
mod facets;
mod flat;
mod hull;
mod parse;
mod placement;
mod region;
mod solid;
mod surface;
#[cfg(test)]
mod tests;
mod walk;

use std::{ops::Range, path::Path};

use raytile_model::{Form, Object};

use self::walk::{Builder, Context};
use crate::{Error, Problem, models::Loaded, text::read_text};

/// A problem with a part of the text.
struct Fault {
    span: Range<usize>,
    problem: Box<Problem>,
}

/// Builds the model in a file. If `smooth`, finely faceted shapes become true curves.
pub(crate) fn open(file: &Path, smooth: bool) -> Result<Loaded<Object>, Error> {
    read(file, &read_text(file)?, smooth)
}

fn read(file: &Path, text: &str, smooth: bool) -> Result<Loaded<Object>, Error> {
    let explain = |Fault { span, problem }| Error::at(file, text, span, &problem);
    let tree = parse::parse(text).map_err(explain)?;
    let mut builder = Builder::new(&tree.nodes, smooth);
    let object = builder.solid(&tree.roots, &Context::root()).map_err(explain)?;
    let warning = match (&object, builder.misplaced) {
        (None, Some(fault)) => return Err(explain(fault)),
        (None, None) => Some(format!("{}: the model is empty", file.display())),
        (Some(_), Some(Fault { span, problem })) => {
            let line = 1 + text[..span.start].matches('\n').count();
            Some(format!("{}:{line}: {problem}, so it is left out", file.display()))
        }
        (Some(_), None) => None,
    };
    let model = object.unwrap_or_else(|| Form::Union(Vec::new()).into());
    Ok(Loaded { model, files: vec![file.into()], warnings: warning.into_iter().collect() })
}
