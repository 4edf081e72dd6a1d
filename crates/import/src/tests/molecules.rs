use raytile_math::nalgebra::Matrix3;

use super::{
    bonds::{bonded, pairs},
    *,
};

pub(super) const PDB: &str = "\
HEADER    A TEST
CRYST1   10.000   20.000   30.000  90.00  90.00  60.00 P 21 21 21
MODEL        1
ATOM      1  CA  GLY A   1       0.000   0.000   0.000  1.00 10.00           C
ANISOU    1  CA  GLY A   1      640   1000   1160    345   -225   -118       C
ATOM      2  O5' GLY A   1       1.400   0.000   0.000  1.00 20.00
TER
HETATM    4 CA   LIG B   2    -100.000-200.000-300.000  1.00 30.00          CA
HETATM    5 CD    CD B   3       5.000   0.000   0.000
ENDMDL
MODEL        2
ATOM      1  CA  GLY A   1       0.000   7.000   0.000  1.00 10.00           C
HETATM    5 CD    CD B   3       5.000   0.000   0.000
ENDMDL
CONECT    4    5
CONECT    5    4    1
END
";

pub(super) const GRO: &str = "\
water, t= 0.0
    3
    1SOL     OW    1   0.020   1.000   1.000  0.1000 -0.2000-10.3000
    1SOL    HW1    2   0.120   1.000   1.000  0.0000  0.0000  0.0000
99999SOL    HW299999   2.940   1.050   1.000  0.0000  0.0000  0.0000
   3.0 4.0 5.0 0 0 1.0 0 0.5 0.25
";

pub(super) const DATA: &str = "\
3 atoms of water
3 atoms # a comment
1 bonds
2 atom types
1 bond types
-5 5 xlo xhi
0 10 ylo yhi
0 20 zlo zhi
1 2 3 xy xz yz

Masses

1 15.9994
2 1.008 # Hw

Pair Coeffs # lj/cut

1 0.1 3.1
2 0 0

Atoms # full

30 1 1 -0.8 4.75 1 1 0 0 0
10 1 2 0.4 -4.25 1 1 1 0 0
20 1 2 0.4 4.75 2 1 0 0 0

Velocities

10 1 0 0
20 2 0 0
30 3 0 0

Bonds

1 1 10 30
";

fn colors_of(symbols: &str) -> Option<Vec<[f32; 3]>> {
    let rows = symbols.split(' ').enumerate().map(|(x, symbol)| format!("{symbol} {x} 0 0\n"));
    particles("a.xyz", rows.collect::<String>()).colors
}

fn cell(name: &str, text: &str) -> Option<SimulationBox> {
    let (sample, options) =
        (Sample::new(name, text), ParticleOptions { cell: true, ..Default::default() });
    ParticleFile::open(&sample.path).unwrap().read(0, &options, QUIET).unwrap().model.cell
}

#[test]
fn a_pdb_file_has_elements_models_and_a_box() {
    for bytes in [PDB.into(), gzip(PDB.replace('\n', "\r\n"))] {
        let set = particles("a.pdb1.gz", bytes);
        assert_eq!(
            set.centers,
            [[0.0; 3], [1.4, 0.0, 0.0], [-100.0, -200.0, -300.0], [5.0, 0.0, 0.0]]
        );
        assert_eq!(set.colors, colors_of("C O Ca Cd"));
    }
    let sample = Sample::new("a.pdb", PDB);
    let mut file = ParticleFile::open(&sample.path).unwrap();
    assert!(file.has_frame(1, QUIET).unwrap() && !file.has_frame(2, QUIET).unwrap());
    let second = clean(file.particles(1, &bonded(BondRule::Automatic)));
    assert_eq!((second.centers[0], second.bonds.unwrap().pairs), ([0.0, 7.0, 0.0], vec![[0, 1]]));
    let selection = Some("chain == 'A' and resid == 1 and name != 'CA'".into());
    assert_eq!(
        clean(sample.particles(&ParticleOptions { selection, ..Default::default() })).centers,
        [[1.4, 0.0, 0.0]]
    );

    let upright = cell("a.pdb", &PDB.replace("  90.00  90.00  60.00 P 21 21 21", "")).unwrap();
    assert_eq!(upright.edges, Matrix3::from_diagonal(&[10.0, 20.0, 30.0].into()));
    let edges = Matrix3::new(10.0, 10.0, 0.0, 0.0, 300_f64.sqrt(), 0.0, 0.0, 0.0, 30.0);
    assert!((cell("a.pdb", PDB).unwrap().edges - edges).norm() < 1e-12);
    assert_eq!(
        cell("a.pdb", &PDB.replace("10.000   20.000   30.000", " 1.000    1.000    1.000")),
        None
    );
    assert_error(
        "a.pdb",
        PDB.replace("   1.400", "   1,400"),
        "line 6: column `x`: expected a number",
    );
    assert_error(
        "a.pdb",
        &PDB[..PDB.find("1.400").unwrap() + 19],
        "line 6: the record ends before",
    );
    assert_error("a.pdb", "HEADER\nEND\n", "the file has no `ATOM`");
}

