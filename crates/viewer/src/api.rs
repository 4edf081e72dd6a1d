//! The requests that the page makes.

use std::{path::Path, sync::Mutex};

use raytile::{
    CompiledScene, Denoiser, Document, Renderer, Scene,
    choices::{self, ColorMap, Filter, LightingKind, Projection, ShutterCurve, StrategyKind},
    scene::{Lighting, Problem, Syntax},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    assets, fault,
    feed::Ending,
    http::Response,
    inspect,
    inventories::Inventories,
    lock::lock,
    passes::{self, Rival},
    source::Source,
    studio::{Preview, Studio, Tab},
    wire,
};

/// Scenes that the page offers to load: each one's name and TOML.
pub type Examples = &'static [(&'static str, &'static str)];

type Answer = Result<Response, Response>;

pub(crate) struct Api {
    renderer: Renderer,
    source: Mutex<Source>,
    studio: Mutex<Studio>,
    inventories: Mutex<Inventories>,
    examples: Examples,
}

#[derive(Deserialize)]
struct RenderRequest {
    scene: Value,
    rival: Option<Rival>,
}

impl Api {
    pub fn new(renderer: Renderer, source: Source, studio: Studio, examples: Examples) -> Self {
        Self {
            renderer,
            source: source.into(),
            studio: studio.into(),
            inventories: Mutex::default(),
            examples,
        }
    }

    /// `target` is what follows the token in the request's path.
    pub fn answer(&self, method: &str, target: &str, body: &[u8]) -> Answer {
        let unknown = || Response::refusal(404, "The viewer has no such page.");
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        match method {
            "GET" | "HEAD" => return assets::get(path).ok_or_else(unknown),
            "POST" => {}
            _ => return Err(Response::refusal(501, "The viewer knows GET, HEAD and POST.")),
        }
        let renderer = &self.renderer;
        match path {
            "about" => Ok(self.about()),
            "denoiser" => Ok(self.denoiser()),
            "source" => Ok(Response::json(&lock(&self.source).news(parse(body)?)?)),
            "example" => self.example(&parse::<String>(body)?),
            "preview" => self.preview(parse(query.as_bytes())?, parse(body)?),
            "render" => self.render(parse(body)?),
            "tiles" => Ok(self.tiles(parse(body)?)),
            "stop" => Ok(self.stop(parse(body)?)),
            "leave" => Ok(self.leave(parse(query.as_bytes())?)),
            "pick" => Ok(inspect::pick(renderer, &self.shown(query)?, parse(body)?)),
            "mask" => Ok(inspect::mask(renderer, &self.shown(query)?, &parse::<Vec<_>>(body)?)),
            "bounds" => inspect::bounds(renderer, &self.admit(parse(body)?)?),
            "inventory" => {
                let file = lock(&self.source).locate(parse(body)?)?;
                lock(&self.inventories).get(file)
            }
            "studio" => self.studio_look(parse(body)?),
            "toml" => self.toml(parse(body)?),
            "png" => {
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
            "colorMaps": ColorMap::NAMES,
            "defaults": {
                "ambient": Lighting::default().ambient,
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

    /// Null if denoising works, or else how to make it.
    fn denoiser(&self) -> Response {
        Response::json(&Denoiser::new(&self.renderer).err().map(|error| error.to_string()).into())
    }

    fn example(&self, name: &str) -> Answer {
        let example = self.examples.iter().find(|(known, _)| *known == name);
        let (_, text) =
            example.ok_or_else(|| Response::refusal(404, "there is no such example"))?;
        let names = self.renderer.registry().names();
        let document = Document::parse(text, Syntax::Toml, Path::new(name), &names);
        Ok(Response::json(&wire::write_scene(&document.map_err(fault::of)?.scene)?))
    }

    fn admit(&self, scene: Value) -> Result<Document, Response> {
        lock(&self.source).admit(scene)
    }

    /// A scene from the page that is fit to render.
    fn admit_to_render(&self, scene: Value) -> Result<Document, Response> {
        let document = self.admit(scene)?;
        wire::check_size(document.scene.image.size)?;
        Ok(document)
    }

    fn preview(&self, tab: Tab, scene: Value) -> Answer {
        let document = self.admit_to_render(scene)?;
        let Preview { scene, size, pixels } = lock(&self.studio).preview(tab, document.clone())?;
        lock(&self.source).watch(scene.files());
        let view = inspect::view(&document.scene, &scene);
        let header = json!({ "size": size, "view": view, "warnings": scene.warnings() });
        Ok(wire::with_pixels(&header, &pixels))
    }

    fn render(&self, RenderRequest { scene, rival }: RenderRequest) -> Answer {
        let document = self.admit_to_render(scene)?;
        let rival = rival.map(|rival| rival.sampling(&document.scene.sampling));
        if let Some(sampling) = rival.clone() {
            let names = self.renderer.registry().names();
            let check = Scene { sampling, ..Scene::default() }.validate_settings(&names);
            check.map_err(|mut problem: Problem| {
                problem.path[0] = "rival".into();
                problem
            })?;
        }
        let passes = passes::plan(&document.scene, rival);
        let purposes = Vec::from_iter(passes.iter().map(|(purpose, _)| *purpose));
        let number = lock(&self.studio).start(document, passes)?;
        Ok(Response::json(&json!({ "number": number, "passes": purposes })))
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

    fn leave(&self, tab: Tab) -> Response {
        lock(&self.studio).forget(tab);
        Response::json(&Value::Null)
    }

    /// The scene that is shown in the tab that `query` names.
    fn shown(&self, query: &str) -> Result<CompiledScene, Response> {
        let shown = lock(&self.studio).shown(parse(query.as_bytes())?);
        shown.ok_or_else(|| Response::refusal(409, "the tab's scene is no longer at hand"))
    }

    fn studio_look(&self, scene: Value) -> Answer {
        let mut document = self.admit(scene)?;
        self.renderer.enter_studio(&mut document)?;
        Ok(Response::json(&wire::write_scene(&document.scene)?))
    }

    /// The text, and what the page will hear of it if it is saved over the file.
    fn toml(&self, scene: Value) -> Answer {
        let scene = self.admit(scene)?.anchored();
        let text = scene.to_toml().map_err(fault::of)?;
        let reread = wire::write_scene(&lock(&self.source).as_reread(scene))?;
        Ok(Response::json(&json!({ "text": text, "reread": reread })))
    }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Response> {
    serde_json::from_slice(json).map_err(Response::malformed)
}
