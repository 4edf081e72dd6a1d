use std::sync::Mutex;

use raytile_math::Aabb;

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
            let set = clean(file.particles(frame, &options));
            assert_eq!(set.centers[1], [frame as f32 + 1.0, 0.0, 0.0]);
            assert_eq!(set.radii, vec![radius; frame as usize + 2]);
        }
        let error = file.particles(5, &options).unwrap_err();
        assert_eq!(error.message, "there is no frame 5: the last is 4, counting from 0");

        let mut file = ParticleFile::open(&sample.path).unwrap();
        assert_eq!(
            [1, 4, 5].map(|frame| file.has_frame(frame, QUIET).unwrap()),
            [true, true, false]
        );
    }
}

#[test]
fn a_film_is_surveyed_once_and_read_once() {
    let text = dump(300);
    let sample = Sample::new("a.dump", &text);
    let reports = Mutex::new(Vec::new());
    let progress = |done, total| reports.lock().unwrap().push((done, total));
    let mut file = ParticleFile::open(&sample.path).unwrap();
    for frame in 0..300 {
        assert!(file.has_frame(frame, &progress).unwrap());
        clean(file.read(frame, &colored_by("x"), &progress));
    }
    let (reports, size) = (reports.into_inner().unwrap(), text.len() as u64);
    assert!(reports.windows(2).filter(|pair| pair[1].0 < pair[0].0).count() <= 2);
    assert_eq!(reports.last(), Some(&(size, size)));
}

#[test]
fn the_whole_frames_of_an_unfinished_file_can_be_read() {
    let (text, zipped) = (dump(40), gzip(dump(40)));
    for bytes in [&text.as_bytes()[..text.len() - 30], &zipped[..zipped.len() - 30]] {
        let sample = Sample::new("a.dump", bytes);
        let mut file = ParticleFile::open(&sample.path).unwrap();
        assert_eq!([39, 40].map(|frame| file.has_frame(frame, QUIET)), [Ok(true), Ok(false)]);
        assert_eq!(clean(file.particles(38, &ParticleOptions::default())).centers.len(), 40);
        assert!(file.particles(39, &ParticleOptions::default()).unwrap_err().location.is_some());
    }
}

#[test]
fn a_frame_may_be_empty() {
    let sample = Sample::new("a.dump", dump_frame(UNIT_BOX, "x y z", &[]) + &dump(1));
    let mut file = ParticleFile::open(&sample.path).unwrap();
    let empty = file.particles(0, &ParticleOptions::default()).unwrap();
    assert_eq!((empty.model, empty.warnings.len()), (Particles::default(), 1));
    assert!((0.5..0.6).contains(&clean(file.particles(1, &ParticleOptions::default())).radii[0]));
}

fn colored_by(name: &str) -> ParticleOptions {
    ParticleOptions { color_by: Some(name.into()), ..ParticleOptions::default() }
}

/// Each frame, from a file that is opened for it alone.
fn each_frame(sample: &Sample, options: &ParticleOptions) -> Vec<Particles> {
    let open = || ParticleFile::open(&sample.path).unwrap();
    let frames = 0..open().survey(options, QUIET).frames;
    frames.map(|frame| open().particles(frame, options).unwrap().model).collect()
}

fn energies(values: [f64; 3]) -> String {
    let rows = [0, 1, 2].map(|x| format!("{x} 0 0 {}", values[x]));
    dump_frame(UNIT_BOX, "x y z c_pe", &rows.each_ref().map(String::as_str))
}

#[test]
fn one_range_of_colours_serves_all_frames_and_is_told() {
    let sample = Sample::new("a.dump", energies([0.0, 1.0, 1.0]) + &energies([0.0, 1.0, 10.0]));
    let given = ParticleOptions { color_range: Some([0.0, 10.0]), ..colored_by("c_pe") };
    assert_eq!(each_frame(&sample, &colored_by("c_pe")), each_frame(&sample, &given));
    let notes = |options: &ParticleOptions| sample.particles(options).unwrap().notes;
    assert!(notes(&colored_by("c_pe"))[0].ends_with("`c_pe` from 0.0 to 10.0"));
    assert!(notes(&given).is_empty());
}

