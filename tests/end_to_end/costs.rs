//! `--cost-map`, `--cost-table`, and the scale of `--heat-map`.

use std::fs;

use raytile::{Image, Profile, Renderer, Stats, Work, scene::Syntax};

use crate::harness::Sandbox;

/// A wall that fills the left half of the view, and a mirror that fills the top right quarter. The
/// face of the wall is a cut, so none of its shadow rays is spared.
const SCENE: &str = r#"
    image = { size = [64, 32] }
    camera = { type = "orthographic", position = [0, 0, 5], look_at = [0, 0, 0], viewplane = [4, 2] }
    sampling = { aa = "grid", spp = 16, filter = "box" }
    lighting = { model = "whitted", ambient = 0.2, occlusion_distance = 1 }
    lights = [{ type = "point", position = [0, 0, 9] }, { type = "point", position = [1, 0, 9] }]
    materials.mirror = { reflectance = 1 }
    objects = [
      { type = "difference", name = "wall", of = [
        { type = "box", min = [-9, -9, -1], max = [0, 9, 1] },
        { type = "halfspace", normal = [0, 0, -1] },
      ] },
      { type = "box", min = [0, 0, -1], max = [9, 9, 0], material = "mirror" },
    ]
"#;

fn profile(scene: &str) -> (Profile, Stats) {
    let renderer = Renderer::builder().build().unwrap();
    let scene = renderer.compile(&renderer.parse(scene, Syntax::Toml, "a.toml").unwrap()).unwrap();
    let (profile, image) = (Profile::default(), Image::new(scene.rect()));
    let stats = renderer.job(&scene).profile(&profile).run(&image).unwrap();
    assert!(image.into_pixels() == renderer.render(&scene).unwrap().into_pixels());
    (profile, stats)
}

#[test]
fn each_kind_of_ray_is_counted_for_the_object_that_calls_for_it() {
    let (profile, stats) = profile(SCENE);
    let kinds = [Work::Camera, Work::Shadow, Work::Occlusion, Work::Bounce];
    let mut counts: Vec<_> = (profile.by_object().into_iter())
        .map(|(object, cost)| (object, kinds.map(|work| cost.rays(work).round() as u64)))
        .collect();
    counts.sort();
    let quarter = 32 * 16 * 16;
    let expected = [(None, [1, 0, 0, 0]), (Some(0), [2, 4, 2, 0]), (Some(1), [1, 0, 0, 1])];
    assert_eq!(counts, expected.map(|(object, rays)| (object, rays.map(|rays| rays * quarter))));
    assert_eq!([stats.camera_rays, stats.secondary_rays], [4 * quarter, 7 * quarter]);
}

#[test]
fn the_counts_agree_with_the_statistics_under_every_strategy() {
    for aa in raytile::Registry::default().strategy_names() {
        let scene = SCENE
            .replace("grid", aa)
            .replace("[64, 32]", "[150, 37]")
            .replace("box\" }", "tent\" }");
        let (profile, stats) = profile(&scene);
        let rays = |work| profile.total().rays(work).round() as u64;
        assert_eq!(rays(Work::Camera), stats.camera_rays, "{aa}");
        let further = rays(Work::Shadow) + rays(Work::Occlusion) + rays(Work::Bounce);
        assert_eq!(further, stats.secondary_rays, "{aa}");
    }
}

#[test]
fn the_table_names_kinds_and_objects_and_keeps_out_of_the_json() {
    let sandbox = Sandbox::with_scene(SCENE);
    let table = sandbox.run("render scene.toml --cost-table").expect_success();
    for row in ["shadow", "occlusion", "bounce", "objects.0 difference \"wall\"", "background"] {
        assert!(table.contains(&format!("\n{row} ")), "{table}");
    }
    assert_eq!(sandbox.stats("scene.toml --cost-table")["width"], 64);
}

#[test]
fn the_cost_map_enlarges_a_small_crop_and_has_its_scale_underneath() {
    let sandbox = Sandbox::with_scene(SCENE);
    sandbox.run("render scene.toml --crop 7,3,40,20 --cost-map map.png").expect_success();
    let map = image::open(sandbox.path("map.png")).unwrap().into_rgb8();
    assert!(map.width() == 400 && map.height() > 240);
    assert!((0..200).all(|y| (0..400).all(|x| map[(x, y)] == map[(x / 10 * 10, y / 10 * 10)])));
    let is_ink = |(_, y, pixel): (u32, u32, &image::Rgb<u8>)| {
        y >= 200 && pixel.0.iter().all(|&code| code > 220)
    };
    assert!(map.enumerate_pixels().filter(|&pixel| is_ink(pixel)).count() > 50);
}

#[test]
fn a_cost_map_that_cannot_be_written_stops_the_render_before_it_starts() {
    let sandbox = Sandbox::with_scene(SCENE);
    sandbox.write("old.png", "old");
    for (options, status) in [
        ("-o old.png --cost-map ./old.png", 2),
        ("--stats old.png --cost-map old.png", 2),
        ("--cost-map scene.toml", 2),
        ("--cost-map map.txt", 1),
        ("--cost-map missing/map.png", 1),
        ("--cost-map old.png -o missing/picture.png", 1),
    ] {
        sandbox.run(&format!("render scene.toml {options}")).expect_failure(status, &[]);
    }
    assert_eq!(sandbox.files(), ["old.png", "scene.toml"]);
    assert_eq!(fs::read(sandbox.path("old.png")).unwrap(), b"old");
}

#[test]
fn the_heat_maps_scale_is_the_same_in_a_crop_and_in_shards() {
    let sandbox = Sandbox::with_scene(SCENE);
    let render = |options: &str| {
        sandbox
            .run(&format!("render scene.toml --size 300x200 --heat-map {options}"))
            .expect_success();
    };
    let open = |name| image::open(sandbox.path(name)).unwrap();
    for options in ["-o whole.png", "--crop 21,160,99,33 -o crop.png", "--shard 1/2", "--shard 2/2"]
    {
        render(options);
    }
    sandbox.run("merge scene.1-of-2.part scene.2-of-2.part -o merged.png").expect_success();
    let whole = open("whole.png");
    assert!(whole == open("merged.png") && whole.crop_imm(21, 160, 99, 33) == open("crop.png"));

    // The bar runs from black to white, by way of the purple of this picture's 16 samples.
    let whole = whole.into_rgb8();
    let bar: Vec<[u8; 3]> = (0..300).map(|x| whole[(x, 175)].0).take(230).collect();
    let is_near =
        |a: [u8; 3], b: [u8; 3]| (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= 2);
    let places = [[0; 3], whole[(150, 50)].0, [255; 3]]
        .map(|color| bar.iter().position(|&pixel| is_near(pixel, color)).unwrap() as f64);
    assert!(((places[1] - places[0]) / (places[2] - places[0]) - 0.4).abs() < 0.02, "{places:?}");
}
