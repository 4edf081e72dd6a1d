//! `raytile bench`, apart from its statistics, which have tests of their own.

use std::fs;

use serde_json::{Value, json};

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
        assert!(
            scene["seconds"]["cpu"].is_f64() && scene["peak_memory_bytes"].as_u64() > Some(1 << 20)
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn stats_tell_what_the_process_used() {
    let sandbox = sandbox();
    let small = sandbox.stats("scene.toml --size 16x16 --threads 1");
    assert!(small["seconds"]["cpu"].as_f64() > Some(0.0));
    assert!((small["parallelism"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    // A band of sixteen rows is held whole, at three bytes a pixel.
    let large = sandbox.stats("scene.toml --size 400000x16 --aa none --threads 1 -o large.ppm");
    let peak = |stats: &Value| stats["peak_memory_bytes"].as_u64().unwrap();
    assert!(peak(&large) > peak(&small) + 10_000_000 && peak(&large) < 1 << 30);
}

#[test]
fn a_sweep_compares_each_count_with_the_fewest() {
    let outcome =
        sandbox().run("bench scene.toml --budget 0 --size 16x8 --threads 3,1,2,3 --json -");
    assert!(
        ["speed-up", "efficiency", "serial share"].iter().all(|word| outcome.stderr.contains(word))
    );
    let report: Value = serde_json::from_str(&outcome.expect_success()).unwrap();
    let scenes = report["scenes"].as_array().unwrap();
    assert_eq!(scenes.iter().map(|scene| &scene["threads"]).collect::<Vec<_>>(), [1, 2, 3]);
    let wall = |scene: &Value| scene["seconds"]["total"].as_f64().unwrap();
    let efficiency = wall(&scenes[0]) / wall(&scenes[2]) / 3.0;
    assert!((scenes[2]["efficiency"].as_f64().unwrap() / efficiency - 1.0).abs() < 1e-9);
    sandbox().run("bench --threads 1,0").expect_failure(2, &["--threads"]);
}

mod history {
    use super::*;

    const RECORD: &str = "bench scene.toml --budget 0 --size 16x8 --record times.jsonl";

    fn read(sandbox: &Sandbox, name: &str) -> String {
        fs::read_to_string(sandbox.path(name)).unwrap()
    }

    /// A line of a history. Only processor time varies.
    fn line(day: usize, cpu: f64, processor: &str) -> String {
        let seconds = json!({ "load": 0, "build": 0, "render": 1, "total": 1, "cpu": cpu });
        let machine = json!({ "processor": processor, "os": "", "architecture": "", "threads": 2, "simd": "" });
        let scene =
            json!({ "name": "<i>", "threads": 2, "seconds": seconds, "peak_memory_bytes": 1e7 });
        let record = json!({
            "date": format!("2030-01-{day:02}T00:00:00Z"),
            "label": format!("<script>{day}"),
            "commit": "</title>&",
            "machine": machine,
            "options": ["<u>"],
            "scenes": [scene],
        });
        format!("{record}\r\n")
    }

    fn plot(lines: impl Iterator<Item = String>) -> String {
        let sandbox = Sandbox::new();
        sandbox.write("times.jsonl", format!("\u{feff}{}", lines.collect::<String>()));
        sandbox.run("bench --history times.jsonl -o page.html").expect_success();
        read(&sandbox, "page.html")
    }

    #[test]
    fn a_step_is_marked_at_its_run_and_all_text_stays_text() {
        let page =
            plot((1..=12).rev().map(|day| line(day, if day < 8 { 1.0 } else { 1.2 }, "<s>")));
        assert_eq!(page.matches(r#"class="step "#).count(), 1);
        assert!(
            page.contains("<td>2030-01-08T00:00:00Z · &lt;script&gt;8 · &lt;/title&gt;&amp;<td>")
        );
        assert!(page.contains("+20%"));
        assert!(
            !["<script", "<i>", "<u>", "<s>", "src=", "href="].iter().any(|tag| page.contains(tag))
        );
    }

    #[test]
    fn a_change_of_machine_is_no_step() {
        let page = plot(
            (1..=12).map(|day| if day < 8 { line(day, 1.0, "a") } else { line(day, 2.0, "b") }),
        );
        assert!(!page.contains(r#"class="step "#));
        assert_eq!(page.matches("<polyline").count(), 2 * 3);
    }

    #[test]
    fn a_line_that_was_cut_short_is_reported_and_spoils_no_other() {
        let sandbox = sandbox();
        sandbox.run(&format!("{RECORD} --label first --commit abc")).expect_success();
        let whole = read(&sandbox, "times.jsonl");
        let record: Value = serde_json::from_str(&whole).unwrap();
        assert!(record["label"] == "first" && record["commit"] == "abc");
        assert!(record["date"].as_str() > Some("2025") && record["machine"]["os"].is_string());

        let damaged = format!("{whole}=======\n{}", &whole[..100]);
        sandbox.write("times.jsonl", &damaged);
        sandbox.run(&format!("{RECORD} --label second")).expect_success();
        assert!(read(&sandbox, "times.jsonl").starts_with(&(damaged + "\n{")));
        let warnings =
            ["times.jsonl:2:1: the line is damaged", "times.jsonl:3:100: the line is cut"];
        sandbox.run("bench --history times.jsonl").expect_failure(0, &warnings);
        let page = read(&sandbox, "times.html");
        assert!(page.contains("first · abc") && page.contains("second"));
    }

    #[test]
    fn other_files_are_left_alone() {
        let sandbox = sandbox();
        let scene = read(&sandbox, "scene.toml");
        sandbox.write("empty.html", "");
        sandbox
            .run("bench --record scene.toml")
            .expect_failure(1, &["scene.toml:1: this is no history"]);
        sandbox.run("bench --history scene.toml").expect_failure(1, &["no history"]);
        sandbox.run("bench --history empty.html").expect_failure(2, &["also an input"]);
        sandbox.run("bench --history empty.html -o scene.toml").expect_failure(1, &["no runs"]);
        sandbox.run("bench --record a.json --json a.json").expect_failure(2, &["overwrite"]);
        assert_eq!(read(&sandbox, "scene.toml"), scene);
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

    /// No noise reaches a thousandfold, so under this threshold a verdict owes nothing to timing.
    const LENIENT: &str = "--threshold 100000";

    #[test]
    fn a_build_that_does_far_less_work_shows_this_one_slower() {
        let outcome = compare(
            r#"raytile render --quiet --stats=- -o "$5" scene.toml --size 32x24"#,
            "--spp 16384",
        );
        outcome.expect_failure(1, &["slower on scene.toml"]);
        assert!(outcome.stdout.contains("SLOWER") && outcome.stdout.contains("changed"));
    }

    #[test]
    fn a_build_with_the_stats_of_the_first_release_can_be_compared() {
        let script = r#"
            raytile "$@" > stats
            echo '{ "width": 32, "height": 24, "threads": 1, "simd": "avx2", "camera_rays": 1,
                "culled_rays": 0, "secondary_rays": 0, "resumed_pixels": 0,
                "seconds": { "load": 1, "build": 1, "render": 1, "total": 3 } }'
        "#;
        let table = compare(script, &format!("--markdown {LENIENT}")).expect_success();
        assert!(table.starts_with("| scene") && table.contains("same | no slower |"), "{table}");
    }

    #[test]
    fn a_build_that_is_far_more_parallel_shows_this_one_up() {
        let script = r#"raytile "$@" | sed 's/"parallelism": [0-9.]*/"parallelism": 1e12/'"#;
        let outcome = compare(script, LENIENT);
        outcome.expect_failure(1, &["less parallel"]);
        assert!(outcome.stdout.contains("LESS PARALLEL"));
    }

    #[test]
    fn each_process_has_its_own_peak_of_memory() {
        let script = r#"raytile render -q scene.toml --size 1000000x16 --aa none -o large.ppm; raytile "$@""#;
        let outcome = compare(script, "--budget 0 --threads 1 --json -");
        let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
        let ratio = &report["scenes"][0]["against"]["memory_ratio"];
        assert!(ratio["estimate"].as_f64().unwrap() < 0.5, "{ratio}");
    }

    #[test]
    fn too_little_evidence_has_a_status_of_its_own() {
        compare(r#"raytile "$@""#, "--budget 0").expect_failure(3, &["no verdict", "--budget"]);
    }

    #[test]
    fn a_build_that_fails_is_quoted() {
        compare("echo broken >&2; exit 1", "").expect_failure(1, &["./other", "broken"]);
    }
}
