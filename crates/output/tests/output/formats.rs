//! Every format holds the right samples.

use half::f16;
use std::fs::File;

use raytile_math::{Rect, srgb_encode};
use raytile_output::{
    BitDepth, BitDepth::*, Encoding, Error, Image, Output, Parts, Settings, is_finished,
};
use raytile_scheduler::Schedule;
use tempfile::tempdir;

use crate::{REGION, STREAMED, decode, keyed, names, pixel, render, write};

fn expected(settings: &Settings, depth: BitDepth) -> Vec<f64> {
    let Settings { region, encoding, alpha, .. } = *settings;
    let sample = |x, y, channel: usize| {
        let (value, coverage) = (pixel(x, y)[channel], pixel(x, y)[3]);
        let top = match depth {
            Eight => 255.0,
            Sixteen => 65535.0,
            Half => return f16::from_f32(value).into(),
            Float => return value.into(),
        };
        let is_color = channel < 3;
        let value = if alpha && is_color && coverage > 0.0 { value / coverage } else { value };
        let value = f64::from(value.min(1.0));
        let curved = is_color && encoding == Encoding::Srgb;
        (top * if curved { srgb_encode(value) } else { value }).round()
    };
    let mut samples = Vec::new();
    for y in region.y..region.bottom() {
        for x in region.x..region.right() {
            samples.extend((0..3 + usize::from(alpha)).map(|channel| sample(x, y, channel)));
        }
    }
    samples
}

#[test]
fn each_format_holds_each_of_its_depths() {
    let folder = tempdir().unwrap();
    let depths =
        [&[Eight, Sixteen][..], &[Eight, Sixteen, Half, Float], &[Half, Float], &[Eight, Sixteen]];
    for (name, depths) in STREAMED.into_iter().zip(depths) {
        for &depth in depths {
            for (region, encoding, alpha) in [
                (REGION, Encoding::Srgb, false),
                (Rect { height: 40, ..REGION }, Encoding::Srgb, name != "a.ppm"),
                (Rect { width: 1, height: 1, y: 1, ..REGION }, Encoding::Linear, false),
            ] {
                let settings =
                    Settings { depth: Some(depth), encoding, alpha, ..Settings::new(region) };
                let path = folder.path().join(name);
                write(&path, &settings);
                let wanted = ([region.width, region.height], expected(&settings, depth));
                assert!(decode::samples(&path) == wanted, "{name} {settings:?}");
            }
        }
    }
}

#[test]
fn a_row_of_a_million_pixels_is_written() {
    let folder = tempdir().unwrap();
    let settings = Settings::new(Rect { x: 0, y: 0, width: 1_000_000, height: 1 });
    let output = Output::create(&folder.path().join("a.png"), &settings).unwrap();
    Schedule::default().run(&output, || (), |(), _, _, _| Ok(())).unwrap();
    output.finish().unwrap();
    assert_eq!(decode::png_info(&folder.path().join("a.png")).size(), (1_000_000, 1));
}

#[test]
fn jpeg_is_close() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.JPEG");
    write(&path, &keyed("1"));
    let (wanted, (_, found)) = (expected(&keyed("1"), Eight), decode::samples(&path));
    assert_eq!(found.len(), wanted.len());
    let error: f64 = found.iter().zip(&wanted).map(|(a, b)| (a - b).abs()).sum();
    assert!(error / (wanted.len() as f64) < 4.0);
}

#[test]
fn a_jpeg_of_many_bands_decodes_like_one_that_was_encoded_whole() {
    let folder = tempdir().unwrap();
    let [banded, plain, whole] = ["a.jpg", "a.png", "b.jpg"].map(|name| folder.path().join(name));
    for (width, height) in [(3001, 203), (5, 20_001), (65_500, 17)] {
        let settings = Settings::new(Rect { x: 3, y: 21, width, height });
        write(&banded, &settings);
        write(&plain, &settings);
        let file = std::fs::File::create(&whole).unwrap();
        let encoder =
            image::codecs::jpeg::JpegEncoder::new_with_quality(std::io::BufWriter::new(file), 95);
        image::open(&plain).unwrap().write_with_encoder(encoder).unwrap();
        assert!(decode::samples(&banded).1 == decode::samples(&whole).1, "{width} by {height}");
    }
}

#[test]
fn an_image_in_memory_holds_the_same_pixels() {
    let image = Image::new(REGION);
    render(&image, &Schedule::default(), 3).unwrap();
    let bytes = image.to_rgba8(Encoding::Srgb).into_iter().map(f64::from);
    assert!(bytes.eq(expected(&Settings { alpha: true, ..Settings::new(REGION) }, Eight)));
    assert_eq!(image.into_pixels()[301], pixel(REGION.x + 1, REGION.y + 1));
}

#[test]
fn png_is_tagged_srgb_unless_linear_and_names_its_settings() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.png");
    for encoding in [Encoding::Srgb, Encoding::Linear] {
        write(&path, &Settings { encoding, ..keyed("42") });
        let info = decode::png_info(&path);
        assert_eq!(info.srgb.is_some(), encoding == Encoding::Srgb);
        let [software, comment] = &info.uncompressed_latin1_text[..] else { panic!("two texts") };
        assert_eq!(software.text, concat!("raytile ", env!("CARGO_PKG_VERSION")));
        assert!(comment.text.ends_with("; seed 42"));
    }
}

