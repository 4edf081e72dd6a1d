//! The values that are decoded from a block of rows.

use std::fmt::{self, Display};

/// The columns to decode.
#[derive(Default)]
pub(crate) struct Selection {
    /// For each column, whether its numbers are wanted.
    numbers: Vec<bool>,
    /// A column of lists.
    pub list: Option<usize>,
    /// Likewise its names or whole numbers.
    labels: Vec<bool>,
}

impl Selection {
    pub fn of_numbers(columns: impl IntoIterator<Item = usize>) -> Self {
        Self { numbers: marked(columns), ..Self::default() }
    }

    pub fn with_labels(self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self { labels: marked(columns), ..self }
    }

    pub fn wants_labels(&self, column: usize) -> bool {
        self.labels.get(column) == Some(&true)
    }

    pub fn wants_numbers(&self, column: usize) -> bool {
        self.numbers.get(column) == Some(&true)
    }

    /// How many columns it takes to reach every selected one.
    pub fn reach(&self) -> usize {
        self.numbers.len().max(self.labels.len()).max(self.list.map_or(0, |column| column + 1))
    }
}

fn marked(columns: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut marks = Vec::new();
    for column in columns {
        marks.resize(marks.len().max(column + 1), false);
        marks[column] = true;
    }
    marks
}

/// The selected values of a block.
#[derive(Default)]
pub(crate) struct Values {
    /// The values of each column; empty unless it was selected.
    pub numbers: Vec<Vec<f64>>,
    /// The items of every list, and where each row's list ends.
    pub items: Vec<f64>,
    pub list_ends: Vec<usize>,
    /// As `numbers`.
    pub labels: Vec<Vec<Label>>,
}

impl Values {
    pub fn new(selection: &Selection, rows: u64) -> Self {
        let room = |&wanted| Vec::with_capacity(if wanted { rows as usize } else { 0 });
        let labels = vec![Vec::new(); selection.labels.len()];
        Self { numbers: selection.numbers.iter().map(room).collect(), labels, ..Self::default() }
    }

    /// Three columns, row by row.
    pub fn triples(&self, columns: [usize; 3]) -> impl Iterator<Item = [f64; 3]> + Clone {
        let [x, y, z] = columns.map(|column| self.numbers[column].iter());
        x.zip(y).zip(z).map(|((&x, &y), &z)| [x, y, z])
    }

    pub fn lists(&self) -> impl Iterator<Item = &[f64]> {
        let starts = [0].into_iter().chain(self.list_ends.iter().copied());
        starts.zip(&self.list_ends).map(|(start, &end)| &self.items[start..end])
    }
}

/// A type's number or an element's name, small enough to keep for each particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    Number(i32),
    /// Padded with zeros. The end of a longer name is hashed into the last byte.
    Name([u8; 7]),
}

impl Label {
    /// An empty field, or none.
    pub const BLANK: Self = Self::Name([0; 7]);

    /// A number that no other label has.
    pub fn code(self) -> i64 {
        match self {
            Self::Number(number) => number.into(),
            Self::Name(name) => name.iter().fold(1, |code, &byte| code << 8 | i64::from(byte)),
        }
    }

    pub fn parse(word: &[u8]) -> Self {
        if let Some(b'0'..=b'9' | b'-') = word.first()
            && let Ok(number) = fast_float2::parse::<f64, _>(word)
        {
            return Self::Number(number as i32);
        }
        let mut name = [0u8; 7];
        for (place, &byte) in word.iter().filter(|&&byte| byte != b'"').enumerate() {
            let slot = &mut name[place.min(6)];
            *slot = slot.wrapping_mul(31).wrapping_add(byte);
        }
        Self::Name(name)
    }
}

impl Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Name([start @ .., last]) => {
                let start = String::from_utf8_lossy(start).replace(char::is_control, "");
                write!(formatter, "{start}{}", if *last == 0 { "" } else { "…" })
            }
        }
    }
}
