//! Clear things stay clear: deep glass, a camera in glass, mixed unions, and opacity.

use std::fs;

use super::{DARK, DOWN, along, assert_close, render};

const GLASS: &str = "materials.glass = { glass = true }";
const GLOWING_FLOOR: &str =
    r#"{ type = "plane", point = [0, -20, 0], normal = [0, 1, 0], material = "glow" }"#;
const ABOVE: [f64; 3] = [0.1, 5.0, 0.2];

fn panes(count: u32, material: &str) -> String {
    let pane = |top: f64| {
        format!(
            r#"{{ type = "box", min = [-9, {}, -9], max = [9, {top}, 9], material = "{material}" }},"#,
            top - 0.01
        )
    };
    (0..count).map(|index| pane(-0.02 * f64::from(index))).collect()
}

/// Writes a file, and returns its folder and its name as TOML.
pub fn file(name: &str, text: &str) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let path = format!("'{}'", folder.path().join(name).display());
    (folder, path)
}

#[test]
fn a_coarse_smooth_mesh_of_glass_is_invisible_in_even_light() {
    let corners = "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n";
    let faces = ["1 3 5", "3 2 5", "2 4 5", "4 1 5", "3 1 6", "2 3 6", "4 2 6", "1 4 6"];
    let (_folder, path) =
        file("gem.obj", &(corners.to_owned() + &faces.map(|face| format!("f {face}\n")).concat()));
    for (ior, roughness) in [(1.5, 0.0), (2.4, 0.0), (1.5, 0.5)] {
        let (pixels, _) = render(&format!(
            r#"{DARK}
            image = {{ size = [48, 48], background = 0.5 }}
            materials.glass = {{ glass = true, ior = {ior}, roughness = {roughness} }}
            objects = [{{ type = "mesh", file = {path}, crease_angle = 180, material = "glass" }}]"#
        ));
        pixels.iter().for_each(|pixel| assert_close(pixel[0], 0.5, 0.005));
    }
}

#[test]
fn white_stays_white_through_any_number_of_panes() {
    for (count, depth) in [(9, 16), (40, 16), (200, 4), (2, 0)] {
        let scene = format!(
            "{DARK}\n{GLASS}\nlighting.depth = {depth}\nimage.background = 1\nobjects = [{}]",
            panes(count, "glass")
        );
        assert_close(along(ABOVE, [0.1, -1.0, 0.0], &scene)[0], 1.0, 0.005);
    }
}

#[test]
fn light_comes_through_a_pile_of_plates_as_stokes_says() {
    for count in [1, 9, 40] {
        let scene = format!(
            r#"{GLASS}
            lighting.ambient = 0
            lights = [{{ type = "directional", direction = [0, -1, 0] }}]
            objects = [{} {{ type = "plane", point = [0, -3, 0], normal = [0, 1, 0], color = 1 }}]"#,
            panes(count, "glass")
        );
        let expected = 0.96 / (1.0 + f64::from(2 * count - 1) * 0.04);
        assert_close(along([0.0, -2.0, 0.0], DOWN, &scene)[0], expected, 1e-4);
    }
}

#[test]
fn a_mirror_behind_deep_glass_still_mirrors() {
    let mirror =
        r#"{ type = "plane", point = [0, -3, 0], normal = [0, 1, 0], material = "mirror" }"#;
    let scene = format!(
        "{DARK}\n{GLASS}\nmaterials.mirror.reflectance = 1\nimage.background = 1\nobjects = [{}{mirror}]",
        panes(12, "glass")
    );
    assert_close(along(ABOVE, DOWN, &scene)[0], 1.0, 0.005);
}

#[test]
fn a_camera_in_glass_sees_what_it_absorbs() {
    let water =
        r#"{ type = "box", min = [-30, -30, -30], max = [30, 30, 30], material = "water" }"#;
    let sea =
        r#"{ type = "halfspace", point = [0, 30, 0], normal = [0, 1, 0], material = "water" }"#;
    let bubble = format!(
        r#"{water}, {{ type = "sphere", center = [0, 0, 0], radius = 5, material = "air" }}"#
    );
    for (objects, length) in [(water, 20.0), (sea, 20.0), (&bubble, 15.0)] {
        let scene = format!(
            "{DARK}
            materials.water = {{ glass = true, ior = 1, absorption = [0.1, 0.02, 0] }}
            materials.air = {{ glass = true, ior = 1 }}
            objects = [{objects}, {GLOWING_FLOOR}]"
        );
        for (seen, absorption) in along([0.0; 3], DOWN, &scene).into_iter().zip([0.1, 0.02, 0.0]) {
            assert_close(seen, f64::exp(-absorption * length), 1e-3);
        }
    }
}

