use raytile_math::srgb_encode;
use raytile_model::Look;

use super::*;

fn srgb(particles: &Particles) -> Vec<[u8; 3]> {
    let code = |linear: f32| (255.0 * srgb_encode(linear.into())).round() as u8;
    particles.colors.as_ref().unwrap().iter().map(|color| color.map(code)).collect()
}

#[test]
fn a_dump_gives_the_same_positions_however_it_is_written() {
    // The box starts at (-1, 2, 3), with the edges (4, 0, 0), (-1, 8, 0) and (2, -4, 16).
    let tilted = "xy xz yz pp pp pp\n-2 5 -1\n-2 10 2\n3 19 -4";
    let general = "abc origin pp pp pp\n4 0 0 -1\n-1 8 0 2\n2 -4 16 3";
    let fractions = ["0.75 1 0.5 7 0.25", "0 1 0 8 0"];
    for text in [
        dump_frame(UNIT_BOX, "id type x y z", &["7 1 2.25 1 15", "8 1 -1 2 3"]),
        dump_frame(tilted, "zu xs ys zs yu xu", &["15 0 0 0 1 2.25", "3 0 0 0 2 -1"]),
        dump_frame(tilted, "zs type xs id ys", &fractions),
        dump_frame(UNIT_BOX, "xu yu z", &["2.25 1 15", "-1 2 3"]),
        dump_frame(UNIT_BOX, "x y zu", &["2.25 1 15", "-1 2 3"]),
        dump_frame(tilted, "x ys zu", &["2.25 0.25 15", "-1 0 3"]),
        dump_frame(general, "xs y zsu", &["0.5 1 0.75", "0 2 0"]),
        dump_frame(general, "zsu type xsu id ysu", &fractions),
        dump_frame("\n-1 5.5\n2 0\n3 27", "", &["7 1 0.5 0.5 0.5", "8 1 0 0 0"]),
    ] {
        let text = format!("ITEM: UNITS\nlj\nITEM: TIME\n0.5\n{text}{text}");
        for bytes in [text.replace('\n', " \r\n").into(), gzip(&text), text.trim_end().into()] {
            let centers = particles("a.dump", bytes).centers;
            assert_eq!(centers, [[2.25, 1.0, 15.0], [-1.0, 2.0, 3.0]], "{text}");
        }
    }
    let flat = dump_frame(UNIT_BOX, "x y", &["1 2", "-1 0"]);
    assert_eq!(particles("a.dump", flat).centers, [[1.0, 2.0, 0.0], [-1.0, 0.0, 0.0]]);
}

#[test]
fn radius_colour_and_velocity_come_from_the_file() {
    let expected = Particles {
        centers: vec![[0.0; 3]],
        radii: vec![0.25],
        velocities: Some(vec![[1.0, 2.0, 3.0]]),
        colors: Some(vec![[1.0, 0.0, 1.0]]),
        ..Particles::default()
    };
    let dump = dump_frame(
        UNIT_BOX,
        "vz vy vx element x y z diameter red green blue",
        &["3 2 1 O 0 0 0 0.5 255 0 255"],
    );
    let xyz = "1\nLattice=\"1 0 0 0 1 0 0 0 1\" properties=\"Z:I:1:species:S:1:pos:R:3:tag:S:2:velo:R:3:color:R:3:radius:R:1\" pbc=F\n\
        8 O 0 0 0 a b 1 2 3 1 0 1 0.25";
    let options = ParticleOptions { radius: Some(9.0), ..ParticleOptions::default() };
    assert_eq!(clean(Sample::new("a.dump", dump).particles(&options)), expected);
    assert_eq!(clean(Sample::new("a.xyz", xyz).particles(&options)), expected);
}

