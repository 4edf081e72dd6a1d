//! JSON text.

use std::{collections::BTreeMap, fmt, ops::Range, path::Path};

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, map::Entry, value::RawValue};

use super::slips;
use crate::{Problem, Step, problem::excerpt};

pub(super) fn parse(path: &Path, text: &str) -> Result<Value, crate::Error> {
    serde_json::from_str(text).map(|Unambiguous(value)| value).map_err(|error| {
        let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let end = earlier_lines.map(str::len).sum::<usize>() + error.column();
        let report = error.to_string();
        let problem = match report.rsplit_once(" at line ").map_or(&*report, |(start, _)| start) {
            "recursion limit exceeded" => Problem::too_deep_to_parse(),
            message => Problem::new(message),
        };
        let span = end.saturating_sub(1)..end;
        let (span, problem) = slips::on_line(text, span.start, false).unwrap_or((span, problem));
        crate::Error::at(path, text, span, &problem)
    })
}

pub(super) fn locate(text: &str, problem: &Problem) -> Option<Range<usize>> {
    let span_of = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let mut here = text.trim();
    for step in &problem.path {
        let next = match step {
            Step::Index(index) => serde_json::from_str::<Vec<&RawValue>>(here)
                .ok()
                .and_then(|items| items.get(*index).copied()),
            Step::Key(key) => serde_json::from_str::<BTreeMap<String, &RawValue>>(here)
                .ok()
                .and_then(|mut entries| entries.remove(key)),
        };
        let Some(value) = next else { return Some(span_of(here)) };
        here = value.get();
    }
    let span = span_of(here);
    if !problem.blames_key {
        return Some(span);
    }
    let closing_quote = text[..span.start].rfind('"')?;
    Some(text[..closing_quote].rfind('"')?..closing_quote + 1)
}

/// A value in which no table has a key twice. `Value` itself would drop the first silently.
struct Unambiguous(Value);

impl<'de> Deserialize<'de> for Unambiguous {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UnambiguousVisitor).map(Self)
    }
}

struct UnambiguousVisitor;

macro_rules! scalars {
    ($($method:ident $scalar:ty),*) => {$(
        fn $method<E>(self, value: $scalar) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for UnambiguousVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Unambiguous(item)) = items.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut table = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            match table.entry(key) {
                Entry::Vacant(entry) => entry.insert(entries.next_value::<Unambiguous>()?.0),
                Entry::Occupied(entry) => {
                    let key = excerpt(entry.key());
                    return Err(A::Error::custom(format_args!("duplicate key `{key}`")));
                }
            };
        }
        Ok(table.into())
    }
}
