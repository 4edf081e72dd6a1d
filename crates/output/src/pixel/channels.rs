//! A stored pixel with its passes: the colour's samples, and then those of each pass.

use raytile_math::Rgba;
use raytile_scheduler::PassPixel;
use raytile_settings::{Pass, Passes};

use super::{PixelFormat, float, half};
use crate::BitDepth;

/// The type of a channel beside which passes can lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sample {
    Integer,
    Half,
    Float,
}

impl Sample {
    pub fn bytes(self) -> usize {
        if self == Self::Half { 2 } else { 4 }
    }
}

/// All that a file stores of a pixel. Only floats come with passes.
#[derive(Clone, Copy)]
pub(crate) struct Channels {
    pub color: PixelFormat,
    pub passes: Passes,
}

impl Channels {
    /// The size of a pixel.
    pub fn bytes(self) -> usize {
        self.color.bytes() + self.of_passes().map(|(_, sample)| sample.bytes()).sum::<usize>()
    }

    /// The name and type of each channel of a float file, in the order of packing.
    pub fn list(self) -> impl Iterator<Item = (&'static str, Sample)> {
        let color = ["R", "G", "B", "A"].into_iter().take(self.color.channels());
        color.map(move |name| (name, self.color_sample())).chain(self.of_passes())
    }

    fn of_passes(self) -> impl Iterator<Item = (&'static str, Sample)> {
        self.passes.iter().flat_map(move |pass| {
            let sample = match pass {
                Pass::Depth => Sample::Float,
                Pass::Object => Sample::Integer,
                Pass::Normal | Pass::Albedo => self.color_sample(),
            };
            pass.channels().iter().map(move |&name| (name, sample))
        })
    }

    fn color_sample(self) -> Sample {
        if self.color.depth == BitDepth::Half { Sample::Half } else { Sample::Float }
    }

    /// The stored form of some pixels, each sample big-endian.
    pub fn pack(self, pixels: &[Rgba], passes: &[PassPixel]) -> Vec<u8> {
        let mut colors = vec![0; pixels.len() * self.color.bytes()];
        self.color.pack(pixels, &mut colors);
        if self.passes.is_empty() {
            return colors;
        }
        let (mut bytes, mut packed) = (vec![0; pixels.len() * self.bytes()], Vec::new());
        let (places, mut last) = (bytes.chunks_exact_mut(self.bytes()), None);
        for ((place, color), pixel) in
            places.zip(colors.chunks_exact(self.color.bytes())).zip(passes)
        {
            // The background comes in long runs.
            if last.replace(pixel) != Some(pixel) {
                packed.clear();
                self.pack_passes(pixel, &mut packed);
            }
            place[..color.len()].copy_from_slice(color);
            place[color.len()..].copy_from_slice(&packed);
        }
        bytes
    }

    fn pack_passes(self, pixel: &PassPixel, bytes: &mut Vec<u8>) {
        let push_like_color = |bytes: &mut Vec<u8>, values: [f32; 3]| match self.color_sample() {
            Sample::Half => bytes.extend(values.map(half).as_flattened()),
            _ => bytes.extend(values.map(float).as_flattened()),
        };
        for pass in self.passes.iter() {
            match pass {
                Pass::Depth => bytes.extend(float(pixel.depth)),
                Pass::Object => bytes.extend(pixel.object.to_be_bytes()),
                Pass::Normal => push_like_color(bytes, pixel.normal),
                Pass::Albedo => push_like_color(bytes, pixel.albedo),
            }
        }
    }

    /// The passes of a pixel, from the 32-bit samples that follow its colour.
    pub fn unpack_passes(self, mut samples: &[f32]) -> PassPixel {
        let mut pixel = PassPixel::BACKGROUND;
        for pass in self.passes.iter() {
            let values;
            (values, samples) = samples.split_at(pass.channels().len());
            match pass {
                Pass::Depth => pixel.depth = values[0],
                Pass::Object => pixel.object = values[0].to_bits(),
                Pass::Normal => pixel.normal.copy_from_slice(values),
                Pass::Albedo => pixel.albedo.copy_from_slice(values),
            }
        }
        pixel
    }
}
