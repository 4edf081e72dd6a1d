//! Size and nesting.

use std::sync::Arc;

use raytile_model::{self as model, MAX_DEPTH};
use raytile_scene::{Document, MAX_TEXT_SIZE, Names, Syntax};

use crate::{assert_refused, lower, parse, toml};

/// An object that nests `levels` deep through named shapes.
fn chain(levels: usize) -> String {
    let link =
        |level| format!("shapes.s{level} = {{ type = 'instance', shape = 's{}' }}\n", level - 1);
    let links: String = (2..levels).map(link).collect();
    let top = format!("objects = [{{ type = 'instance', shape = 's{}' }}]", levels - 1);
    format!("{top}\nshapes.s1 = {{ type = 'sphere', radius = 1 }}\n{links}")
}

#[test]
fn nesting_is_allowed_up_to_the_limit_exactly() {
    assert_eq!(lower(&toml(&chain(MAX_DEPTH))).unwrap().objects.len(), 1);
    assert_refused(parse(&chain(MAX_DEPTH + 1), Syntax::Toml), 1, &["more than 256 levels"]);
    let error = parse(&chain(5000), Syntax::Toml).unwrap_err();
    assert!(error.to_string().contains("more than 256 levels"));
}

#[test]
fn the_deepest_scene_around_the_deepest_model_fits_a_threads_stack() {
    let file = tempfile::NamedTempFile::with_suffix(".csg").unwrap();
    for (open, close) in [
        ("hull() {".repeat(120) + "cube(1);", 120),
        ("difference() { cube(1);".repeat(120), 120),
        (
            "linear_extrude(height = 1) {".to_owned() + &"intersection() { square(1);".repeat(119),
            120,
        ),
    ] {
        std::fs::write(file.path(), open + &"}".repeat(close)).unwrap();
        let model = format!("'model', file = '{}'", file.path().display());
        let text = chain(MAX_DEPTH).replace("'sphere', radius = 1", &model);
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        let job = thread.spawn(move || lower(&toml(&text)).unwrap().files.len());
        assert_eq!(job.unwrap().join().unwrap(), 1);
    }
}

#[test]
fn text_too_deep_to_parse_points_to_named_shapes() {
    let nest = |open: &str, close: &str, levels| open.repeat(levels) + &close.repeat(levels);
    let dotted = format!("{{ {}a = [", "a.".repeat(75));
    for (text, syntax) in [
        (format!("objects = [{}]", nest("{ type = 'union', of = [", "] }", 20_000)), Syntax::Toml),
        (format!("objects = [{}]", nest(&dotted, "] }", 38)), Syntax::Toml),
        (format!("[objects{}]", ".of".repeat(20_000)), Syntax::Toml),
        (nest("{\"of\": [", "]}", 20_000), Syntax::Json),
    ] {
        let report = parse(&text, syntax).unwrap_err().to_string();
        assert!(report.contains("named shapes") && report.len() < 2000, "{report}");
    }
}

#[test]
fn a_shape_that_contains_itself_is_refused() {
    let text = "
        shapes.a = { type = 'instance', shape = 'b' }
        shapes.b = { type = 'union', of = [{ type = 'instance', shape = 'c' }] }
        shapes.c = { type = 'instance', shape = 'b' }";
    assert_refused(parse(text, Syntax::Toml), 3, &["contains itself: b → c → b"]);
}

#[test]
fn scales_may_not_overflow_by_nesting() {
    let text = chain(5).replace("'instance',", "'instance', scale = 1e10,");
    assert_refused(parse(&text, Syntax::Toml), 1, &["multiply"]);
}

#[test]
fn shapes_that_double_forty_times_are_shared() {
    let mut text = "objects = [{ type = 'instance', shape = 's40' }]\n".to_owned();
    text += "shapes.s0 = { type = 'sphere', radius = 1 }\n";
    for level in 0..40 {
        let below = format!("{{ type = 'instance', shape = 's{level}' }}");
        text += &format!("shapes.s{} = {{ type = 'union', of = [{below}, {below}] }}\n", level + 1);
    }
    let shape_of = |object: &model::Object| match &object.form {
        model::Form::Instance(shape) => shape.clone(),
        _ => panic!("not an instance"),
    };
    let mut shape = shape_of(&lower(&toml(&text)).unwrap().objects[0]);
    for _ in 0..40 {
        let model::Form::Union(pair) = &shape.form else { panic!("not a union") };
        assert!(Arc::ptr_eq(&shape_of(&pair[0]), &shape_of(&pair[1])));
        shape = shape_of(&pair[0]);
    }
}

#[test]
fn empty_and_oversized_files_are_refused() {
    let file = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    let error = Document::open(file.path(), &Names::default()).unwrap_err();
    assert!(error.to_string().contains("is empty"), "{error}");
    file.as_file().set_len(MAX_TEXT_SIZE as u64 + 1).unwrap();
    let error = Document::open(file.path(), &Names::default()).unwrap_err();
    assert!(error.to_string().contains("limit of 64 MiB"), "{error}");
}
