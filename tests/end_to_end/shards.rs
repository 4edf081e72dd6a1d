//! `--shard` and `merge`.

use std::fs;

use raytile::Registry;

use crate::harness::{Sandbox, repository_file};

fn sandbox() -> Sandbox {
    Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"))
}

#[track_caller]
fn render_part(sandbox: &Sandbox, options: &str) {
    sandbox.run(&format!("render scene.toml --size 150x67 {options}")).expect_success();
}

#[test]
fn seven_merged_shards_equal_one_render_for_every_strategy() {
    let sandbox = sandbox();
    for aa in Registry::default().strategy_names() {
        let options = format!("--aa {aa} --crop 3,5,140,60");
        for shard in 1..=7 {
            let machine = format!("--threads {} --tile {}", 1 + shard % 3, 16 * shard);
            render_part(&sandbox, &format!("{options} {machine} --shard {shard}/7 -o {shard}"));
        }
        for format in ["png", "exr"] {
            render_part(&sandbox, &format!("{options} -o whole.{format}"));
            sandbox.run(&format!("merge 4 7 1 3 2 6 5 -o merged.{format}")).expect_success();
            let read = |name| fs::read(sandbox.path(&format!("{name}.{format}"))).unwrap();
            assert!(read("merged") == read("whole"), "{aa} {format}");
        }
    }
}

#[test]
fn parts_have_names_of_their_own_by_default() {
    let sandbox = sandbox();
    render_part(&sandbox, "--shard 1/2");
    render_part(&sandbox, "--shard 2/2");
    assert_eq!(sandbox.files(), ["scene.1-of-2.part", "scene.2-of-2.part", "scene.toml"]);
}

#[test]
fn a_wrong_part_is_named_and_nothing_is_written() {
    let sandbox = sandbox();
    for options in
        ["1/2 -o one", "2/2 -o two", "2/2 -o seeded --seed 5", "2/2 -o plain --simd baseline"]
    {
        render_part(&sandbox, &format!("--shard {options}"));
    }
    sandbox.write("short", &fs::read(sandbox.path("two")).unwrap()[..2000]);
    let files = sandbox.files();
    for (parts, phrases) in [
        ("one", &["part 2/2 is missing"][..]),
        ("one two one", &["one repeats part 1/2"]),
        ("one short", &["short", "damaged"]),
        ("one seeded", &["seeded is from another render", "the seed"]),
        ("one absent", &["cannot read absent"]),
    ] {
        sandbox.run(&format!("merge {parts} -o out.png")).expect_failure(1, phrases);
    }
    if raytile::SimdLevel::best().has_fma() {
        sandbox.run("merge one plain -o out.png").expect_failure(1, &["fused multiply-add"]);
    }
    assert_eq!(sandbox.files(), files);
}

#[test]
fn wrong_usage_is_refused() {
    let sandbox = sandbox();
    sandbox.run("render scene.toml --shard 0/4").expect_failure(2, &["from 1"]);
    sandbox.run("render scene.toml --shard 1/4 -o ./scene.toml").expect_failure(2, &["an input"]);
    sandbox.run("merge -o out.png").expect_failure(2, &["PART"]);
}

#[test]
fn a_part_replaces_a_part_but_never_an_image() {
    let sandbox = sandbox();
    render_part(&sandbox, "-o whole.png");
    let outcome = sandbox.run("render scene.toml --size 150x67 --shard 1/2 -o whole.png");
    outcome.expect_failure(1, &["whole.png", "is an image"]);
    assert_eq!(sandbox.picture("whole.png").size(), [150, 67]);
    (0..2).for_each(|_| render_part(&sandbox, "--shard 1/2 -o part.png"));
}
