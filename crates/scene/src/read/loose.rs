//! Values that may be written in several ways, such as a colour.

use std::{fmt, marker::PhantomData, path::PathBuf};

use serde::{
    Deserialize, Deserializer,
    de::{
        Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

use crate::{Background, Color, Environment, Paint, Scale};

const COLOR: &str = "a colour: [r, g, b], one number, or \"#rrggbb\"";

/// A value of any kind; a table is read as `T`.
enum Loose<T = IgnoredAny> {
    Number(f64),
    Numbers(Vec<f64>),
    Text(String),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Loose<T> {
    /// Reads a value and has `convert` make sense of it.
    fn read<D: Deserializer<'de>, U>(
        deserializer: D,
        expected: &str,
        convert: impl FnOnce(Self) -> Option<U>,
    ) -> Result<U, D::Error> {
        let loose = deserializer.deserialize_any(LooseVisitor(expected, PhantomData))?;
        convert(loose).ok_or_else(|| D::Error::custom(format_args!("expected {expected}")))
    }

    fn color(self) -> Option<Color> {
        match self {
            Self::Number(grey) => Some(Color::Grey(grey)),
            Self::Numbers(channels) => channels.try_into().ok().map(Color::Linear),
            Self::Text(text) => {
                let digits = text.strip_prefix('#').filter(|digits| {
                    digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
                })?;
                let [_, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
                Some(Color::Srgb([r, g, b]))
            }
            Self::Table(_) => None,
        }
    }
}

struct LooseVisitor<'a, T>(&'a str, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for LooseVisitor<'_, T> {
    type Value = Loose<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Loose<T>, E> {
        Ok(Loose::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Loose<T>, E> {
        Ok(Loose::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Loose<T>, E> {
        Ok(Loose::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Loose<T>, E> {
        Ok(Loose::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Loose<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Loose::Numbers)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Loose<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(Loose::Table)
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <Loose>::read(deserializer, COLOR, Loose::color)
    }
}

impl<'de> Deserialize<'de> for Paint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            checker: Option<[Color; 2]>,
            size: Option<f64>,
            texture: Option<PathBuf>,
        }

        let expected = format!("{COLOR}; or {{ checker, size }} or {{ texture }}");
        Loose::read(deserializer, &expected, |loose| match loose {
            Loose::Table(Keys { checker, size, texture: None }) => {
                Some(Self::Checker { checker: checker?, size: size.unwrap_or(1.0) })
            }
            Loose::Table(Keys { checker: None, size: None, texture: Some(texture) }) => {
                Some(Self::Texture { texture })
            }
            other => other.color().map(Self::Plain),
        })
    }
}

impl<'de> Deserialize<'de> for Background {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Sky {
            horizon: Color,
            zenith: Color,
            ground: Option<Color>,
        }

        let expected = format!("\"transparent\", {{ horizon, zenith }}, or {COLOR}");
        Loose::read(deserializer, &expected, |loose| match loose {
            Loose::Table(Sky { horizon, zenith, ground }) => {
                Some(Self::Sky { horizon, zenith, ground })
            }
            Loose::Text(text) if text == "environment" => Some(Self::Environment),
            Loose::Text(text) if text == "transparent" => Some(Self::Transparent),
            other => other.color().map(Self::Color),
        })
    }
}

impl<'de> Deserialize<'de> for Environment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            horizon: Option<Color>,
            zenith: Option<Color>,
            ground: Option<Color>,
            file: Option<PathBuf>,
            rotate: Option<f64>,
            intensity: Option<f64>,
        }
        let expected =
            format!("{{ file, rotate, intensity }}, {{ horizon, zenith }}, \"studio\", or {COLOR}");
        let picture = |file, rotate: Option<f64>, intensity: Option<f64>| Self::Picture {
            file,
            rotate: rotate.unwrap_or(0.0),
            intensity: intensity.unwrap_or(1.0),
        };
        let is_picture =
            |name: &str| [".hdr", ".exr"].iter().any(|end| name.to_lowercase().ends_with(end));
        Loose::read(deserializer, &expected, |loose| match loose {
            Loose::Table(Keys {
                horizon: None,
                zenith: None,
                ground: None,
                file,
                rotate,
                intensity,
            }) => Some(picture(file, rotate, intensity)),
            Loose::Table(Keys {
                horizon,
                zenith,
                ground,
                file: None,
                rotate: None,
                intensity: None,
            }) => Some(Self::Sky { horizon: horizon?, zenith: zenith?, ground }),
            Loose::Text(text) if text == "studio" => Some(Self::Studio),
            Loose::Text(text) if is_picture(&text) => Some(picture(Some(text.into()), None, None)),
            other => other.color().map(Self::Color),
        })
    }
}

impl<'de> Deserialize<'de> for Scale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <Loose>::read(deserializer, "a number or [x, y, z]", |loose| match loose {
            Loose::Number(factor) => Some(Self::Uniform(factor)),
            Loose::Numbers(factors) => factors.try_into().ok().map(Self::Axes),
            _ => None,
        })
    }
}
