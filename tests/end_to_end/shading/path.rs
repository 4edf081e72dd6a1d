//! Path tracing against closed forms.

use std::f64::consts::PI;

use super::{DOWN, along, assert_close, clear::file, render};

const FLOOR: &str = r#"{ type = "plane", normal = [0, 1, 0], color = 0.5 }"#;
const JUST_ABOVE: [f64; 3] = [0.0, 0.01, 0.0];

/// What a floor of colour 0.5 shows at the origin, in direct light from objects that may `glow`.
fn floor_under(objects: &str, more: &str) -> f64 {
    let scene = format!(
        r#"lighting = {{ model = "path", ambient = 0, depth = 0 }}
        materials.glow = {{ color = 0, emission = 10 }}
        {more}
        objects = [{FLOOR}, {objects}]"#
    );
    along(JUST_ABOVE, DOWN, &scene)[0].into()
}

/// The share of the view from the origin that a level square above it fills.
fn square(half_side: f64, height: f64) -> f64 {
    let sine = half_side / half_side.hypot(height);
    4.0 / PI * sine * sine.atan()
}

#[test]
fn every_white_material_vanishes_in_a_furnace() {
    let shape = r#"type = "difference", of = [
        { type = "box", min = [-1, -1, -1], max = [1, 1, 1] }, { type = "sphere", radius = 1.25 }]"#;
    let kinds = [
        "",
        "metallic = true,",
        "reflectance = 0.1,",
        "specular = 1,",
        "glass = true,",
        "opacity = 0.4,",
    ];
    for (kind, roughness) in
        kinds.into_iter().flat_map(|kind| [0.0, 0.3, 1.0].map(|each| (kind, each)))
    {
        let (pixels, _) = render(&format!(
            r#"image.size = [16, 16]
            sampling = {{ aa = "sobol", spp = 256 }}
            lighting = {{ model = "path", environment = 0.5, depth = 64 }}
            materials.white = {{ color = 1, {kind} roughness = {roughness} }}
            objects = [{{ {shape}, material = "white" }}]"#
        ));
        let mean = pixels.iter().map(|pixel| pixel[0]).sum::<f32>() / 256.0;
        assert!((mean - 0.5).abs() < 0.002, "{kind} {roughness}: {mean}");
    }
}

#[test]
fn each_bounce_inside_a_sphere_adds_a_power_of_its_colour() {
    for depth in [0, 1, 3, 40] {
        let scene = format!(
            r#"lighting = {{ model = "path", ambient = 0, depth = {depth} }}
            materials.wall = {{ color = 0.6, emission = 1 }}
            objects = [{{ type = "sphere", radius = 2, material = "wall" }}]"#
        );
        let expected: f64 = (0..depth + 2).map(|bounce| 0.6_f64.powi(bounce)).sum();
        assert_close(along([0.3, 0.2, 0.1], DOWN, &scene)[0], expected, 0.02);
    }
}