#[test]
fn a_finished_file_is_recognised_whatever_its_description() {
    let folder = tempdir().unwrap();
    let description = "line\nbreak \0 é ".repeat(9000);
    let shard = "1/2".parse().ok();
    for (name, shard) in
        STREAMED.map(|name| (name, None)).into_iter().chain([("a.jpg", None), ("a", shard)])
    {
        let path = folder.path().join(name);
        let region = Rect { width: 9, height: 9, ..REGION };
        let settings = Settings { region, shard, description: description.clone(), ..keyed("1") };
        assert!(!is_finished(&path, &settings));
        write(&path, &settings);
        assert!(shard.is_some() || decode::samples(&path).0 == [9, 9]);
        assert!(is_finished(&path, &settings), "{name}");
        assert!(!is_finished(&path, &Settings { key: keyed("2").key, ..settings.clone() }));
        assert!(!is_finished(&path, &Settings { depth: Some(Sixteen), ..settings }));
    }
}

#[test]
fn what_a_format_lacks_is_announced() {
    let folder = tempdir().unwrap();
    let settings = Settings { depth: Some(Float), alpha: true, ..Settings::new(REGION) };
    let notices =
        |name| Output::create(&folder.path().join(name), &settings).unwrap().notices().to_vec();
    assert_eq!(notices("a.png"), ["the format has no float samples; writing 16-bit ones"]);
    assert!(notices("a.jpg")[1].contains("no transparency"));
    assert!(notices("a.exr").is_empty());
}

#[test]
fn impossible_sizes_and_unknown_formats_are_refused_at_once() {
    let folder = tempdir().unwrap();
    let refusal = |name, width, height| {
        let settings = Settings::new(Rect { x: 0, y: 0, width, height });
        Output::create(&folder.path().join(name), &settings).err().unwrap()
    };
    for (name, width, height) in [("a.png", 0, 1), ("a.tif", 1, 1_000_001), ("a.jpg", 65_501, 1)] {
        assert!(matches!(refusal(name, width, height), Error::Size { .. }));
    }
    assert!(matches!(refusal("a.gif", 1, 1), Error::UnknownFormat { .. }));
    assert!(names(folder.path()).is_empty());
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_not_finished() {
    let folder = tempdir().unwrap();
    let images = STREAMED.into_iter().chain(["a.jpg"]).map(|name| (name, None));
    for (name, shard) in images.chain([("a.part", "2/3".parse().ok())]) {
        let (path, settings) = (folder.path().join(name), Settings { shard, ..keyed("1") });
        let length = write(&path, &settings).len() as u64;
        assert!(is_finished(&path, &settings), "{name}");
        let file = File::options().write(true).open(&path).unwrap();
        for kept in (0..length).rev().filter(|kept| length - kept < 300 || kept % 997 == 0) {
            file.set_len(kept).unwrap();
            assert!(!is_finished(&path, &settings), "{name} with {kept} of {length} bytes");
        }
    }
}

#[test]
fn tiff_has_the_resolution_that_baseline_readers_need() {
    use tiff::{
        decoder::{Decoder, ifd::Value},
        tags::Tag,
    };

    let folder = tempdir().unwrap();
    let bytes = write(&folder.path().join("a.tif"), &keyed("1"));
    let mut decoder = Decoder::new(std::io::Cursor::new(bytes)).unwrap();
    let found = [Tag::XResolution, Tag::YResolution, Tag::ResolutionUnit]
        .map(|tag| decoder.get_tag(tag).unwrap());
    assert_eq!(found, [Value::Rational(72, 1), Value::Rational(72, 1), Value::Short(2)]);
}

#[test]
fn openexr_places_a_crop_in_the_whole_picture_also_after_a_merge() {
    let folder = tempdir().unwrap();
    let [part, path] = ["a.part", "a.exr"].map(|name| folder.path().join(name));
    let settings =
        Settings { picture: Some(Rect { x: 0, y: 0, width: 400, height: 500 }), ..keyed("1") };
    write(&part, &Settings { shard: "1/1".parse().ok(), ..settings.clone() });
    assert_eq!(Parts::open(&[part]).unwrap().settings(), &settings);

    write(&path, &settings);
    let image = exr::prelude::read_first_flat_layer_from_file(&path).unwrap();
    let (display, data) = (image.attributes.display_window, image.layer_data.absolute_bounds());
    assert_eq!([display.position, data.position], [(0, 0).into(), (5, 21).into()]);
    assert_eq!([display.size, data.size], [(400, 500).into(), (300, 290).into()]);
    assert!(decode::samples(&path).1 == expected(&settings, Half));
}

#[test]
fn the_resolution_is_recorded_directly_and_through_a_part() {
    let folder = tempdir().unwrap();
    let (part, settings) =
        (folder.path().join("a.part"), Settings { dpi: 300.try_into().ok(), ..keyed("1") });
    write(&part, &Settings { shard: "1/1".parse().ok(), ..settings.clone() });
    assert_eq!(Parts::open(&[part]).unwrap().settings().dpi, settings.dpi);

    let [png, jpeg, tiff] = ["a.png", "a.jpg", "a.tif"].map(|name| folder.path().join(name));
    for path in [&png, &jpeg, &tiff] {
        write(path, &settings);
    }
    let density = decode::png_info(&png).pixel_dims.unwrap();
    assert_eq!((density.xppu, density.yppu, density.unit), (11_811, 11_811, png::Unit::Meter));
    // JFIF's unit, which is 1 for inches, and its two densities.
    assert_eq!(std::fs::read(jpeg).unwrap()[13..18], [1, 1, 44, 1, 44]);
    let mut decoder = tiff::decoder::Decoder::new(File::open(tiff).unwrap()).unwrap();
    for tag in [tiff::tags::Tag::XResolution, tiff::tags::Tag::YResolution] {
        assert_eq!(decoder.get_tag_u32_vec(tag).unwrap(), [300, 1]);
    }
}
