//! Rows of text.

use super::{Encoding, Label, Selection, Table, Values};
use crate::{
    error::{Fault, Result, quote},
    text::{Line, TextBlock, Words, field, is_number, join_fields, part_by_spaces},
};

impl Table {
    pub(super) fn text_values(&self, block: &TextBlock, selection: &Selection) -> Result<Values> {
        let mut values = Values::new(selection, block.rows);
        let reach = match self.encoding {
            Encoding::ExactText => self.columns.len(),
            _ => selection.reach(),
        };
        let mut spaced = Vec::new();
        for (number, mut line) in block.rows() {
            if let Encoding::DelimitedText(delimiter) = self.encoding {
                part_by_spaces(line, delimiter, &mut spaced);
                if spaced.is_empty() {
                    continue;
                }
                line = &spaced;
            } else if self.encoding == Encoding::FixedText {
                let fields = self.columns[..reach].iter().map(|it| field(line, it.place.clone()));
                join_fields(fields, &mut spaced);
                line = &spaced;
            }
            let mut words = Words::new(line);
            for (index, column) in self.columns[..reach].iter().enumerate() {
                self.text_value(index, &mut words, selection, &mut values).map_err(|message| {
                    Fault::on_line(number, format!("column {}: {message}", quote(&column.name)))
                })?;
            }
            if self.encoding == Encoding::ExactText && !words.is_empty() {
                let message = format!("more values than the {reach} columns");
                return Err(Fault::on_line(number, message));
            }
        }
        Ok(values)
    }

    #[inline]
    fn text_value(
        &self,
        column: usize,
        words: &mut Words<'_>,
        selection: &Selection,
        values: &mut Values,
    ) -> Result<(), String> {
        const MISSING: &str = "the line ends before it";
        if self.columns[column].length.is_some() {
            let length = words.number()?;
            if length != f64::from(length as u32) {
                return Err(format!("a list cannot have {length} items"));
            }
            let kept = values.items.len();
            for _ in 0..length as u32 {
                values.items.push(words.number()?);
            }
            match selection.list == Some(column) {
                true => values.list_ends.push(values.items.len()),
                false => values.items.truncate(kept),
            }
            return Ok(());
        }
        if selection.wants_labels(column) {
            values.labels[column].push(Label::parse(words.clone().next().ok_or(MISSING)?));
        }
        if selection.wants_numbers(column) {
            values.numbers[column].push(words.number()?);
        } else {
            words.next().ok_or(MISSING)?;
        }
        Ok(())
    }

    /// Whether a line looks like one of the rows.
    pub(super) fn could_hold(&self, line: &Line) -> bool {
        let numbers = line.words().filter(|word| is_number(word)).count();
        let has_lists = self.columns.iter().any(|column| column.length.is_some());
        numbers >= 3 && (has_lists || line.words().count() == self.columns.len())
    }
}