#[test]
fn elements_have_their_sizes_and_colours() {
    let water = particles("a.xyz", "3\n\nO 0 0 0\nH 0.97 0 0\nH 0 0.97 0\n");
    assert_eq!(srgb(&water), [[255, 13, 13], [255; 3], [255; 3]]);
    assert!((water.radii[0] / water.radii[1] - 0.66 / 0.31).abs() < 1e-5);
    assert!((0.97..1.2).contains(&(water.radii[0] + water.radii[1])));
    let untidy = "\u{feff} 3 \r\n# caf\u{e9}\r\nOW\t0 0 0 -0.8\r\nHW1 9.7D-1 0 0 0.4\r\n\r\nh2 0 97*^-2 0 0.4\r\n\r\n";
    assert_eq!(particles("a.xyz", untidy), water);
    let heavy = particles("a.xyz", "3\n\nCf 0 0 0\nBk 3 0 0\nSG 6 0 0\n");
    assert_eq!(srgb(&heavy), [[161, 54, 212], [138, 79, 227], [255, 255, 48]]);
}

#[test]
fn types_have_distinct_colours_and_one_size() {
    for names in [["1", "2", "1"], ["A", "B", "A"], ["particle_a", "particle_b", "particle_a"]] {
        let [a, b, c] = names;
        let set = particles("a.xyz", format!("3\nAtoms\n{a} 0 0 0\n{b} 1 0 0\n{c} 2 0 0\n"));
        let colors = srgb(&set);
        assert!(colors[0] != colors[1] && colors[0] == colors[2]);
        assert_eq!(set.radii, [set.radii[0]; 3]);
    }
}

#[test]
fn the_radius_suits_the_spacing_at_any_scale() {
    for spacing in [1e-25, 1.0, 1e22] {
        let site = |at: i32| {
            [at % 16, at / 16 % 16, at / 256]
                .map(|step| format!("{:e} ", f64::from(step) * spacing))
                .concat()
                + "\n"
        };
        let lattice: String = (0..4096).chain([0, 1 << 30]).map(site).collect();
        let sample = Sample::new("a.xyz", lattice);
        let set = clean(sample.particles(&ParticleOptions::default()));
        assert!((0.5..0.6).contains(&(f64::from(set.radii[0]) / spacing)), "{}", set.radii[0]);
        assert_eq!(set.colors, None);
        let given = ParticleOptions { radius: Some(2.0), ..ParticleOptions::default() };
        assert_eq!(clean(sample.particles(&given)).radii, [2.0; 4098]);
    }
    assert!(particles("a.xyz", "1\n\nAr 0 0 0").radii[0] > 0.0);
}

#[test]
fn bare_rows_of_coordinates_are_points() {
    let plain = particles("a.xyz", "1 2 3\n-1 0 0.5\n");
    assert_eq!(plain.centers, [[1.0, 2.0, 3.0], [-1.0, 0.0, 0.5]]);
    for text in [
        "1,2,3\n-1,0,0.5",
        "1, 2, 3\n-1, 0, 0.5",
        "# scan\nY;X;Z\n2;1;3\n0;-1;0.5",
        "1 2 3 0 0 1\n-1 0 0.5 1 0 0",
        "2\n\n1 2 3\n-1 0 0.5",
    ] {
        assert_eq!(particles("a.xyz", text), plain, "{text}");
    }
    for text in ["1 2 3 0 0 0\n0 0 0 9.0 99.0 255.0", "//X Y Z R G B\n1 2 3 0 0 0\n0 0 0 9 99 255"]
    {
        assert_eq!(srgb(&particles("a.xyz", text)), [[0; 3], [9, 99, 255]]);
    }
    assert_error("a.xyz", "1,5 2,5 3,5", "line 1: column `x`: expected a number, found `1,5`");
    assert_error("a.xyz", "1,5;2,5;3,5", "line 1: column `x`: expected a number, found `1,5`");
}

