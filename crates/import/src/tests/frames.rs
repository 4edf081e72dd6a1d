use std::sync::Mutex;

use super::*;

/// Frame k has k + 2 atoms, k + 1 apart.
fn rows(frame: u32) -> Vec<String> {
    (0..frame + 2).map(|atom| format!("1 {} 0 0", atom * (frame + 1))).collect()
}

fn dump(frames: u32) -> String {
    let frame = |rows: Vec<String>| {
        dump_frame(UNIT_BOX, "type x y z", &rows.iter().map(String::as_str).collect::<Vec<_>>())
    };
    (0..frames).map(rows).map(frame).collect()
}

fn xyz(frames: u32) -> String {
    (0..frames).map(rows).map(|rows| format!("{}\n\n{}\n\n", rows.len(), rows.join("\n"))).collect()
}

#[test]
fn frames_read_alike_in_any_order_and_radii_hold_still() {
    let options = ParticleOptions::default();
    for sample in [Sample::new("a.dump.gz", gzip(dump(5))), Sample::new("a.xyz", xyz(5))] {
        let radius = clean(sample.particles(&options)).radii[0];
        let mut file = ParticleFile::open(&sample.path).unwrap();
        for frame in [3, 4, 4, 0, 2, 1] {
            let set = clean(file.read(frame, &options, QUIET));
            assert_eq!(set.centers[1], [frame as f32 + 1.0, 0.0, 0.0]);
            assert_eq!(set.radii, vec![radius; frame as usize + 2]);
        }
        let error = file.read(5, &options, QUIET).unwrap_err();
        assert_eq!(error.message, "there is no frame 5: the last is 4, counting from 0");

        let mut file = ParticleFile::open(&sample.path).unwrap();
        assert_eq!(
            [1, 4, 5].map(|frame| file.has_frame(frame, QUIET).unwrap()),
            [true, true, false]
        );
    }
}

#[test]
fn a_film_is_read_in_one_pass() {
    let text = dump(300);
    let sample = Sample::new("a.dump", &text);
    let reports = Mutex::new(Vec::new());
    let progress = |done, total| reports.lock().unwrap().push((done, total));
    let mut file = ParticleFile::open(&sample.path).unwrap();
    for frame in 0..300 {
        assert!(file.has_frame(frame, &progress).unwrap());
        clean(file.read(frame, &ParticleOptions::default(), &progress));
    }
    let (reports, size) = (reports.into_inner().unwrap(), text.len() as u64);
    assert!(reports.is_sorted() && reports[0].0 < size / 2);
    assert_eq!(reports.last(), Some(&(size, size)));
}

#[test]
fn the_whole_frames_of_an_unfinished_file_can_be_read() {
    let (text, zipped) = (dump(40), gzip(dump(40)));
    for bytes in [&text.as_bytes()[..text.len() - 30], &zipped[..zipped.len() - 30]] {
        let sample = Sample::new("a.dump", bytes);
        let mut file = ParticleFile::open(&sample.path).unwrap();
        assert_eq!([39, 40].map(|frame| file.has_frame(frame, QUIET)), [Ok(true), Ok(false)]);
        assert_eq!(clean(file.read(38, &ParticleOptions::default(), QUIET)).centers.len(), 40);
        assert!(file.read(39, &ParticleOptions::default(), QUIET).unwrap_err().location.is_some());
    }
}

#[test]
fn a_frame_may_be_empty() {
    let sample = Sample::new("a.dump", dump_frame(UNIT_BOX, "x y z", &[]) + &dump(1));
    let mut file = ParticleFile::open(&sample.path).unwrap();
    let empty = file.read(0, &ParticleOptions::default(), QUIET).unwrap();
    assert_eq!((empty.model, empty.warnings.len()), (Particles::default(), 1));
    assert!((0.5..0.6).contains(&clean(file.read(1, &ParticleOptions::default(), QUIET)).radii[0]));
}
