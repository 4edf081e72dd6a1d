//! Rows of binary records.
//!
//! Nearly every block's records share one layout, even where they hold lists, and then it is
//! decoded a column at a time, in a tight loop for the column's type.

use super::{ByteOrder, Label, Scalar, Selection, Table, Values};
use crate::{
    error::Result,
    source::{BLOCK, Source},
};

/// Evaluates `$body` with `$read` bound to a function from bytes to the value that starts them,
/// once for each type and byte order.
macro_rules! with_reader {
    ($scalar:expr, $order:expr, |$read:ident| $body:expr) => {
        with_reader!($scalar, $order, $read, $body,
            I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64)
    };
    ($scalar:expr, $order:expr, $read:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match ($scalar, $order) {$(
            (Scalar::$variant, ByteOrder::Little) => {
                let $read = |bytes: &[u8]| <$type>::from_le_bytes(bytes.as_chunks().0[0]) as f64;
                $body
            }
            (Scalar::$variant, ByteOrder::Big) => {
                let $read = |bytes: &[u8]| <$type>::from_be_bytes(bytes.as_chunks().0[0]) as f64;
                $body
            }
        )*}
    };
}

impl Scalar {
    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Appends the value that lies `offset` bytes into each record.
    fn gather(self, order: ByteOrder, run: Run<'_>, offset: usize, values: &mut Vec<f64>) {
        let records = run.bytes.chunks_exact(run.stride);
        with_reader!(self, order, |read| values
            .extend(records.map(|record| read(&record[offset..]))));
    }
}

/// Whole records of a table.
pub(crate) struct BinaryBlock {
    bytes: Vec<u8>,
    order: ByteOrder,
    /// Whether every record has the layout of the first.
    uniform: bool,
    pub(super) first_row: u64,
    pub(super) rows: u64,
}

/// Records of one layout.
#[derive(Clone, Copy)]
struct Run<'a> {
    bytes: &'a [u8],
    stride: usize,
}

/// Where a column's values start in a record, and how many there are.
#[derive(Clone, Copy)]
struct Span {
    offset: usize,
    count: usize,
}

impl Table {
    /// Finds the span of each column in the first record. Returns its size, unless it is cut short.
    fn measure(&self, bytes: &[u8], order: ByteOrder, spans: &mut Vec<Span>) -> Option<usize> {
        spans.clear();
        let mut offset = 0usize;
        for column in &self.columns {
            let mut count = 1;
            if let Some(length) = column.length {
                let field = bytes.get(offset..)?.get(..length.size())?;
                let value = with_reader!(length, order, |read| read(field));
                // Some writers call a length signed and fill it as if it were not.
                count = if value < 0.0 { value + 256f64.powi(field.len() as i32) } else { value }
                    as usize;
                offset += field.len();
            }
            spans.push(Span { offset, count });
            offset = offset.checked_add(count.checked_mul(column.scalar.size())?)?;
        }
        (offset <= bytes.len()).then_some(offset)
    }

    /// About a block of whole records, and at most `most_rows`. `None` if no whole one is left.
    pub(super) fn binary_block(
        &self,
        source: &mut Source,
        order: ByteOrder,
        first_row: u64,
        most_rows: u64,
    ) -> Result<Option<BinaryBlock>> {
        let mut spans = Vec::new();
        let stride = loop {
            match self.measure(source.head()?, order, &mut spans) {
                Some(stride) => break stride,
                None if source.widen()? => {}
                None => return Ok(None),
            }
        };
        let window = &source.window()[..source.window().len().min(stride.max(2 * BLOCK))];
        let mut rows = most_rows.min((window.len() / stride) as u64);
        let mut size = rows as usize * stride;
        let uniform = self.columns.iter().zip(&spans).all(|(column, span)| {
            let length_field = span.offset - column.length.map_or(0, Scalar::size)..span.offset;
            length_field.into_iter().all(|at| {
                window[..size].chunks_exact(stride).all(|record| record[at] == window[at])
            })
        });
        if !uniform {
            (rows, size) = (0, 0);
            while rows < most_rows
                && let Some(record) = self.measure(&window[size..], order, &mut spans)
            {
                (rows, size) = (rows + 1, size + record);
            }
        }
        Ok(Some(BinaryBlock { bytes: source.take(size).to_vec(), order, uniform, first_row, rows }))
    }

    pub(super) fn binary_values(&self, block: &BinaryBlock, selection: &Selection) -> Values {
        let mut values = Values::new(selection, block.rows);
        let (mut rest, mut spans, mut labels) = (&block.bytes[..], Vec::new(), Vec::new());
        while let Some(stride) = self.measure(rest, block.order, &mut spans) {
            let bytes;
            (bytes, rest) = rest.split_at(if block.uniform { rest.len() } else { stride });
            let run = Run { bytes, stride };
            for (index, (column, span)) in self.columns.iter().zip(&spans).enumerate() {
                if selection.wants_numbers(index) {
                    column.scalar.gather(block.order, run, span.offset, &mut values.numbers[index]);
                }
                if selection.wants_labels(index) {
                    column.scalar.gather(block.order, run, span.offset, &mut labels);
                    values.labels[index]
                        .extend(labels.drain(..).map(|it| Label::Number(it as i32)));
                }
                if selection.list == Some(index) {
                    let size = column.scalar.size();
                    for record in bytes.chunks_exact(stride) {
                        let bytes = &record[span.offset..][..span.count * size];
                        let items = Run { bytes, stride: size };
                        column.scalar.gather(block.order, items, 0, &mut values.items);
                        values.list_ends.push(values.items.len());
                    }
                }
            }
        }
        values
    }

    /// A column's lists, if each is three little-endian 32-bit integers, as in most large meshes.
    pub fn index_triples(&self, block: &BinaryBlock, column: usize) -> Option<Vec<[u32; 3]>> {
        let mut spans = Vec::new();
        let stride = self.measure(&block.bytes, block.order, &mut spans)?;
        let Span { offset, count } = spans[column];
        let fits = matches!(self.columns[column].scalar, Scalar::I32 | Scalar::U32);
        (fits && count == 3 && block.uniform && block.order == ByteOrder::Little).then(|| {
            let triple = |record: &[u8]| {
                let words = record[offset..offset + 12].as_chunks().0;
                [words[0], words[1], words[2]].map(u32::from_le_bytes)
            };
            block.bytes.chunks_exact(stride).map(triple).collect()
        })
    }
}