#[test]
fn a_kind_keeps_its_look_whichever_others_come_and_go() {
    let frame = |names: &str| {
        let rows: String =
            names.split(' ').zip(0..).map(|(it, x)| format!("{it} {x} 0 0\n")).collect();
        format!("{}\n\n{rows}", rows.lines().count())
    };
    for films in [["B A D", "B D", "B C"], ["B", "B A", "B D A"], ["CA C N", "CA", "CA CL"]] {
        let frames = each_frame(
            &Sample::new("a.xyz", films.map(frame).concat()),
            &ParticleOptions::default(),
        );
        let look = |set: &Particles, at: usize| (set.colors.as_ref().unwrap()[at], set.radii[at]);
        assert!(frames.iter().all(|set| look(set, 0) == look(&frames[0], 0)), "{films:?}");
        assert_ne!(look(&frames[2], 0).0, look(&frames[2], 1).0);
    }
}

fn line_of_atoms(count: usize, spacing: usize) -> String {
    let rows: Vec<_> = (0..count).map(|atom| format!("{} 0 0", atom * spacing)).collect();
    dump_frame(UNIT_BOX, "x y z", &Vec::from_iter(rows.iter().map(String::as_str)))
}

#[test]
fn the_first_few_particles_of_a_pouring_do_not_set_the_radius() {
    let film =
        [(0, 1), (1, 1), (2, 50), (150, 2), (200, 1)].map(|(count, gap)| line_of_atoms(count, gap));
    let frames = each_frame(&Sample::new("a.dump", film.concat()), &ParticleOptions::default());
    let radius = particles("a.dump", &film[3]).radii[0];
    assert!((1.0..1.5).contains(&radius));
    assert!(frames.iter().flat_map(|set| &set.radii).all(|&it| it == radius));
}

#[test]
fn the_survey_bounds_all_frames_but_for_strays() {
    let with_stray = line_of_atoms(100, 1).replace("\n99 0 0", "\n0 -5000 0");
    let film = [line_of_atoms(0, 1), line_of_atoms(3, 1), with_stray, line_of_atoms(2, 1)].concat();
    let sample = Sample::new("a.dump", &film[..film.len() - 4]);
    let options = ParticleOptions { radius: Some(0.5), ..ParticleOptions::default() };
    let reaching = |x| Aabb { min: [-0.5; 3].into(), max: [x, 0.5, 0.5].into() };
    let expected = Survey {
        frames: 3,
        first_occupied: Some(1),
        simulation_box: Some(Aabb { min: [0.0; 3].into(), max: [1.0; 3].into() }),
        bounds: reaching(98.5),
        first_bounds: reaching(2.5),
        velocities: None,
        strays: 1,
        color_range: None,
    };
    assert_eq!(ParticleFile::open(&sample.path).unwrap().survey(&options, QUIET), expected);
}

#[test]
fn the_survey_of_a_growing_file_is_that_of_the_file_opened_anew() {
    let film = [[0.0, 1.0, 2.0], [0.0, 1.0, 3.0], [0.0, 1.0, -4.0]].map(energies).concat();
    let film = film.replace(" 3\n", " 300e-2\n");
    let (sample, options) = (Sample::new("a.dump", &film[..10]), colored_by("c_pe"));
    let mut file = ParticleFile::open(&sample.path).unwrap();
    for length in 11..=film.len() {
        fs::write(&sample.path, &film[..length]).unwrap();
        assert!(file.follow_growth());
        let anew = ParticleFile::open(&sample.path).unwrap().survey(&options, QUIET);
        assert_eq!(file.survey(&options, QUIET), anew);
    }
    assert_eq!(file.survey(&options, QUIET).color_range, Some([-4.0, 3.0]));
    fs::write(&sample.path, film.replace(" 2\n", " 7\n") + &film).unwrap();
    assert!(!file.follow_growth());
}
