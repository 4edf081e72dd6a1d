//! OpenSCAD's exported `.csg` files, as trees of solids.
//!
//! Booleans in space stay booleans, for the tracer to evaluate exactly. Everything with facets
//! becomes a closed mesh with its corners where OpenSCAD puts them. Matrices and colours are
//! carried down to the leaves, so the tree is no deeper than its booleans.
//!
//! A node that cannot be evaluated here, such as `text`, becomes a question for the user's
//! `openscad`. The tree is walked to gather them, they are answered in parallel, and it is walked again.

mod answer;
mod arguments;
mod ask;
mod cache;
mod cap;
mod crossings;
mod error;
mod extrude;
mod facets;
mod flat;
mod fonts;
mod hull;
mod minkowski;
mod offset;
mod parse;
mod piece;
mod placement;
mod program;
mod region;
mod resize;
mod script;
mod solid;
mod surface;
#[cfg(test)]
mod tests;
mod walk;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use raytile_model::Object;
use twox_hash::XxHash3_128;

use self::{
    answer::{Answer, Answers, Question},
    parse::Tree,
    script::Script,
    walk::{Builder, Context},
};
pub use self::{
    error::Fault,
    program::{Exported, OpenScad},
};

/// Where a tree comes from, and who helps with it.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// The folder that its paths start from.
    pub folder: &'a Path,
    /// The program, or advice on getting it.
    pub openscad: Result<&'a OpenScad, &'a str>,
    /// If that program has just exported the tree, the files that it read.
    pub sources: Option<&'a [PathBuf]>,
}

/// What a file evaluates to.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The solid, unless it is plainly empty.
    pub solid: Option<Object>,
    /// What was left out, and what OpenSCAD warned of.
    pub warnings: Vec<Fault>,
    /// The files that its nodes read.
    pub files: BTreeSet<PathBuf>,
    /// A digest of the text and of OpenSCAD's answers, which together decide the solid.
    pub digest: u128,
}

/// Builds the model that a file's text describes. If `smooth`, fine facets become true curves.
pub fn evaluate(text: &str, smooth: bool, origin: Origin<'_>) -> Result<Model, Fault> {
    let has_raw_text = origin.sources.is_some()
        && text.contains("text(")
        && origin.openscad.is_ok_and(OpenScad::prints_raw_text);
    let tree = parse::parse(text, has_raw_text)?;
    let roots = || tree.roots.iter().map(|root| &tree.nodes[*root]);
    let is_flat = roots().any(|root| root.has_flat) && !roots().any(|root| root.has_solid);
    let mut model = Model { digest: XxHash3_128::oneshot(text.as_bytes()), ..Model::default() };
    let mut answers = Answers::new();
    loop {
        let mut builder = Builder::new(&tree.nodes, smooth, &answers);
        model.solid = match is_flat {
            true => builder.plate(&tree.roots)?,
            false => builder.solid(&tree.roots, &Context::root())?,
        };
        let Builder { questions, mut left_out, .. } = builder;
        if !questions.is_empty() {
            let new = answer(&questions, text, &tree, origin, &mut model)?;
            answers.extend(new);
            continue;
        }
        if model.solid.is_none() && !left_out.is_empty() {
            return Err(left_out.remove(0));
        }
        left_out.iter_mut().for_each(|fault| fault.message += ", so it is left out");
        model.warnings.extend(left_out);
        return Ok(model);
    }
}

/// Puts each different question to OpenSCAD, and notes in `model` what that took.
fn answer(
    questions: &[Question<'_>],
    text: &str,
    tree: &Tree<'_>,
    origin: Origin<'_>,
    model: &mut Model,
) -> Result<Answers, Fault> {
    let openscad =
        origin.openscad.map_err(|advice| unanswered(questions, text).with_help(advice))?;
    let is_font = |file: &&PathBuf| {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        extension == "ttf" || extension == "otf"
    };
    let fonts = Vec::from_iter(origin.sources.into_iter().flatten().filter(is_font).cloned());
    let ask = |Question { node, is_flat }: Question<'_>| {
        let fault = |message: &str| node.fault(format!("`{}`: {message}", node.name));
        let script = Script::of(node, &tree.nodes, origin.folder, &fonts)?;
        let made = openscad.render(script, is_flat).map_err(|error| fault(&error.to_string()))?;
        let answer = Answer::read(&made.text, is_flat);
        let warnings = Vec::from_iter(made.warnings.iter().map(|line| fault(line)));
        Ok((answer.ok_or_else(|| fault("OpenSCAD's result cannot be read"))?, made, warnings))
    };
    let different = BTreeMap::from_iter(questions.iter().rev().map(|it| (it.key(), *it)));
    let different = Vec::from_iter(different).into_par_iter().with_max_len(1);
    let results: Result<Vec<_>, Fault> = different.map(|(key, it)| Ok((key, ask(it)?))).collect();
    openscad.tidy();

    let mut answers = Answers::new();
    for (key, (answer, made, warnings)) in results? {
        model.digest =
            XxHash3_128::oneshot(&[&model.digest.to_be_bytes(), made.text.as_bytes()].concat());
        model.files.extend(made.files);
        model.warnings.extend(warnings);
        answers.insert(key, answer);
    }
    Ok(answers)
}

/// One error that lists the lines of all the nodes in question.
fn unanswered(questions: &[Question<'_>], text: &str) -> Fault {
    let line_ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    let mut lines = BTreeMap::<_, BTreeSet<_>>::new();
    for Question { node, .. } in questions {
        let line = 1 + line_ends.partition_point(|end| *end < node.span.start);
        lines.entry(node.name).or_default().insert(line);
    }
    let kinds = Vec::from_iter(lines.iter().map(|(name, lines)| {
        let numbers = Vec::from_iter(lines.iter().map(usize::to_string)).join(", ");
        format!("`{name}` (line{} {numbers})", if lines.len() > 1 { "s" } else { "" })
    }));
    questions[0].node.fault(format!("OpenSCAD is needed for {}", kinds.join(", ")))
}