#[test]
fn a_chain_has_one_colour_in_all_frames_whatever_is_selected() {
    let model = |chains: &str| {
        let atom = |(x, chain): (usize, char)| {
            format!("ATOM      1  CA  GLY {chain}   1    {:8.3}   0.000   0.000\n", x as f32)
        };
        chains.chars().enumerate().map(atom).collect::<String>() + "ENDMDL\n"
    };
    let sample = Sample::new("a.pdb", model("BBC") + &model("ACB"));
    let figure = |frame: u32, selection: Option<&str>| {
        let (color_by, selection) = (Some("chain".into()), selection.map(Into::into));
        let options = ParticleOptions { color_by, selection, legend: true, ..Default::default() };
        let mut file = ParticleFile::open(&sample.path).unwrap();
        clean(file.read(frame, &options, &|_, _| {}))
    };
    let colors = |frame, selection| figure(frame, selection).particles.colors.unwrap();
    let [a, c, b] = colors(1, None)[..] else { panic!() };
    assert!(a != b && b != c && c != a);
    assert_eq!(colors(0, None), [b, b, c]);
    assert_eq!(colors(1, Some("chain != 'B'")), [a, c]);
    let swatches = Legend::Swatches(vec![("A".into(), a), ("C".into(), c)]);
    assert_eq!(figure(0, Some("chain != 'B'")).legend, Some(swatches));
}

#[test]
fn a_residue_tells_what_an_atoms_name_stands_for() {
    let atoms = [
        ("HEM", "NA", "N"),
        ("NA", "NA", "Na"),
        ("ION", "NA", "Na"),
        ("ATP", "PB", "P"),
        ("NP", "PB", "Pb"),
        ("CLAY", "NA", "Na"),
        ("CAL", "CAL", "Ca"),
        ("LIG", "C1", "C"),
        ("LIG", "CAL", "C"),
        ("LIT", "LIT", "Li"),
    ];
    let row = |(x, (residue, name, _))| {
        format!("    1{residue:<5}{name:>5}    1{x:8.3}   0.000   0.000\n")
    };
    let rows: String = (0..).map(f64::from).zip(atoms).map(row).collect();
    let set = particles("a.gro", format!("\n{}\n{rows}9 9 9\n", atoms.len()));
    assert_eq!(set.colors, colors_of(&atoms.map(|atom| atom.2).join(" ")));
}

#[test]
fn a_pdb_file_lists_some_bonds_and_implies_the_rest() {
    assert_eq!(pairs("a.pdb", PDB), [[0, 1], [0, 3], [2, 3]]);
    let atom = |serial: u32, place: char, x: f64| {
        format!("ATOM  {serial:5}  C  {place}GLY A   1    {x:8.3}   0.000   0.000\n")
    };
    let rivals = [atom(1, ' ', 0.0), atom(2, 'A', 1.4), atom(3, 'B', 1.6)].concat();
    assert_eq!(pairs("a.pdb", &rivals), [[0, 1], [0, 2]]);
    let row = [atom(1, ' ', 0.0), atom(2, ' ', 1.4), atom(3, ' ', 2.8)].concat();
    let entries = format!("{row}CONECT    3    1    2\nEND\n{row}CONECT    1    2\nEND\n");
    assert_eq!(pairs("a.pdb", &entries), [[0, 2], [1, 2]]);
}

#[test]
fn a_gro_file_is_in_nanometres_at_any_precision() {
    let set = clean(Sample::new("a.gro", GRO).particles(&bonded(BondRule::Automatic)));
    assert_eq!(
        (set.centers[2], set.velocities.unwrap()[0]),
        ([2.94, 1.05, 1.0], [0.1, -0.2, -10.3])
    );
    assert_eq!(set.colors, colors_of("O H H"));
    let bonds = set.bonds.unwrap();
    assert_eq!((bonds.count(), bonds.pairs), (2, vec![[0, 1]]));
    assert_eq!(
        cell("a.gro", GRO).unwrap().edges,
        Matrix3::new(3.0, 1.0, 0.5, 0.0, 4.0, 0.25, 0.0, 0.0, 5.0)
    );

    for title in ["", "7", "# 1"] {
        let frame =
            |x: &str| format!("{title}\n1\n    1CA      CA    1{x}-200.00002   3.00003\n1 1 1\n");
        let sample = Sample::new("a.gro", frame("   0.00000") + &frame("   1.00001"));
        let second =
            clean(ParticleFile::open(&sample.path).unwrap().particles(1, &Default::default()));
        assert!(
            (second.offset + vector(second.centers[0]) - Vector::new(1.00001, -200.00002, 3.00003))
                .norm()
                < 1e-7
        );
        assert_eq!(second.colors, colors_of("Ca"));
    }
    assert_error("a.gro", GRO.replace("    3\n", "2\n"), "line 5: expected the box");
    assert_error("a.gro", GRO.replace("    3\n", "4\n"), "line 6: column `");
    assert_error("a.gro", "title\n100000001\n", "line 2: 100000001 atoms are more than the limit");
}

