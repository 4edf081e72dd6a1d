//! The kind of a particle.

/// A type's number or an element's name, small enough to keep for each particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    Number(i32),
    /// Padded with zeros. The end of a longer name is hashed into the last byte.
    Name([u8; 7]),
}

impl Label {
    pub fn parse(word: &[u8]) -> Self {
        if let Some(b'0'..=b'9' | b'-') = word.first()
            && let Ok(number) = fast_float2::parse::<f64, _>(word)
        {
            return Self::Number(number as i32);
        }
        let mut name = [0u8; 7];
        for (place, &byte) in word.iter().filter(|&&byte| byte != b'"').enumerate() {
            let slot = &mut name[place.min(6)];
            *slot = slot.wrapping_mul(31).wrapping_add(byte);
        }
        Self::Name(name)
    }
}
