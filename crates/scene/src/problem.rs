//! A fault in a scene, and the keys that lead to it.

use std::fmt::{self, Display};

use serde::de::{Expected, Unexpected};

/// One step from a table or list to a value in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A key of a table.
    Key(String),
    /// A place in a list, from 0.
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// What is wrong with a scene, and under which key.
///
/// It knows no file, so it serves scenes built in code too.
/// [`Document::explain`](crate::Document::explain) finds its line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The way to the faulty value, outermost step first.
    pub path: Vec<Step>,
    /// Whether the last key is at fault, rather than its value.
    pub(crate) blames_key: bool,
}

impl Problem {
    /// A problem with the value at hand.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), help: None, path: Vec::new(), blames_key: false }
    }

    /// The same problem, seen from the table or list around it:
    /// `Problem::new("must be odd").within("spp").within("sampling")`.
    #[must_use]
    pub fn within(mut self, step: impl Into<Step>) -> Self {
        self.path.insert(0, step.into());
        self
    }

    /// Adds advice.
    #[must_use]
    pub fn with_help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// A `name` that is not one of the `known` ones of its `kind`, with the nearest suggested.
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const MOST_LISTED: usize = 24;
        let known: Vec<&str> = known.into_iter().collect();
        let problem = Self::new(format_args!("unknown {kind} `{}`", excerpt(name)));
        match nearest(name, known.iter().copied()) {
            Some(near) => problem.with_help(format_args!("did you mean `{near}`?")),
            None if known.is_empty() || known.len() > MOST_LISTED => problem,
            None => problem.with_help(format_args!("expected one of `{}`", known.join("`, `"))),
        }
    }

    pub(crate) fn unknown_key<'a>(key: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { blames_key: true, ..Self::unknown("key", key, known) }
    }

    pub(crate) fn too_deep_to_parse() -> Self {
        Self::new("nested too deeply to parse").with_help(
            "move inner parts into named shapes (`shapes.NAME`) and use them as `instance` objects",
        )
    }

    /// The path as text, such as `objects[2].radius`.
    pub fn key(&self) -> String {
        let steps = self.path.iter().enumerate().map(|(place, step)| match step {
            Step::Key(key) if place == 0 => excerpt(key),
            Step::Key(key) => format!(".{}", excerpt(key)),
            Step::Index(index) => format!("[{index}]"),
        });
        steps.collect()
    }

    /// The key and the message, without the help.
    pub(crate) fn headline(&self) -> String {
        match self.path.is_empty() {
            true => self.message.clone(),
            false => format!("`{}`: {}", self.key(), self.message),
        }
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.headline())?;
        self.help.iter().try_for_each(|help| write!(formatter, "; {help}"))
    }
}

impl serde::de::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "a table".into(),
            Unexpected::Unit => "null".into(),
            Unexpected::Str(text) => format!("the string {:?}", excerpt(text)),
            other => other.to_string(),
        };
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("name", name, known.iter().copied())
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::unknown_key(key, known.iter().copied())
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(format_args!("missing key `{key}`"))
    }
}

/// Places the problem of a result, as [`Problem::within`] does.
pub(crate) trait Within {
    fn within(self, step: impl Into<Step>) -> Self;
}

impl<T> Within for Result<T, Problem> {
    fn within(self, step: impl Into<Step>) -> Self {
        self.map_err(|problem| problem.within(step))
    }
}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = excerpt(name).to_lowercase();
    let likeness = |candidate: &str| {
        strsim::normalized_damerau_levenshtein(&name, &excerpt(candidate).to_lowercase())
    };
    known
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .reduce(|best, other| if other.0 > best.0 { other } else { best })
        .map(|(_, candidate)| candidate)
}
