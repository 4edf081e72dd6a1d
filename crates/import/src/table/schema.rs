//! What a header says of a table, and finding its columns by name.

use std::ops::Range;

/// The most columns of a table, and the most tables of a file.
pub(crate) const MAX_COLUMNS: usize = 10_000;

/// What a header says of the rows that follow it.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// What a row is, such as `vertex`.
    pub name: String,
    /// How many there are; `None` if they run to the end of the file.
    pub rows: Option<u64>,
    pub columns: Vec<Column>,
    pub encoding: Encoding,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    pub scalar: Scalar,
    /// If the column holds lists, the type of the length that starts each.
    pub length: Option<Scalar>,
    /// Where it is in a line of [`Encoding::FixedText`].
    pub place: Range<usize>,
}

impl Column {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), scalar: Scalar::F64, length: None, place: 0..0 }
    }

    /// The columns of a property that has `width` values.
    pub fn parts_of(name: &str, width: usize) -> Vec<Self> {
        match width {
            1 => vec![Self::named(name)],
            3 => ["x", "y", "z"].map(|axis| Self::named(format!("{name}.{axis}"))).into(),
            _ => (1..=width).map(|place| Self::named(format!("{name}[{place}]"))).collect(),
        }
    }

    pub fn at((name, place): (&str, Range<usize>)) -> Self {
        Self { place, ..Self::named(name) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// A line for each row, and exactly one word for each column.
    ExactText,
    /// A line for each row. What follows the last wanted column is not looked at.
    LooseText,
    /// Loose text, with this byte between the columns.
    DelimitedText(u8),
    /// A line for each row, with each column at its own place, and nothing to part them.
    FixedText,
    Binary(ByteOrder),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Table {
    /// The column of single values with this name; failing that, in any case.
    pub fn find(&self, name: &str) -> Option<usize> {
        let find = |same: fn(&str, &str) -> bool| {
            self.columns
                .iter()
                .position(|column| column.length.is_none() && same(&column.name, name))
        };
        find(|a, b| a == b).or_else(|| find(str::eq_ignore_ascii_case))
    }

    /// A column past the last, which stands for a component that the file leaves out.
    pub fn zero_column(&self) -> usize {
        self.columns.len()
    }

    /// The first of the `choices` whose columns are all there.
    pub fn find_triple(&self, choices: &[[&str; 3]]) -> Option<[usize; 3]> {
        choices.iter().find_map(|[x, y, z]| Some([self.find(x)?, self.find(y)?, self.find(z)?]))
    }

    /// The columns of a colour.
    pub fn find_color(&self) -> Option<[usize; 3]> {
        self.find_triple(&[
            ["red", "green", "blue"],
            ["r", "g", "b"],
            ["diffuse_red", "diffuse_green", "diffuse_blue"],
            ["color.x", "color.y", "color.z"],
            ["color.r", "color.g", "color.b"],
        ])
    }

    /// Whether the file declares the colour's columns as integers.
    pub fn has_integer_colors(&self) -> bool {
        self.find_color()
            .is_some_and(|[red, ..]| !matches!(self.columns[red].scalar, Scalar::F32 | Scalar::F64))
    }
}