#[test]
fn any_column_can_give_the_colours() {
    let rows = ["1 0 0 0 -3 0 0 0", "1 0 0 1 nan 3 4 0", "1 0 0 2 5 0 0 -10"];
    let sample = Sample::new("a.dump", dump_frame(UNIT_BOX, "type x y z c_pe vx vy vz", &rows));
    let read = |name: &str, color_range| {
        let color_by = Some(name.into());
        sample.particles(&ParticleOptions { color_by, color_range, ..Default::default() })
    };
    let colors = |name, range| srgb(&clean(read(name, range)));
    let (purple, yellow) = ([0x44, 0x01, 0x54], [0xfd, 0xe7, 0x25]);
    let teal = colors("type", None)[0];
    assert_eq!(colors("z", None), [purple, teal, yellow]);
    assert_eq!(colors("speed", None), [purple, teal, yellow]);
    assert_eq!(colors("v", Some([0.0, 5.0])), [purple, yellow, yellow]);
    assert_eq!(colors("z", Some([2.0, 0.0])), [yellow, teal, purple]);
    assert_eq!(clean(read("c_pe", None)).colors.unwrap()[1], Look::GREY);
    let error = read("energy", None).unwrap_err().to_string();
    assert!(error.contains("line 9: there is no column `energy`") && error.contains("`c_pe`"));
}

#[test]
fn far_particles_keep_their_detail() {
    let set = particles("a.xyz", "4500000.001 600000 10\n4500000.003 600000 10\n");
    assert!((set.centers[1][0] - set.centers[0][0] - 0.002).abs() < 1e-7);
    assert!((set.offset.x + f64::from(set.centers[0][0]) - 4_500_000.001).abs() < 1e-7);
}

#[test]
fn faults_name_their_line() {
    let dump = dump_frame(UNIT_BOX, "type x y z", &["1 0 0 0", "1 1 1 1"]);
    for (old, new, message) in [
        ("\n2\n", "\n1000000000000\n", "line 4: 1000000000000 atoms are more than the limit"),
        ("\n2\n", "\n3\n", "line 12: the file ends after 2 of its 3 atom records"),
        ("\n2\n", "\n1\n", "line 11: there are more atom records than the 1 declared"),
        ("1 1 1 1", "1 1 1", "line 11: column `z`: the line ends"),
        ("1 1 1 1", "1 1 1 1 1", "line 11: more values than the 4 columns"),
        ("1 1 1 1", "1 1 -nan 1", "line 11: a coordinate is NaN"),
        ("x y z", "a b c", "line 9: no columns give the position"),
        ("x y z", "x y zeta", "line 9: no columns give the position"),
        ("OF ATOMS", "OF ENTRIES", "line 3: expected a dump of atoms"),
    ] {
        assert_error("a.dump", dump.replace(old, new), message);
    }
    for (text, message) in [
        ("1000000000000\n\nH 0 0 0", "line 1: 1000000000000 atoms are more"),
        ("1\nProperties=pos:R:4000000000\n", "line 2: 4000000000 columns are more"),
        ("1\n\nH 0 \x1b[2J 0", "line 3: column `y`: expected a number, found `\u{fffd}[2J`"),
    ] {
        assert_error("a.xyz", text, message);
    }
}

#[test]
fn momenta_are_divided_by_the_files_or_the_elements_mass() {
    let expected = [[1.0, 0.0, 0.0], [0.0, -2.0, 0.0]];
    for text in [
        "species:S:1:pos:R:3:momenta:R:3\nO 0 0 0 15.999 0 0\nH 1 0 0 0 -2.016 0",
        "Z:I:1:pos:R:3:momenta:R:3\n8 0 0 0 15.999 0 0\n1 1 0 0 0 -2.016 0",
        "species:S:1:pos:R:3:momenta:R:3:masses:R:1\nO 0 0 0 2 0 0 2\nH 1 0 0 0 -6 0 3",
    ] {
        let sample = Sample::new("a.xyz", format!("2\nProperties={text}"));
        let options = ParticleOptions { color_by: Some("speed".into()), ..Default::default() };
        assert_eq!(clean(sample.particles(&options)).velocities.unwrap(), expected);
        let survey = ParticleFile::open(&sample.path).unwrap().survey(&options, QUIET);
        assert_eq!(survey.color_range.unwrap().map(|speed| speed as f32), [1.0, 2.0]);
    }
    let sample = Sample::new("a.xyz", "1\nProperties=pos:R:3:momenta:R:3\n0 0 0 1 0 0");
    assert!(sample.particles(&Default::default()).unwrap().warnings[0].contains("stand still"));
}

