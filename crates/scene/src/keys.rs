//! Asking a type for its keys.

use serde::de::{DeserializeOwned, Deserializer, Visitor};

use crate::Problem;

/// The keys of a struct, which its derived `Deserialize` announces.
pub(crate) fn keys_of<T: DeserializeOwned>() -> &'static [&'static str] {
    struct KeyRecorder<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for KeyRecorder<'_> {
        type Error = Problem;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Problem> {
            Err(Problem::new("only the keys are wanted"))
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _name: &'static str,
            keys: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Problem> {
            *self.0 = keys;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
            unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut keys: &[&str] = &[];
    drop(T::deserialize(KeyRecorder(&mut keys)));
    keys
}
