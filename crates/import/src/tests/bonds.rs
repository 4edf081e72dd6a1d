use proptest::prelude::*;
use raytile_math::nalgebra::Matrix3;
use raytile_model::Bonds;

use super::*;

pub(super) fn bonded(rule: BondRule) -> ParticleOptions {
    ParticleOptions { bonds: Some(rule), ..ParticleOptions::default() }
}

/// The whole bonds that a file's first frame has or implies, in order.
#[track_caller]
pub(super) fn pairs(name: &str, text: &str) -> Vec<[u32; 2]> {
    let set = clean(Sample::new(name, text).particles(&bonded(BondRule::Automatic)));
    let mut pairs: Vec<_> =
        set.bonds.unwrap().pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
    pairs.sort();
    pairs
}

fn lengths(set: &Particles) -> Vec<f64> {
    let Bonds { pairs, halves, .. } = set.bonds.as_ref().unwrap();
    let center = |particle: u32| vector(set.centers[particle as usize]);
    let whole = pairs.iter().map(|&[a, b]| (center(a) - center(b)).norm());
    let split = halves.chunks(2).map(|both| {
        let [a, b] = [both[0], both[1]].map(|half| vector(half.tip) - center(half.particle));
        assert!((a + b).norm() < 1e-4, "the halves must point at each other");
        (a - b).norm()
    });
    let mut all: Vec<f64> = whole.chain(split).collect();
    all.sort_by(f64::total_cmp);
    all
}

#[test]
fn bonds_equal_brute_force_in_tilted_periodic_boxes() {
    let boxes =
        (prop::array::uniform3(1.5..8.0), prop::array::uniform3(-0.6..0.6), any::<[bool; 3]>());
    // Some particles are outside the box, as unwrapped ones are.
    let fractions = prop::collection::vec(prop::array::uniform3(-0.7..1.7), 1..40);
    proptest!(repeatable(100), |((sides, tilts, periodic) in boxes, fractions in fractions, cutoff in 0.5..2.5)| {
        let ([x, y, z], [xy, xz, yz]): ([f64; 3], [f64; 3]) = (sides, tilts);
        let edges = Matrix3::new(x, xy * x, xz * x, 0.0, y, yz * y, 0.0, 0.0, z);
        let points: Vec<Vector> = fractions.iter().map(|&at| edges * Vector::from(at)).collect();
        let reach = periodic.map(|is_periodic| if is_periodic { -7..=7 } else { 0..=0 });
        let mut expected = Vec::new();
        for a in reach[0].clone() {
            for step in reach[1].clone().flat_map(|b| reach[2].clone().map(move |c| [a, b, c])) {
                let shift = edges * Vector::from(step.map(f64::from));
                for (i, from) in points.iter().enumerate() {
                    let later = &points[i + usize::from(step <= [0; 3])..];
                    expected.extend(later.iter().map(|to| (to + shift - from).norm()).filter(|&it| it < cutoff));
                }
            }
        }
        expected.sort_by(f64::total_cmp);

        let lattice: Vec<String> = edges.iter().map(f64::to_string).collect();
        let flags = periodic.map(|flag| if flag { "T" } else { "F" }).join(" ");
        let rows: String = points.iter().map(|at| format!("C {} {} {}\n", at.x, at.y, at.z)).collect();
        let text = format!("{}\nLattice=\"{}\" pbc=\"{flags}\"\n{rows}", points.len(), lattice.join(" "));
        let set = Sample::new("a.xyz", text).particles(&bonded(BondRule::Within(cutoff))).unwrap();
        let found = lengths(&set.model);
        prop_assert_eq!(found.len(), expected.len());
        prop_assert!(found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 1e-4));
    });
}

fn cubic_lattice(side: usize, boundaries: &str) -> String {
    let row = |at: usize| format!("1 {} {} {}", at % side, at / side % side, at / side / side);
    let rows: Vec<String> = (0..side.pow(3)).map(row).collect();
    let bounds = format!("{boundaries}{}", format!("\n0 {side}").repeat(3));
    dump_frame(&bounds, "type x y z", &Vec::from_iter(rows.iter().map(String::as_str)))
}

