//! `raytile compare`.

use std::fs;

use raytile::Registry;
use serde_json::Value;

use crate::harness::{Sandbox, repository_file};

const QUICKLY: &str = "--size 48x36 --spp 16 --runs 2";

fn report(sandbox: &Sandbox, folder: &str) -> (Value, String) {
    let read = |file| fs::read_to_string(sandbox.path(folder).join(file)).unwrap();
    (serde_json::from_str(&read("report.json")).unwrap(), read("report.html"))
}

#[test]
fn every_strategy_is_in_the_table_the_json_and_the_page() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/checker.toml"));
    let table = sandbox.run(&format!("compare scene.toml {QUICKLY}")).expect_success();
    let (json, page) = report(&sandbox, "scene-compare");
    let results = json["results"].as_array().unwrap();
    assert_eq!(table.split_once("\n\n").unwrap().1.lines().count(), 1 + results.len());
    assert_ne!(json["seed"], json["reference_seed"]);
    for aa in Registry::default().strategy_names() {
        assert!(
            table.contains(&format!("\n{aa}")) && page.contains(&format!(">{aa}<small>")),
            "{aa}"
        );
        assert!(results.iter().any(|result| result["aa"] == aa), "{aa}");
    }
    assert_eq!(page.matches("src=").count(), page.matches("src=\"data:").count());

    let result = |aa, spp| results.iter().find(|result| result["aa"] == aa && result["spp"] == spp);
    let error = |aa, spp| result(aa, spp).unwrap()["rms_error"].as_f64();
    assert!(error("sobol", 16) < error("random", 16) && error("random", 16) < error("random", 4));
    assert_eq!(result("grid", 4).unwrap()["rays_per_pixel"], 4.0);
    assert_eq!(result("grid", 4).unwrap()["times"].as_array().unwrap().len(), 2);
}

#[test]
fn the_advice_comes_first_and_its_options_render_what_was_measured() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"));
    let options = format!("{QUICKLY} --aa auto --draft-error 99 --final-error 9");
    let text = sandbox.run(&format!("compare scene.toml {options}")).expect_success();
    let (json, page) = report(&sandbox, "scene-compare");
    assert!(text.starts_with("For a draft: --aa "), "{text}");
    for (purpose, target) in [("draft", 99.0), ("final", 9.0)] {
        let (advice, options) = (&json[purpose], json[purpose]["options"].as_str().unwrap());
        let result = &json["results"][advice["result"].as_u64().unwrap() as usize];
        assert!(advice["reached"] == true && result["rms_error"].as_f64().unwrap() <= target);
        assert!(text.contains(options) && page[..page.find("<img").unwrap()].contains(options));
        let rays = &sandbox.stats(&format!("scene.toml --size 48x36 {options}"))["camera_rays"];
        let measured = result["rays_per_pixel"].as_f64().unwrap() * 48.0 * 36.0;
        assert_eq!(rays.as_f64(), Some(measured.round()));
    }
    assert_eq!(page.matches("<th class=\"chosen\">").count(), 2);
}

#[test]
fn an_error_that_nothing_reaches_is_owned_up_to() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"));
    let text = sandbox.run(&format!("compare scene.toml {QUICKLY} --aa random")).expect_success();
    assert!(text.contains("nothing tried reaches an error of 1;"), "{text}");
    assert_eq!(report(&sandbox, "scene-compare").0["final"]["reached"], false);
}

#[test]
fn a_blank_pixel_has_no_error_to_plot() {
    let sandbox = Sandbox::with_scene("objects = []");
    sandbox.run("compare scene.toml --size 1x1 --spp 1 --aa sobol -o a/b").expect_success();
    let (json, page) = report(&sandbox, "a/b");
    assert_eq!(json["results"].as_array().unwrap().len(), 1);
    assert_eq!(json["results"][0]["rms_error"], 0.0);
    assert!(page.contains("No strategy makes any error"));
}

#[test]
#[cfg(unix)]
fn the_name_of_the_scene_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write("<b>&.toml", "objects = []");
    sandbox.run(&format!("compare <b>&.toml {QUICKLY} -o out")).expect_success();
    assert!(report(&sandbox, "out").1.contains("<h1>Antialiasing of &lt;b&gt;&amp;.toml</h1>"));
}

#[test]
fn a_bad_scene_or_folder_fails_before_anything_is_written() {
    let sandbox = Sandbox::with_scene("colour = 1");
    sandbox.write("report.json", "{}");
    sandbox.run("compare scene.toml").expect_failure(1, &["colour"]);
    sandbox.run("compare report.json -o scene.toml").expect_failure(1, &["cannot write in"]);
    sandbox.run("compare report.json -o .").expect_failure(2, &["overwrite"]);
    assert_eq!(sandbox.files(), ["report.json", "scene.toml"]);
}

#[test]
fn all_strategies_see_the_same_caustics_and_the_advice_keeps_them() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/caustics.toml"));
    let study = |options: &str| {
        let command =
            format!("compare scene.toml --size 32x18 --spp 16 --runs 1 --aa auto {options}");
        sandbox.run(&command).expect_success();
        report(&sandbox, "scene-compare").0
    };
    let (implied, given) = (study(""), study("--set lighting.regularize=true"));
    assert_eq!(implied["results"][0]["rms_error"], given["results"][0]["rms_error"]);
    assert!(implied["final"]["options"].as_str().unwrap().ends_with("lighting.regularize=true"));
}
