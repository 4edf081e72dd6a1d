//! Lines, words and numbers. Text stays bytes, so a comment may be in any encoding.

use std::{fmt::Display, iter, ops::Range};

use crate::error::{Fault, quote};

/// The length of the first line, without and with its ending: `\n`, `\r\n` or `\r`.
#[inline]
pub(crate) fn measure_line(bytes: &[u8]) -> (usize, usize) {
    match memchr::memchr2(b'\n', b'\r', bytes) {
        Some(length) if bytes[length..].starts_with(b"\r\n") => (length, length + 2),
        Some(length) => (length, length + 1),
        None => (bytes.len(), bytes.len()),
    }
}

/// Whether a line is empty or a comment.
#[inline]
pub(crate) fn is_blank(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [] | [b'#', ..])
}

/// A line less its final backslash, if it has one and so goes on in the next line.
#[inline]
pub(crate) fn continuation(line: &[u8]) -> Option<&[u8]> {
    line.trim_ascii_end().strip_suffix(b"\\").filter(|rest| !rest.contains(&b'#'))
}

/// A line of a header.
pub(crate) struct Line {
    pub number: u64,
    pub text: String,
}

impl Line {
    pub fn new(number: u64, bytes: &[u8]) -> Self {
        Self { number, text: String::from_utf8_lossy(bytes).trim().into() }
    }

    pub fn words(&self) -> Words<'_> {
        Words::new(self.text.as_bytes())
    }

    pub fn fault(&self, message: impl Display) -> Fault {
        Fault::on_line(self.number, message)
    }

    /// The fault that this line is not what was `expected`.
    pub fn instead_of(&self, expected: &str) -> Fault {
        self.fault(format_args!("expected {expected}, found {}", quote(&self.text)))
    }
}

/// Whole lines of a file.
pub(crate) struct TextBlock {
    pub bytes: Vec<u8>,
    pub first_line: u64,
    /// How many lines are not blank.
    pub rows: u64,
}

impl TextBlock {
    /// Every line, with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let mut rest = &self.bytes[..];
        (self.first_line..).zip(iter::from_fn(move || {
            let (length, whole) = measure_line(rest);
            let line = &rest[..length];
            rest = &rest[whole..];
            (whole > 0).then_some(line)
        }))
    }

    /// The lines that are not blank, with their numbers.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.lines().filter(|(_, line)| !is_blank(line))
    }
}

/// The words of a line, up to one that starts a comment.
#[derive(Clone)]
pub(crate) struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self(line)
    }

    /// What has not been read, comment and all.
    pub fn rest(&self) -> &'a [u8] {
        self.0.trim_ascii()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        is_blank(self.0)
    }

    #[inline]
    pub fn number(&mut self) -> Result<f64, String> {
        let text = self.0.trim_ascii_start();
        match fast_float2::parse_partial(text) {
            Ok((value, length)) if text.get(length).is_none_or(u8::is_ascii_whitespace) => {
                self.0 = &text[length..];
                Ok(value)
            }
            _ => self.unusual_number(),
        }
    }

    pub fn triple(&mut self) -> Result<[f64; 3], String> {
        Ok([self.number()?, self.number()?, self.number()?])
    }

    /// A number with a comment hard against it, or an exponent as Fortran or Mathematica write it.
    #[cold]
    fn unusual_number(&mut self) -> Result<f64, String> {
        let word = self.next().ok_or("the line ends where a number is expected")?;
        let digits = word.split(|&byte| byte == b'#').next().unwrap_or_default();
        let digits = String::from_utf8_lossy(digits).replace(['D', 'd'], "e").replace("*^", "e");
        let value = digits.parse().map_err(|_| {
            let hint = "; write `.` for the decimal point, and spaces between numbers";
            let hint = if word.contains(&b',') { hint } else { "" };
            format!("expected a number, found {}{hint}", quote(word))
        })?;
        if word.contains(&b'#') {
            self.0 = &[];
        }
        Ok(value)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start();
        if is_blank(text) {
            return None;
        }
        let length = text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len());
        self.0 = &text[length..];
        Some(&text[..length])
    }
}

pub(crate) fn is_number(word: &[u8]) -> bool {
    Words::new(word).number().is_ok()
}

/// What a line has of a field at a fixed place, without the spaces around it.
#[inline]
pub(crate) fn field(line: &[u8], place: Range<usize>) -> &[u8] {
    line[place.start.min(line.len())..place.end.min(line.len())].trim_ascii()
}

/// Rewrites fields as one word each. An empty one becomes `""`.
pub(crate) fn join_fields<'a>(fields: impl Iterator<Item = &'a [u8]>, words: &mut Vec<u8>) {
    words.clear();
    for field in fields {
        let joined =
            |&byte: &u8| if byte.is_ascii_whitespace() || byte == b'#' { b'_' } else { byte };
        words.extend(if field.is_empty() { b"\"\"" } else { field }.iter().map(joined));
        words.push(b' ');
    }
}

/// Rewrites a spreadsheet's row as words without quotes. An empty cell becomes `""`, so that it
/// shifts no column, unless only empty ones follow it.
pub(crate) fn part_by_spaces(row: &[u8], delimiter: u8, words: &mut Vec<u8>) {
    words.clear();
    let mut used = 0;
    for cell in row.split(|&byte| byte == delimiter) {
        let start = words.len();
        words.extend(cell.iter().filter(|&&byte| byte != b'"'));
        if !words[start..].trim_ascii().is_empty() {
            used = words.len();
        } else if delimiter != b' ' {
            words.extend(b"\"\"");
        }
        words.push(b' ');
    }
    words.truncate(used);
}
