//! Whatever becomes of the saved state, the finished file is that of an unbroken render.

use std::{fs, path::Path, time::Duration};

use raytile_math::Rect;
use raytile_output::{Error, Key, Output, Settings};
use raytile_scheduler::{CancelToken, Progress, Schedule, Tile};
use tempfile::tempdir;

use crate::{REGION, STREAMED, complete, keyed, names, render, write};

/// Saves after every tile.
fn eager(seed: &str) -> Settings {
    Settings { save_interval: Duration::ZERO, ..keyed(seed) }
}

/// Renders on one thread until `percent` is done. Returns the output and the pixels done.
fn render_until(path: &Path, settings: &Settings, percent: u64) -> (Output, u64) {
    let (cancel, done) = (CancelToken::default(), std::sync::OnceLock::new());
    let observer = |_: Tile<'_>, progress: Progress| {
        if progress.done * 100 >= progress.total * percent {
            done.get_or_init(|| progress.done);
            cancel.cancel();
        }
    };
    let output = Output::create(path, settings).unwrap();
    let schedule = Schedule { cancel: cancel.clone(), observer: Some(&observer), ..<_>::default() };
    render(&output, &schedule, 1).unwrap_err();
    (output, done.into_inner().unwrap())
}

#[test]
fn every_format_resumes_with_every_finished_tile() {
    let images = STREAMED.into_iter().chain(["a.jpg"]).map(|name| (name, None));
    for (name, shard) in images.chain([("a.part", "2/3".parse().ok())]) {
        let folder = tempdir().unwrap();
        let (path, settings) = (folder.path().join(name), Settings { shard, ..eager("1") });
        let unbroken = write(&path, &settings);
        for percent in [3, 40, 90] {
            let (output, done) = render_until(&path, &settings, percent);
            drop(output);
            assert_eq!(Output::create(&path, &settings).unwrap().resumed_pixels(), done, "{name}");
        }
        assert!(complete(Output::create(&path, &settings).unwrap(), &path) == unbroken, "{name}");
        assert_eq!(names(folder.path()), [name]);
    }
}

#[test]
fn suspending_saves_everything_but_a_short_render_leaves_nothing() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.png");
    let lazy = Settings { save_interval: Duration::from_secs(3600), ..keyed("1") };
    assert!(!render_until(&path, &lazy, 30).0.suspend());
    assert!(names(folder.path()).is_empty());

    render_until(&path, &eager("1"), 10);
    let (output, done) = render_until(&path, &lazy, 70);
    assert!(output.suspend());
    assert_eq!(Output::create(&path, &lazy).unwrap().resumed_pixels(), done);
}

#[test]
fn damage_anywhere_never_reaches_the_picture() {
    let damages: [fn(&mut Vec<u8>, usize); 4] = [
        |bytes, at| bytes.truncate(at),
        |bytes, at| bytes[at] ^= 0x10,
        |bytes, at| bytes[at..].fill(0),
        |bytes, at| bytes.extend_from_within(at..),
    ];
    for name in ["a.png", "a.tif"] {
        let folder = tempdir().unwrap();
        let path = folder.path().join(name);
        let unbroken = write(&path, &keyed("1"));
        render_until(&path, &eager("1"), 90);
        let files =
            ["draft", "resume"].map(|kind| folder.path().join(format!("{name}.raytile-{kind}")));
        let sound = files.each_ref().map(|file| fs::read(file).unwrap());
        for victim in 0..2 {
            let length = sound[victim].len();
            for (at, damage) in
                [0, 40, length / 2, length - 1].into_iter().flat_map(|at| damages.map(|d| (at, d)))
            {
                let mut state = sound.clone();
                damage(&mut state[victim], at);
                files.iter().zip(state).for_each(|(file, bytes)| fs::write(file, bytes).unwrap());
                let output = Output::create(&path, &keyed("1")).unwrap();
                assert!(at < length - 1 || output.resumed_pixels() > REGION.area() * 8 / 10);
                assert!(complete(output, &path) == unbroken, "{name} {victim} {at}");
            }
        }
    }
}

#[test]
fn work_after_a_torn_tail_is_kept() {
    for torn in ["a.ppm.raytile-resume", "a.ppm.raytile-draft"] {
        let folder = tempdir().unwrap();
        let [path, torn] = ["a.ppm", torn].map(|name| folder.path().join(name));
        let unbroken = write(&path, &keyed("1"));
        render_until(&path, &eager("1"), 60);
        let bytes = fs::read(&torn).unwrap();
        fs::write(&torn, &bytes[..bytes.len() - 5]).unwrap();
        let (_, done) = render_until(&path, &eager("1"), 80);
        let output = Output::create(&path, &eager("1")).unwrap();
        assert_eq!(output.resumed_pixels(), done);
        assert!(complete(output, &path) == unbroken);
    }
}

#[test]
fn another_render_leaves_saved_work_as_it_is_and_says_where() {
    let later_release = Some(Key::default().with_pixel_version(7));
    for (settings, phrase) in [
        (keyed("2"), "the seed has changed"),
        (Settings { alpha: true, ..keyed("1") }, "transparency has changed"),
        (Settings { shard: "1/1".parse().ok(), ..keyed("1") }, "the shard has changed"),
        (Settings { region: Rect { width: 9, ..REGION }, ..keyed("1") }, "crop has changed"),
        (Settings { key: later_release, ..keyed("1") }, "saved work"),
        (Settings::new(REGION), "saved work"),
    ] {
        let folder = tempdir().unwrap();
        let path = folder.path().join("a.png");
        let unbroken = write(&path, &settings);
        let (_, done) = render_until(&path, &eager("1"), 60);
        let files = ["a.png.raytile-draft", "a.png.raytile-resume"];
        let saved = || files.map(|name| fs::read(folder.path().join(name)).unwrap());
        let before = saved();

        let output = Output::create(&path, &settings).unwrap();
        let [notice] = output.notices() else { panic!("{:?}", output.notices()) };
        let size = format!("{:.1} kB", before.concat().len() as f64 / 1e3);
        assert!(
            [phrase, &size, files[0], files[1]].iter().all(|it| notice.contains(it)),
            "{notice}"
        );
        assert!(matches!(Output::create(&path, &eager("1")), Err(Error::Busy { .. })));
        assert!(output.resumed_pixels() == 0 && complete(output, &path) == unbroken);

        assert!(saved() == before);
        assert_eq!(names(folder.path()), ["a.png", files[0], files[1]]);
        assert_eq!(Output::create(&path, &eager("1")).unwrap().resumed_pixels(), done);
    }
}

#[test]
fn unfinished_renders_of_one_file_resume_in_any_order() {
    for (name, order) in
        [("a.tif".into(), [0, 1, 2]), (format!("{}.png", "a".repeat(251)), [2, 0, 1])]
    {
        let folder = tempdir().unwrap();
        let (path, renders) = (folder.path().join(&name), ["1", "2", "3"].map(eager));
        let unbroken = renders.each_ref().map(|settings| write(&path, settings));
        let done =
            [0, 1, 2].map(|index| render_until(&path, &renders[index], 20 + 30 * index as u64).1);
        for (index, others) in order.into_iter().zip([2, 1, 0]) {
            let output = Output::create(&path, &renders[index]).unwrap();
            assert_eq!((output.resumed_pixels(), output.notices().len()), (done[index], others));
            assert!(complete(output, &path) == unbroken[index]);
        }
        assert_eq!(names(folder.path()), [name]);
    }
}
