//! The subcommands. Each has `Args` and `run`.

mod bench;
mod check;
mod compare;
mod completions;
mod example;
mod merge;
mod render;
mod view;

use crate::failure::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Render(render::Args),
    View(view::Args),
    Merge(merge::Args),
    Check(check::Args),
    Example(example::Args),
    Compare(compare::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Self::Render(args) => render::run(args),
            Self::View(args) => view::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Check(args) => check::run(args),
            Self::Example(args) => example::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Bench(args) => bench::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
