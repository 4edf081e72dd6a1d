//! `raytile bench`, apart from its statistics, which have tests of their own.

use serde_json::Value;

use crate::harness::{Sandbox, repository_file};

fn sandbox() -> Sandbox {
    Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"))
}

#[test]
fn the_suite_takes_the_options_of_render_and_describes_the_machine() {
    let json = sandbox().run("bench --budget 0 --size 16x8 --spp 3 --threads 1 --json -");
    let report: Value = serde_json::from_str(&json.expect_success()).unwrap();
    assert_eq!(report["machine"]["threads"], 1);
    let scenes = report["scenes"].as_array().unwrap();
    assert!(scenes.len() >= 5);
    for scene in scenes {
        assert_eq!(scene["camera_rays"], 16 * 8 * 3, "{scene}");
        assert!(scene["seconds"]["total"].as_f64() > Some(0.0));
    }
}

#[cfg(unix)]
mod against {
    use std::process::Command;

    use super::*;
    use crate::harness::{BINARY, Outcome};

    /// Compares with a script in which `raytile` is the binary under test.
    fn compare(script: &str, options: &str) -> Outcome {
        let sandbox = sandbox();
        sandbox.write("script", format!("#!/bin/sh\nraytile() {{ '{BINARY}' \"$@\"; }}\n{script}"));
        // A file that this process wrote may still be open in another test's child.
        let mut install = Command::new("install");
        install.args([sandbox.path("script"), sandbox.path("other")]).status().unwrap();
        sandbox.run(&format!("bench scene.toml --size 32x24 --against other {options}"))
    }

    #[test]
    fn a_build_that_does_far_less_work_shows_this_one_slower() {
        let outcome = compare(
            r#"raytile render --quiet --stats=- -o "$5" scene.toml --size 32x24"#,
            "--spp 4096",
        );
        outcome.expect_failure(1, &["slower on scene.toml"]);
        assert!(outcome.stdout.contains("SLOWER") && outcome.stdout.contains("changed"));
    }

    #[test]
    fn a_slow_build_with_the_same_pixels_lets_this_one_pass() {
        let table = compare(r#"sleep 0.1; raytile "$@""#, "--markdown").expect_success();
        assert!(table.starts_with("| scene") && table.contains("same |"), "{table}");
    }

    #[test]
    fn too_little_evidence_is_no_pass() {
        compare(r#"raytile "$@""#, "--budget 0").expect_failure(1, &["no verdict", "--budget"]);
    }

    #[test]
    fn a_build_that_fails_is_quoted() {
        compare("echo broken >&2; exit 1", "").expect_failure(1, &["./other", "broken"]);
    }
}
