//! An error for people, which shows the line at fault.

use std::{
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::{Problem, models::ReadError};

/// Why a scene could not be read. It prints as a message, the line at fault, and advice.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{report}")]
pub struct Error {
    report: String,
    place: Option<Place>,
    problem: Option<Box<Problem>>,
}

/// Where in a file an error lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
}

impl Error {
    /// Where the error lies, if it has a line.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// The keys that lead to the fault, if it lies in a scene that has no text.
    pub fn problem(&self) -> Option<&Problem> {
        self.problem.as_deref()
    }

    /// An error about a whole file.
    pub(crate) fn of_file(file: &Path, message: impl Display) -> Self {
        Self { report: format!("{}: {message}", file.display()), place: None, problem: None }
    }

    /// As [`Self::at`], or without a span as [`Self::of_file`].
    pub(crate) fn located(
        file: &Path,
        text: &str,
        span: Option<Range<usize>>,
        problem: &Problem,
    ) -> Self {
        span.map_or_else(
            || Self::of_file(file, problem),
            |span| Self::at(file, text, span, problem),
        )
    }

    /// A problem with a span of a file's text. Only the span's first line is shown.
    pub(crate) fn at(file: &Path, text: &str, span: Range<usize>, problem: &Problem) -> Self {
        /// Generated files may be one enormous line; this many bytes of it show to each side.
        const REACH: usize = 1000;

        let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |end| start + end);
        let place = Place {
            file: file.into(),
            line: 1 + text[..line_start].matches('\n').count(),
            column: 1 + text[line_start..start].chars().count(),
        };

        let from = text.floor_char_boundary(line_start.max(start.saturating_sub(REACH)));
        let to = text.floor_char_boundary(line_end.min(start + REACH));
        let end = text.floor_char_boundary(span.end.clamp(start, to));
        // A snippet counts columns from its own start, so a clipped one needs its place apart.
        let (name, is_clipped) = (file.to_string_lossy(), from > line_start);
        let origin = Origin::path(&*name).line(place.line).char_column(place.column);
        let snippet = Snippet::source(&text[from..to])
            .path((!is_clipped).then_some(&*name))
            .line_start(place.line)
            .annotation(AnnotationKind::Primary.span(start - from..end - from));
        let group = Level::ERROR
            .no_name()
            .primary_title(problem.headline())
            .elements(is_clipped.then_some(origin))
            .element(snippet)
            .elements(problem.help.iter().map(|help| Level::HELP.message(help)));
        Self { report: Renderer::plain().render(&[group]), place: Some(place), problem: None }
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self { report: error.to_string(), place: None, problem: None }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { report: problem.to_string(), place: None, problem: Some(problem.into()) }
    }
}
