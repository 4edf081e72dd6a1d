//! `raytile example`: the scenes of `scenes/`, embedded.

use clap::builder::PossibleValuesParser;

use crate::{failure::Result, terminal};

include!(concat!(env!("OUT_DIR"), "/scenes.rs"));

const EXAMPLES: &str = "\
Examples:
  raytile example                            List the scenes
  raytile example still-life > scene.toml    Save one, to render or to edit";

/// List the built-in scenes, or print one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The scene to print
    #[arg(value_parser = PossibleValuesParser::new(SCENES.iter().map(|(name, _)| name)))]
    name: Option<String>,
}

pub fn run(args: Args) -> Result {
    match args.name.as_deref().and_then(text) {
        Some(scene) => terminal::print(scene),
        None => terminal::print(list()),
    }
}

/// The TOML of a built-in scene.
pub fn text(name: &str) -> Option<&'static str> {
    SCENES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// Each scene's name, with the comment on its first line.
fn list() -> String {
    let width = SCENES.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let line = |(name, text): &(&str, &str)| {
        let comment = text.lines().next().and_then(|first| first.strip_prefix("# "));
        format!("{name:width$}  {}\n", comment.unwrap_or_default())
    };
    SCENES.iter().map(line).collect()
}
