//! The options of `raytile render`, read by the command's own parser.

use std::{cmp::Reverse, collections::BTreeMap, ffi::OsString};

use clap::{CommandFactory, Parser};
use pyo3::prelude::*;
use raytile_cli::{options::RenderOptions, output_options::OutputOptions};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Options {
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub render: RenderOptions,
}

impl Options {
    /// The error is a message that names the command's options.
    pub fn read(words: &[OsString]) -> Result<Self, String> {
        Self::try_parse_from(words).map_err(|error| {
            let report = error.to_string();
            // Its first paragraph. The rest is advice for a command line.
            let said = report.lines().take_while(|line| !line.is_empty()).map(str::trim);
            Vec::from_iter(said).join(" ").trim_start_matches("error: ").into()
        })
    }
}

/// Each option as a keyword, and whether it takes a value.
#[pyfunction]
pub fn keywords() -> BTreeMap<String, bool> {
    let entry = |option: &clap::Arg| Some((keyword(option)?, option.get_action().takes_values()));
    Options::command().get_arguments().filter_map(entry).collect()
}

fn keyword(option: &clap::Arg) -> Option<String> {
    Some(option.get_long()?.replace('-', "_"))
}

/// A message of the command, with `color_by` in place of `--color-by <COLUMN>`.
pub fn in_keywords(message: &str) -> String {
    let mut command = Options::command();
    command.build();
    let mut spellings = Vec::new();
    for option in command.get_arguments() {
        let (Some(long), Some(keyword)) = (option.get_long(), keyword(option)) else { continue };
        let names = [format!("'{option}'"), option.to_string(), format!("--{long}")];
        spellings.extend(names.map(|name| (name, format!("`{keyword}`"))));
    }
    // So that `--frames` is not taken for `--frame`.
    spellings.sort_by_key(|(name, _)| Reverse(name.len()));
    spellings.iter().fold(message.into(), |message, (name, keyword)| message.replace(name, keyword))
}