#[test]
fn the_components_that_a_velocity_lacks_are_zero() {
    let velocities = |name, text: &str| particles(name, text).velocities.unwrap();
    let dump = |columns| dump_frame(UNIT_BOX, columns, &["0 0 3 4"]);
    assert_eq!(velocities("a.dump", &dump("x y vx vy")), [[3.0, 4.0, 0.0]]);
    assert_eq!(velocities("a.dump", &dump("x y z vz")), [[0.0, 0.0, 4.0]]);
    assert_eq!(velocities("a.xyz", "1\nProperties=pos:R:2:velo:R:2\n0 0 3 4"), [[3.0, 4.0, 0.0]]);
}

fn atoms_in_a_row(names: &str) -> Particles {
    let rows: String = names.split(' ').zip(0..).map(|(it, x)| format!("{it} {x} 0 0\n")).collect();
    particles("a.xyz", format!("{}\n\n{rows}", rows.lines().count()))
}

#[test]
fn a_name_is_read_in_the_company_that_it_keeps() {
    for (names, symbols) in [
        ("C CA", "C C"),
        ("N CA C O CD HG11 HE1 NE2 ND1 1HB OXT SG", "N C C O C H H N N H O S"),
        ("CA CB", "C C"),
        ("c3 ca os ho", "C C O H"),
        ("C CA FE ZN NA CL SE SOD CLA", "C C Fe Zn Na Cl Se Na Cl"),
        ("CA CL", "Ca Cl"),
        ("CD HG TE HE", "Cd Hg Te He"),
    ] {
        assert_eq!(atoms_in_a_row(names), atoms_in_a_row(symbols), "{names}");
    }
    assert_eq!(srgb(&atoms_in_a_row("Ca C O"))[0], [0x3d, 0xff, 0]);
    for beads in ["A B C", "A B C D E F G H", "S M L", "BB SC1 W NA CL"] {
        let radii = atoms_in_a_row(beads).radii;
        assert!(radii.iter().all(|&radius| radius == radii[0]), "{beads}");
    }
}

#[test]
fn an_unknown_name_takes_nothing_from_the_atoms_beside_it() {
    let atoms = "OW 0 0 0\nHW1 0.76 0.59 0\nHW2 -0.76 0.59 0\n";
    let water = particles("a.xyz", format!("3\n\n{atoms}"));
    for name in ["MW", "M", "EPW", "Q1", "site"] {
        let with_site = particles("a.xyz", format!("4\n\n{atoms}{name} 0 0.15 0\n"));
        assert_eq!(srgb(&with_site)[..3], srgb(&water));
        assert_eq!(with_site.radii[..3], water.radii);
        assert!(0.15 + with_site.radii[3] < water.radii[0]);
    }
}

#[test]
fn extended_xyz_reads_as_in_ase() {
    let expected = particles("a.xyz", "2\n\nO 0 0 0\nH 1 2 3\n");
    let forces = "O 9 9 9 0 0 0\nH 8 8 8 1 2 3";
    for frame in [
        "Properties=Z:I:1:pos:R:3\n8 0 0 0\n1 1 2 3".into(),
        format!("\"Properties\"=\"species:S:1:force:R:3:pos:R:3\"\n{forces}"),
        format!("note=\"see Properties=x\" Properties = species:S:1:force:R:3:pos:R:3\n{forces}"),
        format!("Bob's Properties={{species:S:1:f:R:3:pos:R:3}} a=\"\\\" Properties=x\"\n{forces}"),
        "\nO 0 0 0\nH 1 2 3\nVEC1 3 0 0\nVEC2 0 4 0\nVEC3 0 0 5".to_string(),
    ] {
        let sample = Sample::new("a.xyz", format!("2\n{frame}\n").repeat(2));
        let mut file = ParticleFile::open(&sample.path).unwrap();
        assert_eq!(clean(file.particles(1, &Default::default())), expected, "{frame}");
    }
    for frame in [
        "Lattice=\"3 0 0 1 4 0 0 0 5\"\nO 0 0 0",
        "Lattice=[[3, 0, 0], [1, 4, 0], [0, 0, 5]]\nO 0 0 0",
        "\nO 0 0 0\nVEC1 3 0 0\nVEC2 1 4 0\nVEC3 0 0 5",
    ] {
        let sample = Sample::new("a.xyz", format!("1\n{frame}"));
        let survey = ParticleFile::open(&sample.path).unwrap().survey(&Default::default(), QUIET);
        assert_eq!(survey.simulation_box.unwrap().max, [4.0, 4.0, 5.0].into());
    }
}

