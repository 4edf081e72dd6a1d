use raytile_settings::ColorMap;

use super::*;

fn figure(
    sample: &Sample,
    frame: u32,
    options: &ParticleOptions,
) -> Result<Loaded<Figure>, ReadError> {
    ParticleFile::open(&sample.path)?.read(frame, options, QUIET)
}

fn swatch_names(figure: &Figure) -> Vec<&str> {
    let Some(Legend::Swatches(swatches)) = &figure.legend else { panic!("no swatches") };
    swatches.iter().map(|(name, _)| &**name).collect()
}

#[test]
fn a_name_or_a_type_comes_before_an_element_and_the_legend_says_so() {
    let rows = ["1 OW 0 0 0", "2 HW1 1 0 0", "2 HW2 0 1 0", "3 H 5 0 0"];
    let sample = Sample::new("a.dump", dump_frame(UNIT_BOX, "type element x y z", &rows));
    let look = |grey: Option<f32>, radius| KindLook { color: grey.map(|grey| [grey; 3]), radius };
    let kinds = [
        ("H", look(Some(0.5), Some(0.25))),
        ("HW2", look(None, Some(3.0))),
        ("3", look(Some(0.0), None)),
    ];
    let kinds = kinds.map(|(name, look)| (name.to_owned(), look)).into();
    let mut options = ParticleOptions {
        kinds,
        radius: Some(1.0),
        radius_scale: Some(2.0),
        legend: true,
        ..Default::default()
    };
    let shown = clean(figure(&sample, 0, &options));
    assert_eq!(shown.particles.radii, [2.0, 0.5, 6.0, 0.5]);
    assert_eq!(swatch_names(&shown), ["type 3", "H", "O"]);
    assert_eq!(shown.particles.colors.unwrap()[1..], [[0.5; 3], [0.5; 3], [0.0; 3]]);
    options.kinds.insert("Zr".into(), KindLook::default());
    assert!(figure(&sample, 0, &options).unwrap().warnings[0].contains("of the kind `Zr`"));
}

#[test]
fn a_legend_is_the_same_in_all_frames() {
    let sample = Sample::new("a.xyz", "1\n\nO 0 0 -1\n2\n\nO 0 0 0\nC 0 0 4\n");
    let options = ParticleOptions { legend: true, ..ParticleOptions::default() };
    assert_eq!(swatch_names(&clean(figure(&sample, 0, &options))), ["C", "O"]);
    for (map, range) in [(ColorMap::Magma, [-1.0, 4.0]), (ColorMap::BlueRed, [-4.0, 4.0])] {
        let options =
            ParticleOptions { color_by: Some("z".into()), color_map: map, ..options.clone() };
        let expected = Some(Legend::Scale { title: "z".into(), map, range });
        assert!((0..2).all(|frame| clean(figure(&sample, frame, &options)).legend == expected));
    }
    let [low, middle, high] = [0.0, 0.5, 1.0].map(|share| color_at(ColorMap::BlueRed, share));
    assert!(low[2] > low[0] && middle.iter().all(|&code| code > 235) && high[0] > high[2]);
}

#[test]
fn ellipsoids_are_read_in_each_spelling() {
    // Semi-axes of 2, 1 and ½, after a quarter turn about z; then a point.
    let xyz = "2\nProperties=pos:R:3:aspherical_shape:R:3:orientation:R:4\n0 0 0 2 1 .5 0 0 3 3\n9 0 0 0 0 0 0 0 0 0\n";
    let data = "\n2 atoms\n1 ellipsoids\n1 atom types\nAtoms\n\n5 1 1 1 0 0 0\n2 1 0 1 9 0 0\nEllipsoids\n\n5 4 2 1 1 0 0 1\n";
    let dump = |columns: &str, row: &str| {
        dump_frame(
            UNIT_BOX,
            &format!("x y z {columns}"),
            &[&format!("0 0 0 {row}"), "9 0 0 0 0 0 0 0 0 0"],
        )
    };
    for (name, text) in [
        ("a.xyz", xyz.into()),
        ("a.data", data.into()),
        ("a.dump", dump("shapex shapey shapez quatw quati quatj quatk", "4 2 1 1 0 0 1")),
        (
            "a.dump",
            dump("c_shape[1] c_shape[2] c_shape[3] c_q[1] c_q[2] c_q[3] c_q[4]", "2 1 .5 1 0 0 1"),
        ),
        (
            "a.dump",
            dump(
                "c_orient[1] c_orient[2] c_orient[3] c_orient[4] c_diameter[1] c_diameter[2] c_diameter[3]",
                "0 0 1 1 4 2 1",
            ),
        ),
    ] {
        let options = ParticleOptions { radius: Some(0.25), ..ParticleOptions::default() };
        let set = clean(Sample::new(name, &text).particles(&options));
        let shapes = set.ellipsoids.unwrap();
        assert_eq!(
            (set.radii, shapes[0].shares, shapes[1].shares),
            (vec![2.0, 0.25], [1.0, 0.5, 0.25], [1.0; 3])
        );
        assert!(shapes[0].axes().m21 > 0.9999, "{text}");
    }
    let negative = dump("shapex shapey shapez quatw quati quatj quatk", "4 -2 1 1 0 0 1");
    assert_error("a.dump", negative, "atom 1: a semi-axis is negative");
}

#[test]
fn arrays_give_what_a_file_does() {
    let options = ParticleOptions {
        bonds: Some(BondRule::Within(1.5)),
        color_by: Some("y".into()),
        selection: Some("x < 9".into()),
        ..Default::default()
    };
    let file = figure(&Sample::new("a.xyz", "0 0 0\n9 0 0\n0 1 0\n"), 0, &options);
    let positions = Items::Whole(vec![0, 0, 0, 9, 0, 0, 0, 1, 0]);
    let keyed = [("positions", Array::new(vec![3, 3], positions))].into();
    let arrays = Arrays { contents: Contents::Particles, keyed, columns: Default::default() };
    assert_eq!(clean(arrays.figure("dots".as_ref(), &options)), clean(file));
    let error = |radii: Vec<f32>| {
        let mut arrays = arrays.clone();
        arrays.keyed.insert("radii", Array::new(vec![radii.len()], Items::Single(radii)));
        arrays.figure("dots".as_ref(), &options).unwrap_err().to_string()
    };
    assert_eq!(
        error(vec![1.0]),
        "dots: `radii` has the shape (1,); expected (3,) or a single value"
    );
    assert!(error(vec![1.0, f32::NAN, 1.0]).starts_with("dots: `radii[1]` is NaN"));
}