#[test]
fn a_mixed_union_looks_as_if_listed_apart() {
    let glass = r#"{ type = "sphere", radius = 1, material = "glass" }"#;
    let red = r#"{ type = "sphere", center = [0.9, 0, 0], radius = 0.5, color = [1, 0, 0] }"#;
    let picture = |objects: String| {
        let camera = "camera = { position = [0, 0, 6], look_at = [0, 0, 0] }";
        render(&format!("{GLASS}\n{camera}\nimage = {{ size = [40, 30], background = [0, 0, 1] }}\nobjects = [{objects}]")).0
    };
    let apart = picture(format!("{glass}, {red}"));
    assert!(apart.iter().any(|pixel| pixel[0] > 0.3));
    for operands in [[glass, red], [red, glass]] {
        let joined = picture(format!(r#"{{ type = "union", of = [{}] }}"#, operands.join(",")));
        let difference: f32 = joined
            .as_flattened()
            .iter()
            .zip(apart.as_flattened())
            .map(|(a, b)| (a - b).abs())
            .sum();
        assert!(difference < 1.0, "{difference}");
    }
}

#[test]
fn opacity_is_the_share_of_light_that_meets_each_surface() {
    for (count, keys) in [(1, "color = 0"), (12, "color = 0"), (2, "color = 0, metallic = true")] {
        let scene = format!(
            "{DARK}\nmaterials.veil = {{ opacity = 0.1, {keys} }}\nobjects = [{}{GLOWING_FLOOR}]",
            panes(count, "veil")
        );
        assert_close(along(ABOVE, DOWN, &scene)[0], 0.9_f64.powi(2 * count as i32), 2e-3);
    }
    let sheet = |keys: &str| {
        format!(
            r#"materials.veil = {{ opacity = 0.25, {keys} }}
        objects = [{{ type = "plane", normal = [0, 1, 0], material = "veil" }}]"#
        )
    };
    let mirrored = along(
        ABOVE,
        DOWN,
        &format!(
            "{DARK}\nimage.background = {{ horizon = 0, zenith = 1, ground = 0.2 }}\n{}",
            sheet("reflectance = 1")
        ),
    );
    assert_close(mirrored[0], 0.25 + 0.75 * 0.2, 1e-3);
    let cover = along(
        ABOVE,
        DOWN,
        &format!("{DARK}\nimage.background = 'transparent'\n{}", sheet("color = 1")),
    );
    assert_close(cover[3], 0.25, 1e-4);
}

#[test]
fn a_translucent_surface_casts_that_share_of_a_shadow() {
    let scene = format!(
        r#"lighting.ambient = 0
        materials.veil.opacity = 0.3
        lights = [{{ type = "directional", direction = [0, -1, 0] }}]
        objects = [{} {{ type = "plane", point = [0, -3, 0], normal = [0, 1, 0], color = 1 }}]"#,
        panes(1, "veil")
    );
    assert_close(along([0.0, -2.0, 0.0], DOWN, &scene)[0], 0.7 * 0.7, 1e-4);
}

#[test]
fn a_core_shows_through_a_case_whose_file_makes_it_translucent() {
    let seen = |object: String| {
        along(ABOVE, DOWN, &format!("lights = []\nlighting.ambient = 1\nobjects = [{object}]"))
    };
    let design = "color([0, 0, 1, 0.1]) { cube(size = [4, 4, 4], center = true); }
        color([1, 0, 0, 1]) { cube(size = [1, 1, 1], center = true); }";
    let (_folder, path) = file("case.csg", design);
    let mut all = vec![seen(format!(r#"{{ type = "model", file = {path} }}"#))];
    let tetrahedron = |size: f64, material: &str| {
        let corners = [[1, 0, -1], [-1, 0, -1], [0, 0, 2], [0, -1, 0]];
        let corners = corners.map(|[x, y, z]| {
            format!(
                "v {} {} {}\n",
                f64::from(x) * size,
                (f64::from(y) + 0.3) * size,
                f64::from(z) * size
            )
        });
        format!(
            "usemtl {material}\n{}f -4 -3 -2\nf -3 -4 -1\nf -2 -3 -1\nf -4 -2 -1\n",
            corners.concat()
        )
    };
    for key in ["d 0.1", "Tr 0.9", "d -halo 0.1\nTr 0.1"] {
        let (folder, path) = file(
            "case.obj",
            &format!("mtllib m.mtl\n{}{}", tetrahedron(4.0, "case"), tetrahedron(1.0, "core")),
        );
        fs::write(
            folder.path().join("m.mtl"),
            format!("newmtl case\nKd 0 0 1\n{key}\nnewmtl core\nKd 1 0 0\nTr 1\n"),
        )
        .unwrap();
        all.push(seen(format!(r#"{{ type = "mesh", file = {path} }}"#)));
    }
    for [red, _, blue, _] in all {
        assert_close(red, 0.9, 1e-4);
        assert_close(blue, 0.1, 1e-4);
    }
}

#[test]
fn the_default_lights_come_into_a_room() {
    let ball = r#"{ type = "sphere", radius = 1 }"#;
    for walls in [
        r#"{ type = "box", min = [-5, -1, -5], max = [5, 3, 5] }"#,
        r#"{ type = "sphere", radius = 50 }"#,
    ] {
        let camera = "camera = { position = [0, 0, 4], look_at = [0, 0, 0] }";
        let (pixels, _) =
            render(&format!("{camera}\nimage.size = [40, 40]\nobjects = [{walls}, {ball}]"));
        let [upper_left, lower_right] = [15, 28].map(|at| pixels[at * 40 + at][0]);
        assert!(upper_left > 0.6 && lower_right < upper_left / 2.0, "{upper_left} {lower_right}");
    }
}
