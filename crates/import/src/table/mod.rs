//! Rows of named columns: an element of a PLY file, or a frame of an XYZ file or a dump.

mod binary;
mod label;
mod text;

pub(super) use binary::{BinaryBlock, ByteOrder, Scalar};
pub(super) use label::Label;

use crate::{
    Location, Progress,
    blocks::decode_in_order,
    error::{Fault, Result},
    source::Source,
    text::TextBlock,
};

/// The most columns of a table, and the most tables of a file.
pub(super) const MAX_COLUMNS: usize = 10_000;

/// What a header says of the rows that follow it.
#[derive(Clone, Debug)]
pub(super) struct Table {
    /// What a row is, such as `vertex`.
    pub name: String,
    /// How many there are; `None` if they run to the end of the file.
    pub rows: Option<u64>,
    pub columns: Vec<Column>,
    pub encoding: Encoding,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub name: String,
    pub scalar: Scalar,
    /// If the column holds lists, the type of the length that starts each.
    pub length: Option<Scalar>,
}

impl Column {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), scalar: Scalar::F64, length: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// A line for each row, and exactly one word for each column.
    ExactText,
    /// A line for each row. What follows the last wanted column is not looked at.
    LooseText,
    /// Loose text, with this byte between the columns.
    DelimitedText(u8),
    Binary(ByteOrder),
}

/// Some whole rows of a table.
pub(super) enum Block {
    Text(TextBlock),
    Binary(BinaryBlock),
}

/// The columns to decode.
#[derive(Default)]
pub(super) struct Selection {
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

    fn wants_numbers(&self, column: usize) -> bool {
        self.numbers.get(column) == Some(&true)
    }

    /// How many columns it takes to reach every selected one.
    fn reach(&self) -> usize {
        self.numbers.len().max(self.list.max(self.label).map_or(0, |column| column + 1))
    }
}

/// The selected values of a block.
#[derive(Default)]
pub(super) struct Cells {
    /// The values of each column; empty unless it was selected.
    pub numbers: Vec<Vec<f64>>,
    /// The items of every list, and where each row's list ends.
    pub items: Vec<f64>,
    pub list_ends: Vec<usize>,
    pub labels: Vec<Label>,
}

impl Cells {
    fn new(selection: &Selection, rows: u64) -> Self {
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
        self.find_color().is_some_and(|[red, ..]| self.columns[red].scalar.is_integer())
    }

    /// Decodes every row, a block at a time and in parallel, and joins the parts in order.
    pub fn read<Part: Send>(
        &self,
        source: &mut Source,
        progress: Progress<'_>,
        decode: impl Fn(&Block) -> Result<Part> + Sync,
        join: impl FnMut(Part) -> Result<()> + Send,
    ) -> Result<()> {
        let mut done = 0;
        let next = || self.next_block(source, &mut done, progress);
        decode_in_order(next, |block| decode(&block), join)
    }

    /// Moves past every row.
    pub fn skip(&self, source: &mut Source, progress: Progress<'_>) -> Result<()> {
        let mut done = 0;
        while self.next_block(source, &mut done, progress)?.is_some() {}
        Ok(())
    }

    fn next_block(
        &self,
        source: &mut Source,
        done: &mut u64,
        progress: Progress<'_>,
    ) -> Result<Option<Block>> {
        source.report(progress);
        let left = self.rows.unwrap_or(u64::MAX) - *done;
        if left == 0 || self.columns.is_empty() {
            return Ok(None);
        }
        let block = match self.encoding {
            Encoding::Binary(order) => {
                self.binary_block(source, order, *done, left)?.map(Block::Binary)
            }
            _ => source.text_block(left)?.map(Block::Text),
        };
        match (&block, self.rows) {
            (Some(Block::Text(block)), _) => *done += block.rows,
            (Some(Block::Binary(block)), _) => *done += block.rows,
            (None, None) => {}
            (None, Some(rows)) => {
                let name = &self.name;
                let message = format!("the file ends after {done} of its {rows} {name} records");
                return Err(Fault::at(self.location_of(source), message));
            }
        }
        Ok(block)
    }

    fn location_of(&self, source: &Source) -> Location {
        match self.encoding {
            Encoding::Binary(_) => source.byte_location(),
            _ => Location::Line(source.line_number()),
        }
    }

    pub fn cells(&self, block: &Block, selection: &Selection) -> Result<Cells> {
        match block {
            Block::Text(block) => self.text_cells(block, selection),
            Block::Binary(block) => Ok(self.binary_cells(block, selection)),
        }
    }

    /// A fault in a row of a block.
    pub fn fault(&self, block: &Block, row: usize, message: String) -> Fault {
        let location = match block {
            Block::Text(block) => {
                Location::Line(block.rows().nth(row).map_or(block.first_line, |(line, _)| line))
            }
            Block::Binary(block) => {
                Location::Record(self.name.clone(), block.first_row + row as u64 + 1)
            }
        };
        Fault::at(location, message)
    }

    /// Looks at what follows the file's last table. A further row is an error, since the count
    /// must be wrong; anything else gets a warning.
    pub fn check_end(&self, source: &mut Source) -> Result<Option<Fault>> {
        let Some(line) = source.peek_line()? else { return Ok(None) };
        if !matches!(self.encoding, Encoding::Binary(_)) && self.could_hold(&line) {
            let (rows, name) = (self.rows.unwrap_or_default(), &self.name);
            return Err(
                line.fault(format!("there are more {name} records than the {rows} declared"))
            );
        }
        Ok(Some(Fault::at(self.location_of(source), "the rest of the file is ignored")))
    }
}
