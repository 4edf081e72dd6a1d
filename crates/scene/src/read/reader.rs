//! A serde deserialiser whose errors know their key and suggest the nearest name.

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess,
    Unexpected, Visitor, value::MapAccessDeserializer,
};
use serde_json::{Map, Value};

use crate::problem::{Problem, Within};

/// Hands a value to serde.
pub(crate) struct Reader(pub Value);

impl Reader {
    /// The problem that the value is not what was `expected`.
    pub fn mismatch(&self, expected: &str) -> Problem {
        let found = match &self.0 {
            Value::Null => Unexpected::Unit,
            Value::Bool(flag) => Unexpected::Bool(*flag),
            Value::Number(number) => {
                return Problem::new(format_args!("expected {expected}, found {number}"));
            }
            Value::String(text) => Unexpected::Str(text),
            Value::Array(_) => Unexpected::Seq,
            Value::Object(_) => Unexpected::Map,
        };
        Problem::invalid_type(found, &expected)
    }

    /// Many programs write every number with a point, so 16.0 counts as whole.
    fn whole<T: TryFrom<i128>>(&self) -> Option<T> {
        let number = self.0.as_number()?;
        let whole_float = || number.as_f64().filter(|value| value.fract() == 0.0);
        T::try_from(number.as_i128().or_else(|| Some(whole_float()? as i128))?).ok()
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $integer:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
            let (min, max) = (<$integer>::MIN, <$integer>::MAX);
            let mismatch = || self.mismatch(&format!("a whole number from {min} to {max}"));
            visitor.$visit(self.whole().ok_or_else(mismatch)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(flag),
            Value::Number(number) => number.deserialize_any(visitor).map_err(Problem::new),
            Value::String(text) => visitor.visit_string(text),
            Value::Array(items) => visitor.visit_seq(Items(items.into_iter().enumerate())),
            Value::Object(table) => visitor.visit_map(Entries::new(table)),
        }
    }

    whole_numbers!(
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64, deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64
    );

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_f64(self.0.as_f64().ok_or_else(|| self.mismatch("a number"))?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let narrow = f64::deserialize(self)? as f32;
        if narrow.is_finite() { visitor.visit_f32(narrow) } else { Err(Problem::new("too large")) }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        match self.0.as_array().map(Vec::len) {
            Some(found) if found == length => self.deserialize_any(visitor),
            Some(found) => Err(Problem::new(format!("expected {length} values, found {found}"))),
            None => Err(self.mismatch(&format!("a list of {length} values"))),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let table = self.0.as_object().ok_or_else(|| self.mismatch("a table"))?;
        match table.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => Err(Problem::unknown_key(key, keys.iter().copied()).within(&**key)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(name.into_deserializer()),
            Value::Object(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries::new(table)))
            }
            _ => Err(self.mismatch(&format!("one of \"{}\"", names.join("\", \"")))),
        }
    }

    serde::forward_to_deserialize_any! {
        bool char str string bytes byte_buf unit unit_struct seq tuple_struct map identifier
        ignored_any
    }
}

struct Items(std::iter::Enumerate<std::vec::IntoIter<Value>>);

impl<'de> SeqAccess<'de> for Items {
    type Error = Problem;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Problem> {
        self.0.next().map(|(index, item)| seed.deserialize(Reader(item)).within(index)).transpose()
    }
}

struct Entries {
    rest: serde_json::map::IntoIter,
    current: (String, Value),
}

impl Entries {
    fn new(table: Map<String, Value>) -> Self {
        Self { rest: table.into_iter(), current: Default::default() }
    }
}

impl<'de> MapAccess<'de> for Entries {
    type Error = Problem;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Problem> {
        let Some(entry) = self.rest.next() else { return Ok(None) };
        self.current = entry;
        let key = self.current.0.as_str();
        seed.deserialize(key.into_deserializer()).map(Some).within(key)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Problem> {
        seed.deserialize(Reader(self.current.1.take())).within(self.current.0.as_str())
    }
}
