use std::{collections::HashMap, f64::consts::PI, sync::Arc};

use proptest::prelude::*;
use raytile_math::{Aabb, Point};
use raytile_model::{Form, Mesh, Object, Paint};

use crate::{Fault, Model, Origin, hull::hull, parse::parse, script::Script};

fn evaluate(text: &str, smooth: bool) -> Result<Model, Fault> {
    crate::evaluate(text, smooth, Origin { folder: "".as_ref(), openscad: Err(""), sources: None })
}

fn model(text: &str) -> Object {
    evaluate(text, false).unwrap().solid.unwrap_or(Form::Union(Vec::new()).into())
}

fn moved([x, y, z]: [f64; 3], child: &str) -> String {
    format!("multmatrix([[1,0,0,{x}], [0,1,0,{y}], [0,0,1,{z}], [0,0,0,1]]) {{ {child} }}")
}

fn mesh_of(object: &Object) -> &Arc<Mesh> {
    let Form::Mesh(mesh) = &object.form else { panic!("not a mesh: {:?}", object.form) };
    mesh
}

fn operands(object: &Object) -> &[Object] {
    match &object.form {
        Form::Union(of) | Form::Intersection(of) | Form::Difference(of) => of,
        form => panic!("not a boolean: {form:?}"),
    }
}

fn triangles(object: &Object) -> Vec<[Point; 3]> {
    let mesh = mesh_of(object);
    let point =
        |index: u32| Point::from(mesh.positions[index as usize].map(f64::from)) + mesh.offset;
    mesh.triangles.iter().map(|corners| corners.map(|i| object.transform * point(i))).collect()
}

fn bounds(text: &str) -> Aabb {
    Aabb::of_points(triangles(&model(text)).into_iter().flatten())
}

