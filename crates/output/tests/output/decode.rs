//! Other people's readers.

use std::{fs::File, io::BufReader, path::Path};

use exr::prelude::read_first_flat_layer_from_file;
use tiff::decoder::{Decoder, DecodingResult};

/// The size and the stored samples, interleaved.
pub fn samples(path: &Path) -> ([u32; 2], Vec<f64>) {
    match path.extension().unwrap().to_str().unwrap() {
        "tif" => {
            let mut decoder = Decoder::new(BufReader::new(File::open(path).unwrap())).unwrap();
            let samples = match decoder.read_image().unwrap() {
                DecodingResult::U8(samples) => widen(samples),
                DecodingResult::U16(samples) => widen(samples),
                DecodingResult::F16(samples) => widen(samples),
                DecodingResult::F32(samples) => widen(samples),
                _ => panic!("an unexpected type of sample"),
            };
            (decoder.dimensions().unwrap().into(), samples)
        }
        "exr" => {
            let layer = read_first_flat_layer_from_file(path).unwrap().layer_data;
            let named = |name| layer.channel_data.list.iter().find(|channel| channel.name.eq(name));
            let channels: Vec<_> = ["R", "G", "B", "A"].into_iter().filter_map(named).collect();
            let samples = (0..layer.size.area()).flat_map(|i| {
                channels
                    .iter()
                    .map(move |channel| channel.sample_data.value_by_flat_index(i).to_f32())
            });
            ([layer.size.0 as u32, layer.size.1 as u32], widen(samples))
        }
        _ => {
            let image = image::open(path).unwrap();
            let samples = match image.as_flat_samples_u16() {
                Some(words) => widen(words.samples.iter().copied()),
                None => widen(image.as_bytes().iter().copied()),
            };
            ([image.width(), image.height()], samples)
        }
    }
}

fn widen(samples: impl IntoIterator<Item = impl Into<f64>>) -> Vec<f64> {
    samples.into_iter().map(Into::into).collect()
}

/// The header of a PNG file, after checking every checksum in the file.
pub fn png_info(path: &Path) -> png::Info<'static> {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_checksums(false);
    let file = BufReader::new(File::open(path).unwrap());
    let mut reader = png::Decoder::new_with_options(file, options).read_info().unwrap();
    reader.next_frame(&mut vec![0; reader.output_buffer_size().unwrap()]).unwrap();
    reader.finish().unwrap();
    reader.info().clone()
}
