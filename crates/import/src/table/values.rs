//! The values that are decoded from a block of rows.

/// The columns to decode.
#[derive(Default)]
pub(crate) struct Selection {
    /// For each column, whether its numbers are wanted.
    numbers: Vec<bool>,
    /// A column of lists.
    pub list: Option<usize>,
    /// A column of names or whole numbers.
    pub label: Option<usize>,
}

impl Selection {
    pub fn of_numbers(columns: impl IntoIterator<Item = usize>) -> Self {
        let mut numbers = Vec::new();
        for column in columns {
            numbers.resize(numbers.len().max(column + 1), false);
            numbers[column] = true;
        }
        Self { numbers, ..Self::default() }
    }

    pub fn wants_numbers(&self, column: usize) -> bool {
        self.numbers.get(column) == Some(&true)
    }

    /// How many columns it takes to reach every selected one.
    pub fn reach(&self) -> usize {
        self.numbers.len().max(self.list.max(self.label).map_or(0, |column| column + 1))
    }
}

/// The selected values of a block.
#[derive(Default)]
pub(crate) struct Values {
    /// The values of each column; empty unless it was selected.
    pub numbers: Vec<Vec<f64>>,
    /// The items of every list, and where each row's list ends.
    pub items: Vec<f64>,
    pub list_ends: Vec<usize>,
    pub labels: Vec<Label>,
}

impl Values {
    pub fn new(selection: &Selection, rows: u64) -> Self {
        let room = |&wanted| Vec::with_capacity(if wanted { rows as usize } else { 0 });
        Self { numbers: selection.numbers.iter().map(room).collect(), ..Self::default() }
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