#[test]
fn a_glowing_ball_of_any_make_lights_a_floor_by_its_solid_angle() {
    let (_folder, path) = file("ball.xyz", "0 2 0\n");
    let ball = r#"{ type = "sphere", center = [0, 2, 0], radius = 0.1 }"#;
    let shapes = format!("shapes.ball = {ball}");
    for form in [
        r#"type = "sphere", center = [0, 2, 0], radius = 0.1"#,
        r#"type = "instance", shape = "ball", scale = 3"#,
        r#"type = "instance", shape = "ball", spin = { axis = [0, 1, 0], rate = 90 }"#,
        &format!(r#"type = "particles", file = {path}, radius = 0.1"#),
        &format!(
            r#"type = "difference", of = [{ball}, {{ type = "halfspace", point = [0, 2, 0], normal = [0, -1, 0] }}]"#
        ),
    ] {
        let seen = floor_under(&format!(r#"{{ {form}, material = "glow" }}"#), &shapes);
        assert_close(seen / (0.5 * 10.0 * 0.05 * 0.05), 1.0, 0.02);
    }
}

#[test]
fn a_panel_of_any_make_lights_a_floor_by_its_form_factor() {
    let quad = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3 4\n";
    let (_folder, path) = file("panel.obj", quad);
    let (_folder, doubled) = file("doubled.obj", &format!("{quad}f 4 3 2 1\n"));
    for height in [0.5, 20.0] {
        for form in [
            format!(r#"type = "mesh", file = {path}"#),
            format!(r#"type = "mesh", file = {path}, rotate = [180, 30, 0]"#),
            format!(r#"type = "mesh", file = {doubled}"#),
            r#"type = "box", min = [-1, 0, -1], max = [1, 0.1, 1]"#.into(),
        ] {
            let seen = floor_under(
                &format!(r#"{{ {form}, translate = [0, {height}, 0], material = "glow" }}"#),
                "",
            );
            assert_close(seen / (0.5 * 10.0 * square(1.0, height)), 1.0, 0.01);
        }
    }
    let ceiling = r#"{ type = "plane", point = [0, 1, 0], normal = [0, 1, 0], material = "glow" }"#;
    assert_close(floor_under(ceiling, ""), 5.0, 1e-3);
}

#[test]
fn rays_are_aimed_closely_at_a_slanted_tube_or_bar() {
    // Turning it about the vertical changes nothing but its bounds, which it then barely fills.
    for form in [
        r#"type = "cylinder", from = [-2, 1, 0], to = [2, 3, 0], radius = 0.002"#,
        r#"type = "cone", from = [-2, 2, 0], to = [2, 2, 0], radii = [0, 0.002]"#,
        r#"type = "box", min = [-2, 2, 0], max = [2, 2.004, 0.004]"#,
    ] {
        let light = |turn: u8| {
            floor_under(&format!(r#"{{ {form}, rotate = [0, {turn}, 0], material = "glow" }}"#), "")
        };
        assert_close(light(40) / light(0), 1.0, 0.02);
    }
}

#[test]
fn rays_are_aimed_closely_at_a_ring_or_a_frame() {
    // Seen from its axis, a ring fills a band of the sky.
    let (middle, half) = (f64::atan2(1.0, 2.0), f64::asin(0.005 / f64::hypot(1.0, 2.0)));
    let expected = 5.0 * (2.0 * middle).sin() * (2.0 * half).sin();
    for more in [
        "",
        "scale = [1, 1, -1], velocity = [1e-3, 0, 0],",
        "spin = { axis = [0, 1, 0], rate = 90 },",
    ] {
        let ring = format!(
            r#"{{ type = "torus", center = [0, 2, 0], radii = [1, 0.005], {more} material = "glow" }}"#
        );
        assert_close(floor_under(&ring, "") / expected, 1.0, 0.04);
    }
    let disc = |radius: f64, top: f64| {
        format!("{{ type = 'cylinder', from = [0, 2, 0], to = [0, {top}, 0], radius = {radius} }}")
    };
    let (outer, inner) = (disc(1.01, 2.0001), disc(1.0, 3.0));
    let washer = format!("{{ type = 'difference', of = [{outer}, {inner}], material = 'glow' }}");
    let within = |radius: f64| 5.0 * radius * radius / (radius * radius + 4.0);
    assert_close(floor_under(&washer, "") / (within(1.01) - within(1.0)), 1.0, 0.04);
}

#[test]
fn a_glowing_material_that_nothing_uses_changes_nothing() {
    let scene = format!(
        "image.size = [8, 8]\nlighting.model = 'path'\nobjects = [{FLOOR}, {{ type = 'sphere', radius = 1 }}]"
    );
    assert_eq!(render(&format!("{scene}\nmaterials.lamp.emission = 2")).0, render(&scene).0);
}

#[test]
fn a_moving_lamp_lights_from_where_it_is() {
    let ball = r#"{ type = "sphere", center = [0, 1, 0], radius = 0.1, velocity = [0, 3, 0], material = "glow" }"#;
    assert_close(floor_under(ball, "") / (0.5 * 10.0 * 0.01 / 4.0), 1.0, 0.02);
}

#[test]
fn a_thousand_lamps_add_up() {
    let places = || {
        (0..1000).map(|index| {
            [f64::from(index % 40) / 4.0 - 3.0, 2.0, f64::from(index / 40) / 4.0 - 4.0]
        })
    };
    let sum: f64 = places().map(|[x, y, z]| y / (x * x + y * y + z * z).powf(1.5)).sum();
    let balls: String = places()
        .map(|at| {
            format!(r#"{{ type = "sphere", center = {at:?}, radius = 0.02, material = "glow" }},"#)
        })
        .collect();
    assert_close(floor_under(&balls, "") / (0.5 * 10.0 * 0.02 * 0.02 * sum), 1.0, 0.02);
    let points: String = places()
        .map(|at| format!(r#"{{ type = "point", position = {at:?}, falloff = 2 }},"#))
        .collect();
    assert_close(floor_under("", &format!("lights = [{points}]")) / (0.5 * sum), 1.0, 0.02);
}

#[test]
fn light_is_dimmed_by_a_veil_and_by_water() {
    let ball = r#"{ type = "sphere", center = [0, 2, 0], radius = 0.5, material = "glow" }"#;
    let veil = r#"{ type = "plane", point = [0, 1, 0], normal = [0, 1, 0], material = "veil" }"#;
    let open = 0.5 * 10.0 / 16.0;
    assert_close(
        floor_under(&format!("{ball}, {veil}"), "materials.veil = { color = 0, opacity = 0.3 }")
            / open,
        0.7,
        0.01,
    );
    let tiny = r#"{ type = "sphere", center = [0, 2, 0], radius = 0.02, material = "glow" }"#;
    let sea = r#"{ type = "sphere", radius = 9, material = "water" }"#;
    let seen = floor_under(
        &format!("{tiny}, {sea}"),
        "materials.water = { glass = true, ior = 1, absorption = 0.5 }",
    );
    assert_close(seen / (0.5 * 10.0 * 1e-4), f64::exp(-0.5 * 2.0), 0.01);
}

#[test]
fn rays_are_aimed_through_panes() {
    // Chance would find this lamp once in ten thousand samples.
    let tiny = r#"{ type = "sphere", center = [0, 2, 0], radius = 0.02, material = "glow" }"#;
    let pane = r#"{ type = "plane", point = [0, 1, 0], normal = [0, 1, 0], material = "pane" }"#;
    for depth in [0, 1, 2] {
        let scene = format!(
            r#"lighting = {{ model = "path", ambient = 0, depth = {depth} }}
            materials.glow = {{ color = 0, emission = 1e5 }}
            materials.pane = {{ glass = true, color = 0.5 }}
            objects = [{{ type = "plane", normal = [0, 1, 0], color = 0.01 }}, {tiny}, {pane}]"#
        );
        assert_close(along(JUST_ABOVE, DOWN, &scene)[0], 0.01 * 10.0 * 0.5 * 0.96 / 1.04, 0.0003);
    }
}

#[test]
fn glass_keeps_back_what_it_reflects_at_any_depth() {
    let seen = |depth: u32, objects: &str| {
        let scene = format!(
            "lighting = {{ model = 'path', ambient = 0, depth = {depth} }}
            materials = {{ glow = {{ color = 0, emission = 1 }}, pane.glass = true }}
            objects = [{{ type = 'plane', normal = [0, 1, 0], color = 1 }}, {objects}]"
        );
        f64::from(along(JUST_ABOVE, DOWN, &scene)[0])
    };
    let sky = "{ type = 'plane', point = [0, 2, 0], normal = [0, 1, 0], material = 'glow' }";
    let pane = "{ type = 'plane', point = [0, 1, 0], normal = [0, 1, 0], material = 'pane' }";
    // A pane reflects 15.5% of even light, which comes back down with the floor's own light.
    let objects = format!("{sky}, {pane}");
    assert_close(seen(0, &objects), 0.845, 0.005);
    assert_close(seen(1, &objects), 0.845, 0.005);
    assert_close(seen(2, &objects), 0.845 * 1.155, 0.005);
}

#[test]
fn auto_keeps_the_light_of_a_lamp_in_a_glass_bulb() {
    // Paths find the first by chance, and photons bring the second.
    for emission in [30.0, 40.0] {
        let (pixels, _) = render(&format!(
            r#"image.size = [64, 64]
            camera = {{ type = "orthographic", position = [0, 0.5, 0], direction = [0, -1, 0], up = [0, 0, 1], viewplane = [0.01, 0.01] }}
            lighting = {{ model = "path", ambient = 0, depth = 0 }}
            materials = {{ glow = {{ color = 0, emission = {emission} }}, bulb = {{ glass = true, ior = 1 }} }}
            objects = [
                {{ type = "plane", normal = [0, 1, 0], color = 0.5 }},
                {{ type = "sphere", center = [0, 4, 0], radius = 0.1, material = "glow" }},
                {{ type = "sphere", center = [0, 4, 0], radius = 1, material = "bulb" }},
            ]"#,
        ));
        let mean = pixels.iter().map(|pixel| pixel[0]).sum::<f32>() / 4096.0;
        assert_close(mean / (0.5 * emission / 1600.0), 1.0, 0.12);
    }
}

#[test]
fn lamps_are_as_bright_as_under_diffuse() {
    let seen = |model: &str| {
        let lights = r#"[{ type = "point", position = [1, 2, 0], falloff = 1, radius = 0.2, intensity = 3 },
            { type = "directional", direction = [1, -1, 0], color = [1, 0.5, 0] }]"#;
        along(
            JUST_ABOVE,
            DOWN,
            &format!("lighting.model = '{model}'\nlights = {lights}\nobjects = [{FLOOR}]"),
        )
    };
    for (path, diffuse) in seen("path").into_iter().zip(seen("diffuse")) {
        assert_close(path, diffuse.into(), 1e-4);
    }
}

#[test]
fn a_white_ball_in_a_glass_block_vanishes_in_even_light() {
    let scene = "lighting = { model = 'path', environment = 1 }
        materials.glass.glass = true
        objects = [{ type = 'box', min = [-2, -0.7, -2], max = [2, 0.8, 2], material = 'glass' },
            { type = 'sphere', radius = 0.5, color = 1 }]";
    assert_close(along([0.1, 3.0, 0.0], DOWN, scene)[0], 1.0, 0.01);
}

#[test]
fn clear_glass_is_never_black_for_lack_of_depth() {
    let scene = r#"image.background = 1
        lights = []
        lighting = { model = "path", depth = 0 }
        materials.glass.glass = true
        objects = [{ type = "sphere", radius = 1, material = "glass" }]"#;
    assert_close(along([0.5, 3.0, 0.0], DOWN, scene)[0], 1.0, 1e-4);
}