/// The volume of a mesh, which must run along each edge as often one way as the other.
fn volume(object: &Object) -> f64 {
    let mut balance = HashMap::new();
    let mut volume = 0.0;
    for corners @ [a, b, c] in triangles(object) {
        volume += a.coords.dot(&b.coords.cross(&c.coords)) / 6.0;
        let [a, b, c] = corners.map(|corner| <[f64; 3]>::from(corner).map(f64::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    assert!(balance.values().all(|count| *count == 0), "the mesh is open");
    volume
}

#[test]
fn meshes_are_closed_and_have_their_volumes() {
    let hexagon = 1.5 * 3_f64.sqrt();
    let ring = moved([2.0, 0.0, 0.0], "square(1);");
    let holes = [1.0, 3.0, 5.0].map(|x| moved([x, 1.0, 0.0], "square(1);")).concat();
    let plate = format!("difference() {{ square([7, 3]); {holes} }}");
    let mirror = "multmatrix([[-1,0,0,0], [0,1,0,0], [0,0,1,0], [0,0,0,1]])";
    let ell = "[0,0,0],[2,0,0],[2,1,0],[1,1,0],[1,2,0],[0,2,0],[0,1,0],[0,0,3]";
    let sides = "[7,1,0],[7,2,1],[7,3,2],[7,4,3],[7,5,4],[7,6,5],[7,0,6]";
    for (text, expected) in [
        ("cylinder($fn = 6, h = 2, r1 = 1, r2 = 1, center = true);".into(), 2.0 * hexagon),
        ("cylinder($fn = 6, h = 3, r1 = 0, r2 = 1);".into(), hexagon),
        // Two rings at ±45°, each a square of area 4.
        ("sphere($fn = 4, r = 2);".into(), 8.0 * 2_f64.sqrt()),
        (format!("polyhedron(points = [{ell}], faces = [[0,1,2,3,4,5,6],{sides}]);"), 3.0),
        (format!("hull() {{ cube(1); {} }}", moved([1.0, 1.0, 1.0], "cube(1);")), 4.0),
        (format!("linear_extrude(height = 2) {{ {plate} }}"), 36.0),
        (format!("linear_extrude(height = 3, scale = 0) {{ {plate} }}"), 18.0),
        ("linear_extrude(height = 2, scale = [1, 0], slices = 3) { square(1); }".into(), 1.0),
        (format!("linear_extrude(height = 1) {{ hull() {{ square(1); {ring} }} }}"), 3.0),
        (format!("linear_extrude(height = 1) {{ square(1); {mirror} {{ square(2); }} }}"), 5.0),
        (
            "linear_extrude(height = 1) { intersection() { square(2); circle($fn = 4); } }".into(),
            0.5,
        ),
        (
            "linear_extrude(height = 1) { polygon(points = [[0,0],[4,0],[0,4],[1,1],[2,1],[1,2]], \
                paths = [[2,1,0],[5,4,3]]); }"
                .into(),
            7.5,
        ),
        (format!("rotate_extrude($fn = 6) {{ {ring} }}"), 5.0 * hexagon),
        (format!("rotate_extrude(angle = -120, $fn = 6) {{ {ring} }}"), 5.0 * hexagon / 3.0),
        (
            format!("rotate_extrude(angle = 180, $fn = 6) {{ {mirror} {{ square(1); }} }}"),
            hexagon / 2.0,
        ),
    ] {
        let found = volume(&model(&text));
        assert!((found / expected - 1.0).abs() < 1e-5, "{text}: {found}, not {expected}");
    }
}

#[test]
fn a_twist_turns_clockwise_and_keeps_the_volume() {
    let text =
        "linear_extrude(height = 1, twist = 90, $fn = 0, $fa = 12, $fs = 0.1) { square([2, 1]); }";
    assert!((bounds(text).min - Point::new(0.0, -2.0, 0.0)).norm() < 1e-6);
    // Eight slices of four sides, and two ends.
    assert_eq!(triangles(&model(text)).len(), 2 * (8 * 4 + 2));
    let smooth = evaluate(text, true).unwrap().solid.unwrap();
    assert!((volume(&smooth) - 2.0).abs() < 0.01);
}

#[test]
fn facet_counts_follow_the_manual() {
    for (arguments, sides) in [
        ("$fn = 6, r = 9", 6),
        ("$fn = 1, r = 9", 3),
        ("$fn = 7.9, r = 9", 7),
        ("$fn = 0, $fa = 12, $fs = 2, r = 1", 5),
        ("$fn = 0, $fa = 12, $fs = 2, r = 5", 16),
        ("$fn = 0, $fa = 12, $fs = 2, r = 100", 30),
        ("$fn = undef, r = 100", 30),
    ] {
        let cylinder = model(&format!("cylinder({arguments});"));
        assert_eq!(mesh_of(&cylinder).positions.len(), 2 * sides, "{arguments}");
    }
    // A circle has a corner on +x; a full revolution has it on -x unless told where to start.
    assert_eq!(bounds("cylinder($fn = 3, r = 2);").max.x.round(), 2.0);
    assert_eq!(bounds("rotate_extrude($fn = 3) { square(2); }").min.x.round(), -2.0);
    assert_eq!(bounds("rotate_extrude(start = 0, $fn = 3) { square(2); }").max.x.round(), 2.0);
}

#[test]
fn smooth_makes_fine_shapes_true_and_leaves_polygons() {
    let text = "sphere($fn = 0); cylinder($fn = 40); cylinder($fn = 6);
        linear_extrude(height = 2) { difference() { square(3); circle(); } }
        hull() { sphere(); cube(0.1); }";
    let object = evaluate(text, true).unwrap().solid.unwrap();
    let [ball, rod, nut, plate, wrap] = operands(&object) else { panic!() };
    assert!(matches!(ball.form, Form::Sphere { radius: 1.0, .. }));
    assert!(matches!(rod.form, Form::Cone { radii: [1.0, 1.0], .. }));
    assert_eq!(mesh_of(nut).positions.len(), 12);
    assert!(mesh_of(nut).normals.is_none() && mesh_of(wrap).normals.is_some());
    assert!(matches!(operands(plate)[1].form, Form::Cone { to, .. } if to.z == 2.0));
    assert!((volume(wrap) / (4.0 / 3.0 * PI) - 1.0).abs() < 2e-3);
}

#[test]
fn a_plate_with_very_many_holes_is_a_difference_of_shared_prisms() {
    let holes: String = (0..1500).map(|x| moved([x.into(), 1.0, 0.0], "circle(0.25);")).collect();
    let text = format!("linear_extrude(2) {{ difference() {{ square([1500, 2]); {holes} }} }}");
    let plate = model(&text);
    let [slab, first, .., last] = operands(&plate) else { panic!() };
    assert!(matches!(plate.form, Form::Difference(_)) && volume(slab) == 6000.0);
    assert!(Arc::ptr_eq(mesh_of(first), mesh_of(last)));
}

#[test]
fn a_tapered_plate_keeps_thousands_of_holes_that_touch_at_their_corners() {
    let cells = (1..=80).flat_map(|x| (1..=80).map(move |y| [x, y, 0]));
    let holes: String = cells
        .filter(|[x, y, _]| (x + y) % 2 == 0)
        .map(|at| moved(at.map(f64::from), "square(1);"))
        .collect();
    let text =
        format!("linear_extrude(3, scale = 0.5) {{ difference() {{ square(82); {holes} }} }}");
    let expected = (82.0 * 82.0 - 3200.0) * 1.75;
    assert!((volume(&model(&text)) / expected - 1.0).abs() < 1e-4);
}

#[test]
fn a_heap_of_shapes_is_not_a_tangle() {
    let heap: String =
        (0..=2000).map(|i| moved([f64::from(i) / 2e3, 0.0, 0.0], "square(1);")).collect();
    assert!(
        (volume(&model(&format!("linear_extrude(3, scale = 0) {{ {heap} }}"))) - 2.0).abs() < 1e-5
    );
}

#[test]
fn prefixes_and_empty_operands_mean_what_they_do_in_openscad() {
    let side = |text: &str| match model(text).form {
        Form::Box { max, .. } => Some(max.x),
        Form::Union(of) if of.is_empty() => None,
        form => panic!("{form:?}"),
    };
    assert_eq!(side("difference() { %text(text = \"\\\"}\"); #cube(2); }"), Some(2.0));
    assert_eq!(side("cube(1); difference() { cube(2); !cube(3); } !cube(4);"), Some(3.0));
    assert_eq!(side("/* a */ difference() { cube(2); group(); cube(0); } // b"), Some(2.0));
    assert_eq!(side("difference() { group(); cube(2); }"), None);
    assert_eq!(side("intersection() { cube(2); group(); }"), None);
    assert_eq!(side("multmatrix([[1,0,0,0],[0,1,0,0],[0,0,0,0],[0,0,0,1]]) { cube(2); }"), None);
}

#[test]
fn the_outermost_colour_wins_and_is_srgb() {
    let text = "color([-1,-1,-1,1]) { color([1,0.5,0,1]) { color([0,0,1,1]) { cube(1); } } }";
    let Some(Paint::Plain([1.0, green, 0.0])) = model(text).look.paint else { panic!() };
    assert!((green - 0.214).abs() < 1e-3);
}

#[test]
fn equal_shapes_share_a_mesh() {
    let pair = "hull() {\n\tcylinder(r = 1);\n}";
    let text = format!(
        "sphere($fn = 9, r = 1); sphere($fn = 9, r = 2); {pair} {}",
        pair.replace('\t', " ")
    );
    let object = model(&text);
    for pair in operands(&object).chunks(2) {
        assert!(Arc::ptr_eq(mesh_of(&pair[0]), mesh_of(&pair[1])));
    }
}

#[test]
fn tolerance_covers_rounding_and_no_more() {
    let turn = |[c, s]: [f64; 2], child: &str| {
        format!("multmatrix([[{c},-{s},0,0], [{s},{c},0,0], [0,0,1,0], [0,0,0,1]]) {{ {child} }}")
    };
    let (once, twice) = ([0.866025, 0.5], [0.965926, 0.258819]);
    let text = turn(once, "cube(100);") + &turn(twice, &turn(twice, "cube(100);")) + "cube(1000);";
    let object = model(&text);
    let [first, second, typed] = operands(&object) else { panic!() };
    let corner = Point::new(100.0, 100.0, 100.0);
    let gap = (first.transform * corner - second.transform * corner).norm();
    let tolerance = first.tolerance.max(second.tolerance);
    assert!(0.0 < gap && gap < tolerance && tolerance < 1e-3, "{gap} {tolerance}");
    assert_eq!(typed.tolerance, 0.0);

    // In the plane, edges that were meant to be flush leave no sliver.
    let operands = turn(once, "square(100);") + &turn(twice, &turn(twice, "square([100, 50]);"));
    let half = model(&format!("linear_extrude(height = 1) {{ difference() {{ {operands} }} }}"));
    assert_eq!(mesh_of(&half).positions.len(), 8);
}

#[test]
fn what_cannot_be_built_is_refused_by_name_and_line() {
    let deep = "difference() { cube(1); ".repeat(200) + &"}".repeat(200);
    let points: Vec<_> = (0..5000).map(|i| [i % 2 * 99, i * 2027 % 5003]).collect();
    let tangle = format!("linear_extrude(1) {{ polygon({points:?}); }}");
    let teeth: Vec<_> = (0..60_000).map(|i| [i, 1 + i % 2 * 99_999]).chain([[60_000, 0]]).collect();
    let comb = format!("linear_extrude(1) {{ polygon({teeth:?}); }}");
    let bars = |along: fn(f64) -> [f64; 3], bar| -> String {
        (0..1000).map(|i| moved(along(f64::from(2 * i)), bar)).collect()
    };
    let grille = format!(
        "linear_extrude(1, scale = 2) {{ difference() {{ group() {{ {} }} {} }} }}",
        bars(|x| [x, 0.0, 0.0], "square([1, 2000]);"),
        bars(|y| [0.0, y, 0.0], "square([2000, 1]);"),
    );
    for (text, phrase) in [
        ("translate([1, 0, 0]) { cube(1); }", "`translate` is not supported"),
        ("minkowski() { difference() { cube(2); cube(1); } cube(1); }", "needed for `minkowski`"),
        ("minkowski() { square(1); polygon([[0,0],[4,0],[1,1],[0,4]]); }", "needed for `minkowski`"),
        ("resize([1, 1, 1]) { difference() { cube(2); cube([9, 9, 1], true); } }", "needed for `difference`"),
        (
            "linear_extrude(1) { text(text = \"a\");\ntext(text = \"b\"); }\nimport(file = \"a.stl\");
             hull() { difference() { cube(2); cube(1); } }",
            "needed for `difference` (line 5), `import` (line 4), `text` (lines 2, 3)",
        ),
        ("sphere(d = 2);", "unknown argument `d`"),
        ("sphere(r = nan);", "infinite or NaN"),
        ("sphere(r = 1e31);", "`r` must be a number"),
        ("sphere($fn = 1e9, r = 1);", "facets"),
        ("linear_extrude(twist = 1e20) { square(1); }", "facets"),
        ("polyhedron(points = [[0,0,0]], faces = [[0,1,2]]);", "no point 1"),
        ("rotate_extrude() { circle(r = 1); }", "one side"),
        ("circle(r = 1); cube(0);", "is 2D"),
        ("group() { cube(1);", "ends before"),
        ("cube(size = width);", "expected a value, found `width`"),
        (&deep, "`difference` is nested more than 120 levels deep"),
        (&tangle, "cross or crowd"),
        (&grille, "cross or crowd"),
        (&comb, "cross or crowd"),
    ] {
        let Err(error) = evaluate(&format!("\n{text}"), false) else { panic!("{text}") };
        assert!(error.message.contains(phrase), "{error:?}");
        assert!(error.span.start > 0);
    }
}

#[test]
fn groups_nest_without_limit() {
    let groups = "group() { render() {".repeat(25_000) + "cube(1);" + &"}".repeat(50_000);
    assert!(matches!(model(&groups).form, Form::Box { .. }));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// A small lattice is all shared planes, shared lines and repeated points.
    #[test]
    fn a_hull_is_closed_and_holds_every_point(lattice in prop::collection::vec([0..4, 0..4, 0..4], 0..60)) {
        let points: Vec<Point> = lattice.iter().map(|at| at.map(f64::from).into()).collect();
        let object = Object::from(Form::Mesh(Arc::new(hull(&points).into_mesh())));
        let faces = triangles(&object);
        prop_assert!(volume(&object) > 0.0 || faces.is_empty() && points.len() < 12);
        for [a, b, c] in faces {
            let normal = (b - a).cross(&(c - a));
            prop_assert!(normal.norm() > 0.0 && points.contains(&a));
            prop_assert!(points.iter().all(|point| normal.dot(&(point - a)) <= 0.0));
        }
    }

    #[test]
    fn extruded_squares_have_the_area_of_their_cells(
        squares in prop::collection::vec((any::<bool>(), [0..6, 0..6], [1..4, 1..4]), 1..12)
    ) {
        let (mut text, mut cells) = ("square(9);".to_owned(), [[true; 9]; 9]);
        for (adds, [x, y], [width, height]) in squares {
            let square = moved([x, y, 0].map(f64::from), &format!("square([{width}, {height}]);"));
            text = format!("{}() {{ {text} {square} }}", if adds { "union" } else { "difference" });
            for column in &mut cells[x as usize..][..width as usize] {
                column[y as usize..][..height as usize].fill(adds);
            }
        }
        let area = cells.as_flattened().iter().filter(|filled| **filled).count() as f64;
        let solid = model(&format!("linear_extrude(height = 1) {{ {text} }}"));
        prop_assert!((volume(&solid) - area).abs() < 1e-3);
        // Triangles that overlap or lie outside the outline would cancel in the volume.
        let on_floor = triangles(&solid).into_iter().filter(|corners| corners.iter().all(|at| at.z < 0.5));
        let floor: f64 = on_floor.map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum();
        prop_assert!((floor - area).abs() < 1e-3);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place(
        at: prop::sample::Index,
        length in 0..6_usize,
        patch in r#"[-\[\]{}();"=,.0e%!/*é]{0,3}|1e30|1e-300"#,
    ) {
        let mut text = format!(
            "difference() {{ hull() {{ sphere($fn = 5, r = 1); {} }} color([1, 0, 0, 1]) {{ \
                rotate_extrude(angle = 90) {{ polygon(points = [[0, 0], [1, 0], [0, 1]]); }} }} \
                linear_extrude(height = 1, twist = 9) {{ difference() {{ square(2); circle(1); }} }} }}",
            moved([1.0, 2.0, 3.0], "cylinder(h = 1, r1 = 1, r2 = 0);"),
        );
        let start = at.index(text.len());
        text.replace_range(start..text.len().min(start + length), &patch);
        if let Err(error) = evaluate(&text, false) {
            prop_assert!(text.get(error.span).is_some());
        }
    }
}

#[test]
fn an_allowed_error_gives_the_fewest_facets_that_keep_within_it() {
    for (radius, error) in [(10.0, 0.01), (3.0, 0.2), (500.0, 0.05)] {
        let rod =
            model(&format!("cylinder($fn = 0, $fe = {error}, $fa = 12, $fs = 2, r = {radius});"));
        let sides = mesh_of(&rod).facets.unwrap().sides;
        let sagitta = |sides: u32| radius * (1.0 - (PI / f64::from(sides)).cos());
        assert!(sagitta(sides) <= error && error < sagitta(sides - 1));
    }
    let sides = |text| mesh_of(&model(text)).facets.unwrap().sides;
    let texts =
        ["cylinder($fe = 9);", "cylinder($fn = 7, $fe = 0.01);", "cylinder($fe = 0, r = 99);"];
    assert_eq!(texts.map(sides), [5, 7, 30]);
}

#[test]
fn a_polyhedrons_points_may_lack_z_or_go_unused() {
    let tetrahedron = "polyhedron(points = [[0,0], [1,0], [0,1], [0,0,1], [9e9,9,9]],
        faces = [[0,1,2], [0,3,1], [1,3,2], [0,2,3]]);";
    for text in [tetrahedron.into(), format!("hull() {{ {tetrahedron} }}")] {
        assert!((volume(&model(&text)) - 1.0 / 6.0).abs() < 1e-6);
    }
}

#[test]
fn a_shape_that_is_not_finite_is_left_out_with_a_warning() {
    for node in [
        "sphere(r = inf);",
        "cube(size = [1, nan, 1]);",
        "cylinder(h = -inf);",
        "linear_extrude(1) { polygon(points = [[0,0], [1,0], [-nan,1]]); }",
        &moved([f64::NAN, 0.0, 0.0], "sphere(1);"),
    ] {
        let model = evaluate(&format!("cube(1); {node} {node}"), false).unwrap();
        assert!(matches!(model.solid.unwrap().form, Form::Box { .. }));
        assert!(
            matches!(&model.warnings[..], [it] if it.message.contains("NaN, so it is left out"))
        );
    }
}

#[test]
fn offsets_have_their_areas() {
    let frame = format!("difference() {{ square(10); {} }}", moved([3.0, 3.0, 0.0], "square(4);"));
    let octagon = 8.0 * (PI / 8.0).tan();
    let third = |x: f64, width: f64| moved([x, 0.0, 0.0], &format!("square([{width}, 10]);"));
    for (arguments, child, expected) in [
        ("r = 1, $fn = 8", "square(10);", 140.0 + 2.0 * 2_f64.sqrt()),
        ("delta = 1, chamfer = false", "square(10);", 144.0),
        ("delta = 1, chamfer = true", "square(10);", 140.0 + octagon),
        ("r = -1, $fn = 8", "square(10);", 64.0),
        ("r = -1, $fn = 8", &frame, 64.0 - 32.0 - 2.0 * 2_f64.sqrt()),
        ("delta = 3", &frame, 256.0),
        ("delta = -2", &frame, 0.0),
        ("r = -6", "circle(r = 5, $fn = 40);", 0.0),
        // Six digits leave a crack between these.
        ("delta = -1", &(third(0.0, 3.33333) + &third(3.33334, 6.66666)), 64.0),
    ] {
        let text = format!("linear_extrude(1) {{ offset({arguments}) {{ {child} }} }}");
        let found = evaluate(&text, false).unwrap().solid.map_or(0.0, |solid| volume(&solid));
        assert!((found - expected).abs() < 1e-3, "{text}: {found}, not {expected}");
    }
}

#[test]
fn a_rounded_right_angle_has_the_facets_that_openscad_gives_it() {
    for (sides, facets) in [(3, 1), (6, 1), (10, 2), (14, 4), (30, 7), (32, 8), (50, 12), (90, 23)]
    {
        let text = format!("linear_extrude(1) {{ offset(r = 3, $fn = {sides}) {{ square(4); }} }}");
        assert_eq!(mesh_of(&model(&text)).positions.len(), 2 * 4 * (facets + 1), "{sides}");
    }
}

#[test]
fn convex_sums_have_their_volumes() {
    let diamond = "cylinder($fn = 4, h = 1, r = 1);";
    for (text, expected) in [
        ("minkowski() { cube([1, 2, 3]); group(); cube(1); cube(1); }".into(), 60.0),
        (format!("minkowski() {{ cube(2); {diamond} }}"), 42.0),
        (
            format!(
                "minkowski() {{ hull() {{ cube(1); {} }} {diamond} }}",
                moved([1.0, 0.0, 0.0], "cube(1);")
            ),
            20.0,
        ),
        ("linear_extrude(1) { minkowski() { square(2); circle($fn = 4); } }".into(), 14.0),
    ] {
        let found = volume(&model(&text));
        assert!((found / expected - 1.0).abs() < 1e-5, "{text}: {found}, not {expected}");
    }
    let apart = model(&format!(
        "minkowski() {{ union() {{ cube(1); {} }} cube(1); }}",
        moved([9.0; 3], "cube(1);")
    ));
    assert_eq!(Vec::from_iter(operands(&apart).iter().map(|it| volume(it).round())), [8.0; 2]);
}

#[test]
fn resize_scales_to_the_exact_bounds_and_keeps_booleans_and_colours() {
    let size = |text| <[f64; 3]>::from(bounds(text).size()).map(|side| (side * 1e4).round() / 1e4);
    assert_eq!(size("resize([6, 0, 0], [0, 1, 0]) { cylinder($fn = 4); }"), [6.0, 6.0, 1.0]);
    assert_eq!(
        size("linear_extrude(1) { resize([2, 3, 0], [1, 1, 1]) { circle(); } }"),
        [2.0, 3.0, 1.0]
    );

    let text = "resize([8, 0, 0], [1, 1, 1]) { difference() {
        color([1, 0, 0]) { cube(2, true); } sphere(r = 1.3, $fn = 20); } }";
    let cage = model(text);
    let block = &operands(&cage)[0];
    assert!(block.look.paint.is_some());
    assert_eq!(block.transform * Point::new(1.0, 1.0, 1.0), Point::new(4.0, 4.0, 4.0));
}

#[test]
fn a_flat_design_is_a_thin_plate() {
    let plate = model("color([1, 0, 0]) { square([200, 50]); }");
    assert!(plate.look.paint.is_some() && (volume(&plate) - 200.0 * 50.0 * 2.0).abs() < 1e-2);
}

#[test]
#[cfg(unix)]
fn a_script_holds_only_what_was_parsed() {
    let script = |text: &str, has_raw_text| {
        let nodes = parse(text, has_raw_text).unwrap().nodes;
        Script::of(&nodes[0], &nodes, "/a \"b\"".as_ref(), &[]).map(|script| script.text)
    };
    assert_eq!(
        script(
            "hull() { /* include <x> */ %cube(1); import(file = \"c.stl\", timestamp = 9); }",
            false
        ),
        Ok("hull() {\nimport(file = \"/a \\\"b\\\"/c.stl\");\n}\n".into())
    );
    assert!(script("projection() { echo(1); }", false).is_err());
    for (printed, has_raw_text, meant) in [
        (r#"5" nail"#, false, r#"5\" nail"#),
        (r#"5\" nail"#, false, r#"5\" nail"#),
        (r"C:\new\", true, r"C:\\new\\"),
        (r#"a", b"#, true, r#"a\", b"#),
    ] {
        let found = script(&format!("text(text = \"{printed}\", size = 1);"), has_raw_text);
        assert_eq!(found, Ok(format!("text(text = \"{meant}\", size = 1.0);\n")));
    }
}

#[test]
fn the_islands_of_an_extruded_cutter_are_meshes_of_their_own() {
    let squares = [0.0, 2.0, 4.0].map(|x| moved([x, 0.0, 0.0], "square(1);")).concat();
    let extruded = moved([0.0, 0.0, 1.0], &format!("linear_extrude(height = 2) {{ {squares} }}"));
    assert!((volume(&model(&extruded)) - 6.0).abs() < 1e-5);

    let cut = model(&format!("difference() {{ cube(9); {extruded} }}"));
    let islands = operands(&operands(&cut)[1]);
    assert_eq!(islands.len(), 3);
    for island in islands {
        let bounds = Aabb::of_points(triangles(island).into_iter().flatten());
        assert!((volume(island) - 2.0).abs() < 1e-5 && (bounds.min.z - 1.0).abs() < 1e-5);
    }
}
