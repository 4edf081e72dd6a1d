//! A batch that has a light in full view, or wholly hidden, casts no rays to it, and looks the same for that.

use raytile::{
    Image, Registry, Renderer,
    math::{ColorPacket, HitPacket, LaneMask, RayPacket},
    plugin::{Batch, Lighting, NoKeys, Scratch, Tracer},
    scene::Syntax,
};
use raytile_shading::Diffuse;

/// `diffuse`, with a tracer that settles nothing without rays.
#[derive(Debug)]
struct EveryRay(Diffuse);

struct Doubting<'a>(&'a mut dyn Tracer);

impl Tracer for Doubting<'_> {
    fn closest(&mut self, rays: &[RayPacket], hits: &mut [HitPacket]) {
        self.0.closest(rays, hits);
    }

    fn occluded(&mut self, rays: &[RayPacket], blocked: &mut [LaneMask]) {
        self.0.occluded(rays, blocked);
    }
}

impl Lighting for EveryRay {
    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        self.0.shade(batch, &mut Doubting(tracer), scratch, colors);
    }
}

const OBJECTS: &str = r#"objects = [
  { type = "plane", normal = [0.1, 1, 0.05] },
  { type = "sphere", center = [-2, 1.5, 0], radius = 1.2, velocity = [0.3, 0, 0] },
  { type = "sphere", center = [0.5, 4, 1], radius = 0.02 },
  { type = "box", min = [-3, 2, 2.5], max = [0, 2.2, 4.5], rotate = [0, 10, 5] },
  { type = "cylinder", from = [4, 0, 3], to = [4, 3, 3], radius = 0.7 },
  { type = "triangle", vertices = [[-5, 1, -3], [-2, 3, -4], [0, 1, -3]] },
  { type = "union", of = [{ type = "box", min = [1, 0, 1], max = [3, 0.6, 3] }, { type = "cylinder", from = [2, 0, 2], to = [2, 1.5, 2], radius = 0.1 }] },
  { type = "difference", of = [{ type = "sphere", center = [3, 1, -2], radius = 1.5 }, { type = "sphere", center = [3, 2, -1], radius = 1.4 }] },
  { type = "intersection", of = [{ type = "plane", point = [0, 0.4, 0], normal = [0, 1, 0] }, { type = "sphere", center = [-4, 0.4, 1], radius = 1.5 }] },
  { type = "intersection", of = [{ type = "box", min = [0, 0, 4], max = [2, 1, 6] }, { type = "sphere", center = [1, 0, 5], radius = 1.25 }] },
]"#;

#[test]
fn sparing_rays_changes_no_pixel() {
    let mut registry = Registry::default();
    registry.add_lighting("every-ray", |NoKeys {}, environment| {
        Ok(EveryRay(Diffuse::new(environment)))
    });
    let renderer = Renderer::builder().registry(registry).build().unwrap();
    for (light, occlusion) in [
        (r#"{ type = "point", position = [1, 6, 2] }"#, 0.0),
        (r#"{ type = "point", position = [-4, 1.5, 3], radius = 0.6 }"#, 0.0),
        (r#"{ type = "directional", direction = [1, -0.4, -0.3] }"#, 0.0),
        (r#"{ type = "directional", direction = [-1, -1, 0.3], angle = 40 }"#, 0.0),
        ("", 0.7),
    ] {
        let render = |model: &str| {
            let text = format!(
                r#"image.size = [160, 120]
                camera = {{ position = [0, 7, 10], look_at = [0, 0.5, 0] }}
                shutter.interval = [0, 1]
                sampling = {{ aa = "sobol", spp = 16 }}
                lighting = {{ model = "{model}", ambient = 0.2, occlusion_distance = {occlusion} }}
                lights = [{light}]
                {OBJECTS}"#
            );
            let scene = renderer
                .compile(&renderer.parse(&text, Syntax::Toml, "scene.toml").unwrap())
                .unwrap();
            let image = Image::new(scene.rect());
            let stats = renderer.job(&scene).run(&image).unwrap();
            (image.into_pixels(), stats.secondary_rays)
        };
        let ((pixels, rays), (expected, all_rays)) = (render("diffuse"), render("every-ray"));
        assert!(pixels == expected, "{light}");
        assert!(rays < all_rays * 9 / 10, "{light}: {rays} of {all_rays} rays");
    }
}
