//! TOML text.

use std::{ops::Range, path::Path};

use serde_json::{Number, Value};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::slips;
use crate::{Error, Problem, Step, problem::Within};

/// The parser limits brackets and dotted keys separately; this limits both together.
const MAX_NESTING: usize = 256;

pub(super) fn parse(path: &Path, text: &str) -> Result<Value, Error> {
    let root = DeTable::parse(text).map_err(|error| {
        if let Some((span, slip)) =
            error.span().and_then(|span| slips::on_line(text, span.start, true))
        {
            return Error::at(path, text, span, &slip);
        }
        let problem = match error.message() {
            message if message.contains("recurs") => Problem::too_deep_to_parse(),
            message if message.contains("escaped value") || message.contains("unicode value") => {
                Problem::new("a backslash starts an escape between double quotes")
                    .with_help("write a path with `/`, or between single quotes")
            }
            message if message.contains("mantissa") => Problem::new("not a number")
                .with_help("a decimal point needs a digit on each side, as in `0.5`"),
            message => Problem::new(message),
        };
        Error::located(path, text, error.span(), &problem)
    })?;
    plain(DeValue::Table(root.into_inner()), 0)
        .map_err(|problem| Error::located(path, text, locate(text, &problem), &problem))
}

/// One value, as it would stand after `=`.
pub(crate) fn toml_value(text: &str) -> Result<Value, Problem> {
    plain(DeValue::parse(text).map_err(|error| Problem::new(error.message()))?.into_inner(), 0)
}

fn plain(value: DeValue<'_>, depth: usize) -> Result<Value, Problem> {
    if depth > MAX_NESTING {
        return Err(Problem::too_deep_to_parse());
    }
    let inner = |value: Spanned<DeValue<'_>>| plain(value.into_inner(), depth + 1);
    let number = |number: Option<Number>| {
        number.map(Value::Number).ok_or_else(|| Problem::new("must be a finite number"))
    };
    let float = |digits: &str| digits.parse().ok().and_then(Number::from_f64);
    match value {
        DeValue::Boolean(flag) => Ok(flag.into()),
        DeValue::String(text) => Ok(text.into()),
        DeValue::Datetime(_) => {
            Err(Problem::new("no key of a scene takes a date or a time of day"))
        }
        DeValue::Float(digits) => number(float(digits.as_str())),
        DeValue::Integer(digits) => {
            let whole = i128::from_str_radix(digits.as_str(), digits.radix()).ok();
            let long = || float(digits.as_str()).filter(|_| digits.radix() == 10);
            number(whole.and_then(Number::from_i128).or_else(long))
        }
        DeValue::Array(items) => {
            items.into_iter().enumerate().map(|(index, item)| inner(item).within(index)).collect()
        }
        DeValue::Table(entries) => {
            let mut table = serde_json::Map::new();
            for (key, value) in entries {
                let key = key.into_inner();
                let value = inner(value).within(&*key)?;
                table.insert(key.into_owned(), value);
            }
            Ok(table.into())
        }
    }
}

pub(super) fn locate(text: &str, problem: &Problem) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut here, mut key_span, mut span) = (&root, None, None);
    for step in &problem.path {
        let next = match step {
            Step::Index(index) => here.get(*index).map(|item| (item.span(), item)),
            Step::Key(key) => here
                .as_table()
                .and_then(|table| table.get_key_value(key.as_str()))
                .map(|(key, value)| (key.span(), value)),
        };
        let Some((key, value)) = next else { return span };
        (here, key_span, span) = (value.get_ref(), Some(key), Some(value.span()));
    }
    if problem.blames_key { key_span } else { span }
}
