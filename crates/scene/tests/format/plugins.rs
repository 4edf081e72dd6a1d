//! Names and keys that other crates add.

use std::sync::Arc;

use raytile_math::{Aabb, Point, SimdLevel, Vector};
use raytile_model::{self as model, CrossingPacket, Shape, ShapeRays};
use raytile_scene::{Document, Error, FileCache, Loader, Lowered, Names, Options, Syntax};
use serde::Deserialize;

use crate::assert_refused;

#[derive(Debug, PartialEq, Deserialize)]
struct Haze {
    reach: f64,
}

impl Shape for Haze {
    fn bounds(&self, _: [f64; 2]) -> Aabb {
        Aabb::around(Point::origin(), Vector::repeat(self.reach))
    }

    fn next_crossing(&self, _: SimdLevel, _: &ShapeRays) -> CrossingPacket {
        CrossingPacket::default()
    }
}

fn parse(text: &str) -> Result<Document, Error> {
    let haze = || vec!["haze".to_owned()];
    let names =
        Names { shapes: haze(), strategies: haze(), lighting_models: haze(), cameras: haze() };
    Document::parse(text, Syntax::Toml, "scene".as_ref(), &names)
}

fn lower(text: &str) -> Result<Lowered, Error> {
    let custom = |_: &str, keys: &Options| Ok(Arc::new(keys.parse::<Haze>()?) as Arc<dyn Shape>);
    parse(text)?.lower(&mut Loader { custom: &custom, ..Loader::new(&mut FileCache::default()) })
}

#[test]
fn registered_names_keep_their_own_keys() {
    let text = "
        camera = { type = 'haze', fov = 200, reach = 2 }
        sampling = { aa = 'haze', spp = 3, reach = 2 }
        lighting = { model = 'haze', reach = 2 }
        objects = [{ type = 'haze', color = 1, reach = 2 }]";
    let scene = parse(text).unwrap().scene;
    for options in [&scene.camera.options, &scene.sampling.options, &scene.lighting.options] {
        assert_eq!(options.parse(), Ok(Haze { reach: 2.0 }));
    }
    assert_eq!(parse(&scene.to_toml().unwrap()).unwrap().scene, scene);
    let model::Form::Custom(shape) = &lower(text).unwrap().objects[0].form else { panic!() };
    assert_eq!(shape.bounds([0.0; 2]).max.x, 2.0);
}

#[test]
fn built_in_names_take_no_further_keys() {
    for text in ["camera.reach = 2", "sampling = { aa = 'grid', reach = 2 }", "lighting.reach = 2"]
    {
        assert_refused(parse(text), 1, &["unknown key `reach`"]);
    }
    assert_refused(parse("sampling.aa = 'hase'"), 1, &["did you mean `haze`?"]);
}

#[test]
fn a_plug_ins_errors_show_the_line() {
    let document = parse("[sampling]\naa = 'haze'\nreech = 2").unwrap();
    let result = document.scene.sampling.options.parse::<Haze>();
    let result = result.map_err(|problem| document.explain(&problem.within("sampling")));
    assert_refused(result, 3, &["did you mean `reach`?"]);

    let text =
        "objects = [{ type = 'instance', shape = 'a' }]\n[shapes.a]\ntype = 'haze'\nreach = 'far'";
    assert_refused(lower(text), 4, &["`shapes.a.reach`: expected a number"]);
}