#[test]
fn a_data_file_has_bonds_velocities_and_elements_by_mass() {
    for (name, text) in [("a.lmp", DATA.into()), ("data.water", DATA.replace(" # full", ""))] {
        let set = clean(Sample::new(name, text).particles(&bonded(BondRule::Automatic)));
        assert_eq!(set.centers, [[4.75, 1.0, 1.0], [-4.25, 1.0, 1.0], [4.75, 2.0, 1.0]]);
        assert_eq!(set.velocities.unwrap(), [3.0, 1.0, 2.0].map(|x| [x, 0.0, 0.0]));
        assert_eq!(set.colors, colors_of("O H H"));
        let bonds = set.bonds.unwrap();
        let tips: Vec<_> = bonds.halves.iter().map(|half| (half.particle, half.tip[0])).collect();
        assert_eq!((bonds.pairs, tips), (vec![], vec![(1, -4.75), (0, 5.25)]));
    }
    let cell = cell("a.data", DATA).unwrap();
    assert_eq!(
        (cell.origin.x, cell.edges),
        (-5.0, Matrix3::new(10.0, 1.0, 2.0, 0.0, 10.0, 3.0, 0.0, 0.0, 20.0))
    );
    let reduced = DATA.replace("15.9994", "1").replace("1.008 # Hw", "1.0");
    assert_eq!(
        particles("a.data", reduced).colors,
        Some(particles("a.xyz", "3\n\n1 0 0 0\n2 1 0 0\n2 2 0 0").colors.unwrap())
    );

    for (old, new, error) in [
        ("1 1 10 30", "1 1 10 31", "line 35: not exactly one atom has the id 31"),
        ("1 bonds", "2 bonds", "line 36: the file ends after 1 of its 2 bond records"),
        ("\n3 atoms", "\n2 atoms", "line 25: `Atoms` has more rows than the 2 atoms"),
        ("Bonds\n", "Angles\n", "line 36: the file ends before `Bonds`"),
        ("\n3 atoms", "\n1e9 atoms", "line 2: 1000000000 atoms are more than the limit"),
    ] {
        assert_error("a.data", DATA.replace(old, new), error);
    }
}

#[test]
fn the_style_of_atoms_is_told_from_their_rows() {
    let file =
        |heading: &str, row: &str| format!("\n1 atoms\n3 atom types\n\n{heading}\n\n{row}\n");
    let expected = particles("a.data", file("Atoms # atomic", "1 2 7 8 9"));
    for (heading, row) in [
        ("Atoms", "1 2 7 8 9 0 0 1"),
        ("Atoms", "1 2 -1 7 8 9"),
        ("Atoms", "1 50 2 7 8 9"),
        ("Atoms", "1 1 2 0.5 7 8 9"),
        ("Atoms#charge", "1 2 1 7 8 9"),
        ("Atoms # hybrid", "1 2 7 8 9 1 1"),
    ] {
        assert_eq!(particles("a.data", file(heading, row)), expected, "{row}");
    }
    assert_eq!(particles("a.data", file("Atoms # sphere", "1 2 0.5 1 7 8 9")).radii, [0.25]);
    let unclear =
        Sample::new("a.data", file("Atoms", "1 2 1 7 8 9")).particles(&Default::default());
    assert!(unclear.unwrap().warnings[0].contains("taken to be `molecular`, but may be `charge`"));
    for row in ["1 2 3 4", "1 2 0 1 1.5 7.5 8.5 9.5"] {
        assert_error("a.data", file("Atoms", row), "line 5: the style of the atoms is not known");
    }
}

#[test]
fn colour_codes_in_a_pdb_file_are_refused() {
    for record in ["ATOM", "CRYST1"] {
        let error =
            Sample::new("a.pdb", PDB.replacen(record, &format!("\x1b[31m{record}\x1b[0m"), 1))
                .error();
        assert!(error.contains("colour codes") && error.contains("line"), "{error}");
    }
}
