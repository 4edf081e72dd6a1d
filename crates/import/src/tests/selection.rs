use proptest::prelude::*;

use super::*;

fn sample() -> Sample {
    let rows = [
        "1 1 OW 0 0 0.1 -4 3 4 a",
        "2 2 HW1 1 0 20 -3 0 0 b",
        "3 2 Fe 2 0 40 -2 0 1 a",
        "4 3 O 3 0 60 nan 0 0 b",
    ];
    Sample::new(
        "a.dump",
        dump_frame(UNIT_BOX, "id type element x y z c_pe f_a[1] f_a[2] tag", &rows),
    )
}

fn keeping(condition: &str) -> ParticleOptions {
    ParticleOptions { selection: Some(condition.into()), ..ParticleOptions::default() }
}

#[test]
fn a_condition_keeps_whole_particles_as_they_were() {
    let (sample, all) = (sample(), clean(sample().particles(&keeping("1 < 2"))));
    for (condition, rows) in [
        ("c_pe > -3.5 and (type != 2 or z < 40)", &[1][..]),
        ("element == 'O'", &[0, 3]),
        ("\"h\" != element AND not tag = 'b'", &[0, 2]),
        ("id == 1 || id == 2 && z > 99", &[0]),
        ("10 < z <= 40", &[1, 2]),
        ("z <= 0.1", &[0]),
        ("id - 2 - 1 == 0 or id % 4 == 1 + 2 * -.5", &[2, 3]),
        ("-x^2 == -2**2 or 12 / id / 2 == 6e0", &[0, 2]),
        ("abs(c_pe) == sqrt(9) or f_a == 5", &[0, 1]),
        ("f_a[2] == 1 or `X` == 1", &[1, 2]),
        ("!(c_pe < 0)", &[3]),
    ] {
        let kept = clean(sample.particles(&keeping(condition)));
        let looks = |set: &Particles, row: usize| {
            (set.centers[row], set.radii[row], set.colors.as_ref().unwrap()[row])
        };
        let expected: Vec<_> = rows.iter().map(|&row| looks(&all, row)).collect();
        assert_eq!(
            Vec::from_iter((0..kept.centers.len()).map(|row| looks(&kept, row))),
            expected,
            "{condition}"
        );
    }
    assert!(sample.particles(&keeping("z > 99")).unwrap().warnings[0].contains("keeps none"));
    let cloud = Sample::new("a.obj", "v 0 0 0\nv 0 5 0\n").particles(&keeping("y > 1"));
    assert_eq!(clean(cloud).centers, [[0.0, 5.0, 0.0]]);
}

#[test]
fn a_mistake_is_pointed_at_and_the_columns_are_listed() {
    for (condition, marks, phrase) in [
        ("z < 4 and c_pee > 1", "          ^^^^^", "no column `c_pee`"),
        ("type == 1 or 2", "             ^", "expected a comparison"),
        ("(z < 4", "      ^", "expected `)`"),
        ("z <", "   ^", "expected a number or a column"),
        ("z < 4,5", "     ^", "has no meaning"),
        ("element == O", "^^^^^^^", "in quotes"),
        ("tag == 'é", "       ^", "not closed"),
        ("z < 'a'", "    ^^^", "`==` or `!=`"),
        ("(z < 1) + 1 > 0", "^^^^^^^", "expected a number"),
        ("sin(z) > 0", "^^^", "only functions"),
    ] {
        let message = sample().particles(&keeping(condition)).unwrap_err().message;
        let end = format!("\n    {condition}\n    {marks}\nthe columns are `id`, `type`, ");
        assert!(message.contains(phrase) && message.contains(&end), "{message}");
    }
}

#[test]
fn no_text_is_too_long_too_deep_or_too_odd() {
    let sample = sample();
    for piece in ["(", "-", "not ", "2^", "abs(", "x+"] {
        let error = sample.particles(&keeping(&piece.repeat(100_000))).unwrap_err();
        assert!(error.message.len() < 400 && error.message.contains("more than"), "{error}");
        sample.particles(&keeping(&piece.repeat(3000))).unwrap_err();
    }
    assert_eq!(
        clean(sample.particles(&keeping(&("x + ".repeat(3000) + "0 > 3000")))).centers.len(),
        2
    );
    let pieces = "x z type element speed 'O' ' \" ` ( ) < <= == != and or not ! - + * / ^ % 1 1e9 .5 abs é \n [ .";
    let pieces =
        prop::collection::vec(prop::sample::select(Vec::from_iter(pieces.split(' '))), 0..9);
    let texts = prop_oneof![pieces.prop_map(|pieces| pieces.join(" ")), ".{0,12}"];
    proptest!(repeatable(2000), |(text in texts)| {
        if let Err(error) = sample.particles(&keeping(&text)) {
            prop_assert!(error.message.contains("^\nthe columns are") || error.location.is_some());
        }
    });
}

#[test]
fn the_survey_bounds_what_is_kept_and_the_box_if_that_is_drawn() {
    let sample = sample();
    let survey = |options| ParticleFile::open(&sample.path).unwrap().survey(&options, QUIET);
    let options = ParticleOptions {
        radius: Some(1.0),
        radius_scale: Some(2.0),
        color_by: Some("id".into()),
        ..keeping("z == 40")
    };
    let kept = survey(options.clone());
    assert_eq!(
        (kept.bounds.min.z, kept.bounds.max.z, kept.color_range),
        (38.0, 42.0, Some([3.0; 2]))
    );
    assert_eq!(survey(ParticleOptions { cell: true, ..options }).bounds.min.z, 0.0);
}
