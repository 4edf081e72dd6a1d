//! Rows of named columns: an element of a PLY file, or a frame of an XYZ file or a dump.

mod binary;
mod schema;
mod text;
mod values;

use binary::BinaryBlock;
pub(crate) use schema::{ByteOrder, Column, Encoding, MAX_COLUMNS, Scalar, Table};
pub(crate) use values::{Label, Selection, Values};

use crate::{
    Location, Progress,
    blocks::decode_in_order,
    error::{Fault, Result},
    source::Source,
    text::TextBlock,
};

/// Some whole rows of a table.
pub(super) enum Block {
    Text(TextBlock),
    Binary(BinaryBlock),
}

impl Table {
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

    pub fn next_block(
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

    pub fn values(&self, block: &Block, selection: &Selection) -> Result<Values> {
        match block {
            Block::Text(block) => self.text_values(block, selection),
            Block::Binary(block) => Ok(self.binary_values(block, selection)),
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
            let message = format!("there are more {name} records than the {rows} declared");
            return Err(line.fault(message));
        }
        Ok(Some(Fault::at(self.location_of(source), "the rest of the file is ignored")))
    }
}