#[test]
fn a_scans_colours_are_found_among_its_other_columns() {
    for row in [
        "100 RGB",
        "-1203 RGB",
        "0.5 RGB",
        "RGB 0.5",
        "RGB 255",
        "RGB 0 0 1",
        "0 0.6 0.8 RGB",
        "0 0 1 RGB",
        "7 RGB 0 0.6 0.8",
        "RGB 255 0 0.6 0.8",
        "0.5 0 0.6 0.8 RGB",
    ] {
        let rows =
            ["255 0 0", "10 20 30"].map(|rgb| format!("1 2 3 {}\n", row.replace("RGB", rgb)));
        let loaded = Sample::new("a.xyz", rows.concat()).particles(&Default::default()).unwrap();
        assert_eq!(srgb(&loaded.model), [[255, 0, 0], [10, 20, 30]], "{row}");
        let is_ambiguous = ["100 RGB", "7 RGB 0 0.6 0.8"].contains(&row);
        assert_eq!(loaded.warnings.len(), usize::from(is_ambiguous), "{row}");
    }
}

#[test]
fn splats_have_their_colours_and_ellipsoids_a_warning() {
    let more =
        ["f_dc_0", "f_dc_1", "f_dc_2", "scale_0"].map(|name| format!("property float {name}\n"));
    let header = format!("element vertex 1\n{PLY_XYZ}{}", more.concat());
    let rows =
        [row("fffffff", &[0.0, 0.0, 0.0, 9.0, -0.6 * std::f64::consts::PI.sqrt(), -9.0, 1.0])];
    let splats = Sample::new("a.ply", ply_file("ascii", &header, &rows));
    let splats = splats.particles(&Default::default()).unwrap();
    assert_eq!(srgb(&splats.model), [[255, 51, 0]]);
    assert!(splats.warnings[0].ends_with("without regard to `scale_0`"));
    let dump = dump_frame(UNIT_BOX, "x y z shapex quatw c_orient[1]", &["0 0 0 1 1 1"]);
    let warnings = Sample::new("a.dump", dump).particles(&Default::default()).unwrap().warnings;
    assert!(warnings[0].ends_with("`shapex`, `quatw`, `c_orient[1]`"), "{warnings:?}");
}

#[test]
fn thirty_types_have_thirty_colours() {
    let types: Vec<String> = (1..=30).map(|number| number.to_string()).collect();
    let colors = std::collections::HashSet::<_>::from_iter(srgb(&atoms_in_a_row(&types.join(" "))));
    assert_eq!(colors.len(), 30);
}

#[test]
fn a_spreadsheets_cells_keep_their_columns() {
    let expected = particles("a.xyz", "1 2 3\n4 5 6\n");
    for text in [
        ",x,y,z\n0,1,2,3\n1,4,5,6",
        "x ,y ,z\n1 ,2 ,3\n,,\n4 ,5 ,6\n,,\n",
        "\"x\",\"y\",\"z\"\n\"1\",\"2\",\"3\"\n\"4\",\"5\",\"6\"",
        "\"1\"\t\"2\"\t\"3\"\n\"4\"\t\"5\"\t\"6\"",
        "note;x;y;z;w\n;1;2;3;9\nb;4;5;6;",
    ] {
        assert_eq!(particles("a.xyz", text), expected, "{text}");
    }
    assert_error("a.xyz", "1,2,3,9\n4,,6,9", "line 2: column `y`: expected a number, found `\"\"`");
    assert_error("a.xyz", "n/a 2 3 9\n4 5 6 9", "line 1: column `x`: expected a number");
}