#[test]
fn a_lattice_without_elements_is_bonded_by_its_spacing_and_its_boundaries() {
    for (boundaries, open_faces) in [("pp pp pp", 0), ("pp fs ss", 2)] {
        let sample = Sample::new("a.dump", cubic_lattice(30, boundaries));
        let loaded = sample.particles(&bonded(BondRule::Automatic)).unwrap();
        assert!(loaded.notes[0].contains("closer than 1.25"), "{:?}", loaded.notes);
        assert_eq!(lengths(&loaded.model), vec![1.0; 3 * 27_000 - open_faces * 900]);
    }
    let flat = dump_frame("pp pp pp\n0 9\n0 9\n-0.5 0.5", "x y z", &["1 1 0", "2 1 0"]);
    assert_eq!(
        lengths(&clean(Sample::new("a.dump", flat).particles(&bonded(BondRule::Within(1.5))))),
        [1.0]
    );
}

#[test]
fn covalent_radii_bond_molecules_and_shrink_their_atoms() {
    // Water with a virtual site, its neighbour across a hydrogen bond, and hydrogen.
    let text =
        "7\n\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\nMW 0.1 0.1 0\nO 2.8 0 0\nH 9 0 0\nH 9.74 0 0\n";
    assert_eq!(pairs("a.xyz", text), [[0, 1], [0, 2], [5, 6]]);
    let read = |options| clean(Sample::new("a.xyz", text).particles(&options));
    let (full, balls) = (read(ParticleOptions::default()), read(bonded(BondRule::Automatic)));
    assert!(balls.radii[0] < 0.6 * full.radii[0] && balls.radii[0] + balls.radii[1] < 0.8);
    assert!(balls.bonds.unwrap().radius < 0.6 * balls.radii[1]);
    let given = read(ParticleOptions { radius: Some(0.1), ..bonded(BondRule::Automatic) });
    assert!(given.radii == [0.1; 7] && given.bonds.unwrap().radius < 0.1);
    let selection = Some("x != 0.96".into());
    let kept = read(ParticleOptions { selection, ..bonded(BondRule::Automatic) });
    assert_eq!(kept.bonds.unwrap().pairs, [[0, 1], [4, 5]]);
}

#[test]
fn a_length_that_would_bond_everything_is_refused() {
    for boundaries in ["pp pp pp", "ff ff ff"] {
        let sample = Sample::new("a.dump", cubic_lattice(16, boundaries));
        let error = sample.particles(&bonded(BondRule::Within(1e9))).unwrap_err();
        assert!(error.message.ends_with("give `bonds` a shorter length"), "{error}");
    }
}

#[test]
fn a_particle_that_crosses_a_face_between_frames_goes_the_short_way_with_its_bonds() {
    let frame = |rows: &[&str]| dump_frame("pp pp ff\n0 10\n0 10\n0 10", "id x y z vx vy vz", rows);
    let film = [
        frame(&["7 9.75 5 1 9 9 9", "3 0.75 5 1 9 9 9", "4 5 5 5 9 9 9"]),
        frame(&["3 1.75 5 9 9 9 9", "8 2 2 2 9 9 9", "7 0.25 5 1 9 9 9"]),
    ];
    let sample = Sample::new("a.dump", film.concat());
    let options = ParticleOptions { frame_time: Some(0.5), ..bonded(BondRule::Within(1.5)) };
    let mut file = ParticleFile::open(&sample.path).unwrap();
    let first = clean(file.particles(0, &options));
    assert_eq!(first.velocities.unwrap(), [[1.0, 0.0, 0.0], [2.0, 0.0, 16.0], [0.0; 3]]);
    let halves = first.bonds.unwrap().halves;
    let tips: Vec<_> = halves.iter().map(|half| (half.tip[0], half.velocity)).collect();
    assert_eq!(tips, [(10.25, [1.5, 0.0, 8.0]), (0.25, [1.5, 0.0, 8.0])]);
    let last = file.particles(1, &options).unwrap();
    assert_eq!(last, ParticleFile::open(&sample.path).unwrap().particles(1, &options).unwrap());
    assert_eq!(last.model.velocities, None);

    let options = ParticleOptions { frame_time: Some(1.0), ..ParticleOptions::default() };
    let by_row = Sample::new("a.xyz", "2\n\nC 0 0 0\nC 1 0 0\n1\n\nC 0 90 0\n").particles(&options);
    assert_eq!(clean(by_row).velocities.unwrap(), [[0.0, 90.0, 0.0], [0.0; 3]]);
    let cut_short = Sample::new("a.xyz", "1\n\nC 0 0 0\n1\n\nC 0").particles(&options).unwrap();
    assert!(cut_short.model.velocities.is_none() && cut_short.warnings[0].contains("stands still"));
}
