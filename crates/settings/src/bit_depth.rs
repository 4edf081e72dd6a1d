//! The type of the values in an image file.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// The type of a stored value: 8, 16, `"half"` or `"float"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitDepth {
    /// An 8-bit integer.
    Eight,
    /// A 16-bit integer.
    Sixteen,
    /// A 16-bit float: linear and unclamped.
    Half,
    /// A 32-bit float: linear and unclamped.
    Float,
}

impl BitDepth {
    /// Every value.
    pub const ALL: [Self; 4] = [Self::Eight, Self::Sixteen, Self::Half, Self::Float];
}

impl fmt::Display for BitDepth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Eight => "8-bit",
            Self::Sixteen => "16-bit",
            Self::Half => "half-float",
            Self::Float => "float",
        })
    }
}

impl Serialize for BitDepth {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Eight => serializer.serialize_u8(8),
            Self::Sixteen => serializer.serialize_u8(16),
            Self::Half => serializer.serialize_str("half"),
            Self::Float => serializer.serialize_str("float"),
        }
    }
}

impl<'de> Deserialize<'de> for BitDepth {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Bits(f64),
            Name(String),
        }

        match Written::deserialize(deserializer) {
            Ok(Written::Bits(8.0)) => Ok(Self::Eight),
            Ok(Written::Bits(16.0)) => Ok(Self::Sixteen),
            Ok(Written::Name(name)) if name == "half" => Ok(Self::Half),
            Ok(Written::Name(name)) if name == "float" => Ok(Self::Float),
            _ => Err(D::Error::custom("expected 8, 16, \"half\" or \"float\"")),
        }
    }
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for BitDepth {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "BitDepth".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "enum": Self::ALL })
    }
}
