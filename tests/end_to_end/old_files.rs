//! Parts and saved work that release 0.1.0 wrote. `old_files/scene.toml` says how.

use std::{fs, path::Path};

use crate::harness::Sandbox;

fn old_files() -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/end_to_end/old_files");
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

#[test]
fn its_parts_merge_into_the_picture_that_it_made() {
    let sandbox = old_files();
    sandbox.run("merge 2.part 1.part -o merged.png").expect_success();
    let [merged, whole] =
        ["merged.png", "whole.png"].map(|name| image::open(sandbox.path(name)).unwrap());
    assert!(merged == whole && merged.color() == image::ColorType::Rgba16);

    sandbox.run("render scene.toml --shard 2/2 -o 2.part").expect_success();
    sandbox.run("merge 1.part 2.part -o merged.png").expect_failure(1, &["pixel version"]);
}

#[test]
fn its_saved_work_is_left_for_it_to_finish() {
    let sandbox = old_files();
    let saved = || {
        ["draft", "resume"]
            .map(|kind| fs::read(sandbox.path(&format!("slow.png.raytile-{kind}"))).unwrap())
    };
    let before = saved();
    for command in ["render scene.toml", "render scene.toml --crop 0,0,9,9"] {
        let outcome = sandbox.run(&format!("{command} -o slow.png"));
        outcome.expect_warning(&["slow.png.raytile-resume", "finish it with raytile 0.1.0"]);
        assert!(saved() == before && !outcome.stderr.contains("resuming"));
    }
}
