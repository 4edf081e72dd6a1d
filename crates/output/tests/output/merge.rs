//! Parts merge into the file that one render writes.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use raytile_output::{BitDepth, Output, Parts, Settings};
use raytile_scheduler::{Schedule, Shard};
use tempfile::tempdir;

use crate::{STREAMED, keyed, on_threads, write};

fn write_parts(folder: &Path, settings: &Settings, count: u32) -> Vec<PathBuf> {
    let write_part = |number| {
        let path = folder.join(format!("{}-{number}-of-{count}", settings.description));
        write(&path, &Settings { shard: Shard::new(number, count), ..settings.clone() });
        path
    };
    (1..=count).map(write_part).collect()
}

fn merge(parts: &[impl AsRef<Path>], path: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    let parts = Parts::open(parts)?;
    let output = Output::create(path, parts.settings())?;
    on_threads(2, || parts.copy_to(&output, &Schedule::default()))?;
    output.finish()?;
    Ok(fs::read(path)?)
}

#[test]
fn parts_in_any_order_merge_into_any_format() {
    let folder = tempdir().unwrap();
    let deep = Settings { depth: Some(BitDepth::Float), alpha: true, ..keyed("1") };
    for settings in [keyed("1"), deep] {
        let mut parts = write_parts(folder.path(), &settings, 7);
        parts.rotate_left(3);
        for name in STREAMED.into_iter().chain(["a.jpg"]) {
            let path = folder.path().join(name);
            assert!(merge(&parts, &path).unwrap() == write(&path, &settings), "{name}");
        }
    }
}

#[test]
fn there_may_be_more_parts_than_blocks_or_open_files() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.ppm");
    let parts = write_parts(folder.path(), &keyed("1"), 230);
    assert!(merge(&parts, &path).unwrap() == write(&path, &keyed("1")));
}

#[test]
fn a_missing_repeated_or_foreign_part_is_named() {
    let folder = tempdir().unwrap();
    let [a, b, c] = &write_parts(folder.path(), &keyed("1"), 3)[..] else { unreachable!() };
    let other_seed = &write_parts(folder.path(), &keyed("2"), 3)[0];
    let other_count = &write_parts(folder.path(), &keyed("1"), 2)[0];
    let image = &folder.path().join("a.png");
    write(image, &keyed("1"));
    for (parts, path, problem) in [
        (&[a, c][..], None, "part 2/3 is missing"),
        (&[b], None, "parts 1/3, 3/3 are missing"),
        (&[a, b, c, b], Some(b), "repeats part 2/3"),
        (&[other_seed, b, c], Some(other_seed), "the seed differs"),
        (&[other_count, b, c], Some(other_count), "the number of shards differs"),
        (&[a, b, c, image], Some(image), "is not a part"),
    ] {
        let message = merge(parts, image).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
        assert!(path.is_none_or(|path| message.starts_with(path.to_str().unwrap())), "{message}");
    }
}

#[test]
fn a_part_damaged_anywhere_is_named_and_the_old_image_kept() {
    let folder = tempdir().unwrap();
    let image = folder.path().join("a.ppm");
    fs::write(&image, "old").unwrap();
    let parts = write_parts(folder.path(), &keyed("1"), 3);
    let sound = fs::read(&parts[1]).unwrap();
    let end = sound.len();
    for at in (0..24).chain([100, end / 3, end / 2]).chain(end - 24..end) {
        let mut flipped = sound.clone();
        flipped[at] ^= 0x80;
        for damaged in [&flipped, &sound[..at]] {
            fs::write(&parts[1], damaged).unwrap();
            let message = merge(&parts, &image).unwrap_err().to_string();
            assert!(message.starts_with(parts[1].to_str().unwrap()), "{message}");
            assert!(message.contains("damaged"), "{message}");
        }
    }
    assert_eq!(fs::read(&image).unwrap(), b"old");
}
