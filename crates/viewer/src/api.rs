//! The requests that the page makes.

use std::{path::Path, sync::Mutex};

use raytile::{
    CompiledScene, Document, Renderer,
    choices::{self, Filter, LightingKind, Projection, ShutterCurve, StrategyKind},
    scene::{Options, Sampling, Syntax},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    assets,
    feed::Ending,
    http::Response,
    inspect,
    lock::lock,
    source::Source,
    studio::{self, Studio},
    wire,
};

/// Scenes that the page offers to load: each one's name and TOML.
pub type Examples = &'static [(&'static str, &'static str)];

type Answer = Result<Response, Response>;

pub(crate) struct Api {
    renderer: Renderer,
    source: Mutex<Source>,
    studio: Mutex<Studio>,
    examples: Examples,
}

#[derive(Deserialize)]
struct RenderRequest {
    scene: Value,
    /// Whether to begin with a pass of one ray a pixel.
    draft: bool,
    /// A second strategy, for a last pass.
    rival: Option<Rival>,
}

#[derive(Deserialize)]
struct Rival {
    aa: String,
    spp: Option<u32>,
}

impl Api {
    pub fn new(renderer: Renderer, source: Source, studio: Studio, examples: Examples) -> Self {
        Self { renderer, source: source.into(), studio: studio.into(), examples }
    }

    /// `target` is what follows the token in the request's path.
    pub fn answer(&self, method: &str, target: &str, body: &[u8]) -> Answer {
        let unknown = || Response::refusal(404, "The viewer has no such page.");
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        match (method, path) {
            ("GET", _) => assets::get(path).ok_or_else(unknown),
            ("POST", "about") => Ok(self.about()),
            ("POST", "source") => Ok(Response::json(&lock(&self.source).news(parse(body)?)?)),
            ("POST", "example") => self.example(&parse::<String>(body)?),
            ("POST", "preview") => self.preview(parse(body)?),
            ("POST", "render") => self.render(parse(body)?),
            ("POST", "tiles") => Ok(self.tiles(parse(body)?)),
            ("POST", "stop") => Ok(self.stop(parse(body)?)),
            ("POST", "pick") => Ok(inspect::pick(&self.renderer, &self.shown()?, parse(body)?)),
            ("POST", "mask") => inspect::mask(&self.renderer, &self.shown()?, parse(body)?),
            ("POST", "toml") => self.toml(parse(body)?),
            ("POST", "png") => {
                let (size, is_srgb) = parse(query.as_bytes())?;
                wire::png(size, is_srgb, body)
            }
            _ => Err(unknown()),
        }
    }

    fn about(&self) -> Response {
        let (registry, source) = (self.renderer.registry(), lock(&self.source));
        Response::json(&json!({
            "file": source.path().file_name().unwrap_or_default().to_string_lossy(),
            "strategies": registry.strategy_names().collect::<Vec<_>>(),
            "lightingModels": registry.lighting_names().collect::<Vec<_>>(),
            "filters": Filter::NAMES,
            "shutterCurves": ShutterCurve::NAMES,
            "projections": Projection::NAMES,
            "defaults": {
                "aa": StrategyKind::default(),
                "model": LightingKind::default(),
                "spp": choices::DEFAULT_SPP,
                "autoSpp": choices::DEFAULT_AUTO_SPP,
                "fov": choices::DEFAULT_FOV,
            },
            "examples": self.examples.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            "threads": self.renderer.threads(),
            "simd": self.renderer.level().name(),
        }))
    }

    fn example(&self, name: &str) -> Answer {
        let example = self.examples.iter().find(|(known, _)| *known == name);
        let (_, text) =
            example.ok_or_else(|| Response::refusal(404, "there is no such example"))?;
        let names = self.renderer.registry().names();
        let document = Document::parse(text, Syntax::Toml, Path::new(name), &names);
        Ok(Response::json(&wire::write_scene(&document.map_err(Response::invalid)?.scene)?))
    }

    /// A scene from the page that is fit to render.
    fn admit(&self, scene: Value) -> Result<Document, Response> {
        let document = lock(&self.source).admit(scene)?;
        wire::check_size(document.scene.image.size)?;
        Ok(document)
    }

    fn preview(&self, scene: Value) -> Answer {
        let document = self.admit(scene)?;
        let (compiled, pixels) = lock(&self.studio).preview(&document)?;
        lock(&self.source).watch(compiled.files());
        let header = json!({
            "size": [compiled.rect().width, compiled.rect().height],
            "view": inspect::view(&document.scene, &compiled),
            "warnings": compiled.warnings(),
        });
        Ok(wire::with_pixels(&header, &pixels))
    }

    fn render(&self, RenderRequest { scene, draft, rival }: RenderRequest) -> Answer {
        let document = self.admit(scene)?;
        let own = document.scene.sampling.clone();
        let draft = draft.then(|| studio::draft_sampling(&document.scene));
        let rival = rival.map(|Rival { aa, spp }| {
            let options = own.options.clone();
            let options = if own.aa.as_ref() == Some(&aa) { options } else { Options::default() };
            Sampling { aa: Some(aa), spp, options, ..own.clone() }
        });
        let passes = [draft, Some(own), rival].into_iter().flatten().collect();
        Ok(Response::json(&lock(&self.studio).start(document, passes)?.into()))
    }

    fn tiles(&self, render: u64) -> Response {
        let Some(feed) = lock(&self.studio).feed(render) else {
            let header = json!({ "tiles": [], "passes": [], "ending": Ending::Replaced });
            return wire::with_pixels(&header, &[]);
        };
        let delivery = feed.fetch();
        wire::with_pixels(&json!(delivery), &delivery.pixels)
    }

    fn stop(&self, render: u64) -> Response {
        if let Some(feed) = lock(&self.studio).feed(render) {
            feed.end(Ending::Stopped);
        }
        Response::json(&Value::Null)
    }

    /// The scene of the latest preview.
    fn shown(&self) -> Result<CompiledScene, Response> {
        lock(&self.studio).shown().ok_or_else(|| Response::refusal(409, "no scene is shown"))
    }

    fn toml(&self, scene: Value) -> Answer {
        let scene = lock(&self.source).admit(scene)?.anchored();
        Ok(Response::ok(Response::TEXT, scene.to_toml().map_err(Response::invalid)?))
    }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Response> {
    serde_json::from_slice(json).map_err(Response::malformed)
}
