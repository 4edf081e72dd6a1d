//! The statements of a material that name an image, such as `map_Kd -s 2 2 1 oak floor.png`.

use std::{path::PathBuf, sync::Arc};

use raytile_model::{MipMap, Texture, Wrap};

use crate::text::Words;

/// An image, and the options that come before its name.
#[derive(Clone)]
pub(super) struct Map {
    pub file: PathBuf,
    scale: [f32; 2],
    offset: [f32; 2],
    is_clamped: bool,
    /// How strong a bump is.
    pub strength: f32,
    /// The channel that holds a single number, if one is named.
    pub channel: Option<usize>,
}

impl Map {
    /// Reads what follows the keyword. `locate` is given the rest after the options.
    pub fn parse(
        mut words: Words<'_>,
        locate: impl FnOnce(&[u8]) -> Option<PathBuf>,
    ) -> Option<Self> {
        let (file, scale, offset) = (PathBuf::new(), [1.0; 2], [0.0; 2]);
        let mut map = Self { file, scale, offset, is_clamped: false, strength: 1.0, channel: None };
        // The last word is of the name, even if it looks like an option or a number.
        while words.rest().starts_with(b"-") && words.clone().nth(2).is_some() {
            let option = words.next()?.to_ascii_lowercase();
            let first = words.next()?.to_ascii_lowercase();
            let mut numbers = Vec::from_iter(Words::new(&first).number());
            while let (1 | 2, Ok(number), Some(_)) =
                (numbers.len(), words.clone().number(), words.clone().nth(1))
                && matches!(&option[..], b"-s" | b"-o" | b"-t" | b"-mm")
            {
                numbers.push(number);
                words.next();
            }
            let set = |values: &mut [f32]| {
                let given = values.iter_mut().zip(&numbers).filter(|(_, it)| it.abs() < 1e30);
                given.for_each(|(value, &number)| *value = number as f32);
            };
            match &option[..] {
                b"-s" => set(&mut map.scale),
                b"-o" => set(&mut map.offset),
                b"-bm" => set(std::slice::from_mut(&mut map.strength)),
                b"-clamp" => map.is_clamped = first == b"on",
                b"-imfchan" => map.channel = b"rgbm".iter().position(|&it| first == [it]),
                _ => {}
            }
        }
        Some(Self { file: locate(words.rest())?, ..map })
    }

    /// The options count v upward, and textures downward.
    pub fn texture(&self, image: Arc<MipMap>) -> Texture {
        let ([wide, tall], [right, up]) = (self.scale, self.offset);
        Texture {
            transform: [[wide, 0.0, right], [0.0, tall, 1.0 - tall - up]],
            wrap: [if self.is_clamped { Wrap::Clamp } else { Wrap::Repeat }; 2],
            ..image.into()
        }
    }
}
