//! Generates `docs/scene.schema.json`, and tests that the committed one is current and right.
//!
//! To rewrite the file: `UPDATE_SCHEMA=1 cargo test -p raytile-scene schema`.

use std::{borrow::Cow, fs, path::Path};

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, json_schema};
use serde_json::{Value, json};

use super::{Camera, Color, Lighting, Sampling, Scene};
use crate::{Syntax, text::Source};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let channel = json!({ "type": "number", "minimum": 0 });
        json_schema!({
            "description": "Linear `[r, g, b]`, one number for grey, or sRGB `\"#rrggbb\"`.",
            "anyOf": [
                { "type": "array", "items": channel, "minItems": 3, "maxItems": 3 },
                channel,
                { "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" },
            ],
        })
    }
}

/// Draft 7, since TOML editors know no later one.
fn generate() -> Value {
    let mut schema =
        SchemaSettings::draft07().into_generator().into_root_schema_for::<Scene>().to_value();
    schema["properties"]["$schema"] = json!({ "type": "string" });
    let definitions = &mut schema["definitions"];
    for (table, key, names) in [
        ("Camera", "type", &Camera::KINDS[..]),
        ("Sampling", "aa", &Sampling::STRATEGIES),
        ("Lighting", "model", &Lighting::MODELS),
    ] {
        definitions[table]["properties"][key]["enum"] = json!(names);
        definitions[table]["additionalProperties"] = json!(false);
    }
    // Each `type` admits its own keys and those that all share.
    for (table, variants) in [("Object", "anyOf"), ("Light", "oneOf")] {
        let shared = definitions[table]["properties"].as_object().unwrap().clone();
        for variant in definitions[table][variants].as_array_mut().unwrap() {
            for key in shared.keys() {
                variant["properties"][key] = json!({});
            }
            variant["additionalProperties"] = json!(false);
        }
    }
    schema
}

/// Validates by the keywords that the schema uses; any other is a failure of the test.
fn accepts(root: &Value, schema: &Value, value: &Value) -> bool {
    let fits = |schema: &Value, value: &Value| accepts(root, schema, value);
    let items = || value.as_array().into_iter().flatten();
    let entries = || value.as_object().into_iter().flatten();
    let has_type = |name: &Value| match name.as_str().unwrap() {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.is_i64() || value.is_u64(),
        "boolean" => value.is_boolean(),
        _ => value.is_null(),
    };
    let Some(keywords) = schema.as_object() else { return *schema == true };
    keywords.iter().all(|(keyword, rule)| {
        let mut listed = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice).iter();
        let length = value.as_array().map(|items| items.len() as u64);
        match keyword.as_str() {
            "$ref" => fits(root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
            "allOf" => listed.all(|schema| fits(schema, value)),
            "anyOf" => listed.any(|schema| fits(schema, value)),
            "oneOf" => listed.filter(|schema| fits(schema, value)).count() == 1,
            "type" => listed.any(has_type),
            "enum" | "const" => listed.any(|allowed| allowed == value),
            "required" => listed.all(|key| value.get(key.as_str().unwrap()).is_some()),
            "properties" => {
                entries().all(|(key, item)| rule.get(key).is_none_or(|rule| fits(rule, item)))
            }
            "additionalProperties" => entries()
                .all(|(key, item)| schema["properties"].get(key).is_some() || fits(rule, item)),
            "items" => items().all(|item| fits(rule, item)),
            "minItems" => length.is_none() || length >= rule.as_u64(),
            "maxItems" => length <= rule.as_u64(),
            "minimum" => !value.is_number() || value.as_f64() >= rule.as_f64(),
            "pattern" => serde_json::from_value::<Color>(value.clone()).is_ok(),
            "$schema" | "default" | "definitions" | "description" | "format" | "title" => true,
            other => panic!("the test does not know the keyword `{other}`"),
        }
    })
}

#[test]
fn the_committed_schema_is_current() {
    let path = Path::new(ROOT).join("docs/scene.schema.json");
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(&path, format!("{:#}\n", generate())).unwrap();
    }
    let committed: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(committed == generate(), "run `UPDATE_SCHEMA=1 cargo test -p raytile-scene schema`");
}

#[test]
fn the_schema_accepts_every_example() {
    let schema = generate();
    let examples = fs::read_dir(Path::new(ROOT).join("scenes")).unwrap();
    let everything = Path::new(ROOT).join("crates/scene/tests/format/everything.toml");
    let paths = examples.map(|entry| entry.unwrap().path()).chain([everything]);
    for path in paths.filter(|path| Syntax::of(path).is_some()) {
        let scene = Source::open(&path).unwrap().parse().unwrap();
        assert!(accepts(&schema, &schema, &scene), "{}", path.display());
    }
}

#[test]
fn the_schema_refuses_unknown_and_missing_keys() {
    let schema = generate();
    let verdict = |scene: Value| accepts(&schema, &schema, &scene);
    assert!(verdict(json!({ "objects": [{ "type": "sphere", "radius": 1, "color": 1 }] })));
    assert!(verdict(json!({ "image": { "background": "transparent" } })));
    assert!(!verdict(json!({ "objects": [{ "type": "sphere", "radius": 1, "colour": 1 }] })));
    assert!(!verdict(json!({ "objects": [{ "type": "sphere" }] })));
    assert!(!verdict(json!({ "sampling": { "aa": "multijitter" } })));
    assert!(!verdict(json!({ "camera": { "lookat": [0, 0, 0] } })));
}
