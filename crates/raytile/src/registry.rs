//! The names that a scene may use for shapes, strategies, lighting models and cameras.

use std::sync::Arc;

use raytile_camera::{Camera, CameraSettings, Stage};
use raytile_model::Shape;
use raytile_sampling::{Settings, Strategy};
use raytile_scene::{Names, Options, Problem};
use raytile_settings::{LightingKind, StrategyKind};
use raytile_shading::{Ambient, Brightest, Diffuse, Environment, Lighting, PathTracer, Whitted};
use serde::de::DeserializeOwned;

type Made<T> = Result<T, Problem>;
type MakeShape = dyn Fn(&Options) -> Made<Arc<dyn Shape>> + Send + Sync;
type MakeStrategy = dyn Fn(&Options, &Settings) -> Made<Box<dyn Strategy>> + Send + Sync;
type MakeLighting = dyn Fn(&Options, &Environment) -> Made<Box<dyn Lighting>> + Send + Sync;
type MakeCamera = dyn Fn(&Options, &CameraSettings, &Stage) -> Made<Box<dyn Camera>> + Send + Sync;

/// Resolves the names in a scene. The default has everything that is built in.
///
/// A plug-in is a function from *keys* to an implementation of one of the four seams. The keys are
/// those of the table that names the plug-in, less raytile's own, read into any type that serde
/// can deserialise; [`NoKeys`] serves a plug-in that has none. A wrong key, or a [`Problem`] that
/// the function returns, is shown to the user with its line.
///
/// Each `add_` method panics if the name is taken.
pub struct Registry {
    pub(crate) shapes: Table<MakeShape>,
    pub(crate) strategies: Table<MakeStrategy>,
    pub(crate) lighting_models: Table<MakeLighting>,
    pub(crate) cameras: Table<MakeCamera>,
}

/// The keys of a plug-in that has none.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub struct NoKeys {}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self {
            shapes: Table::new("shape"),
            strategies: Table::new("antialiasing strategy"),
            lighting_models: Table::new("lighting model"),
            cameras: Table::new("camera type"),
        };
        for kind in StrategyKind::ALL {
            let make = move |_: &_, settings: &_| Ok(raytile_sampling::build(kind, settings));
            registry.strategies.add(kind.name(), Box::new(make));
        }
        for kind in LightingKind::ALL {
            let make = move |_: &_, environment: &_| Ok(built_in_lighting(kind, environment));
            registry.lighting_models.add(kind.name(), Box::new(make));
        }
        for name in raytile_scene::Camera::KINDS {
            let make = |_: &Options, settings: &CameraSettings, stage: &Stage| {
                settings.build(stage).map_err(Problem::new)
            };
            registry.cameras.add(name, Box::new(make));
        }
        registry
    }
}

fn built_in_lighting(kind: LightingKind, environment: &Environment) -> Box<dyn Lighting> {
    match kind {
        LightingKind::Ambient => Box::new(Ambient::new(environment)),
        LightingKind::Brightest => Box::new(Brightest::new(environment)),
        LightingKind::Diffuse => Box::new(Diffuse::new(environment)),
        LightingKind::Whitted => Box::new(Whitted::new(environment)),
        LightingKind::Path => Box::new(PathTracer::new(environment)),
    }
}

impl Registry {
    /// Adds a value for an object's `type`.
    pub fn add_shape<Keys: DeserializeOwned, T: Shape + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(Keys) -> Result<T, Problem> + Send + Sync + 'static,
    ) -> &mut Self {
        assert!(!raytile_scene::Form::KINDS.contains(&name), "the shape `{name}` is built in");
        self.shapes.add(name, Box::new(move |keys| Ok(Arc::new(make(keys.parse()?)?))));
        self
    }

    /// Adds a value for `sampling.aa`.
    pub fn add_strategy<Keys: DeserializeOwned, T: Strategy + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(Keys, &Settings) -> Result<T, Problem> + Send + Sync + 'static,
    ) -> &mut Self {
        self.strategies.add(
            name,
            Box::new(move |keys, settings| Ok(Box::new(make(keys.parse()?, settings)?))),
        );
        self
    }

    /// Adds a value for `lighting.model`.
    pub fn add_lighting<Keys: DeserializeOwned, T: Lighting + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(Keys, &Environment) -> Result<T, Problem> + Send + Sync + 'static,
    ) -> &mut Self {
        self.lighting_models.add(
            name,
            Box::new(move |keys, environment| Ok(Box::new(make(keys.parse()?, environment)?))),
        );
        self
    }

    /// Adds a value for `camera.type`.
    pub fn add_camera<Keys: DeserializeOwned, T: Camera + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(Keys, &CameraSettings, &Stage) -> Result<T, Problem> + Send + Sync + 'static,
    ) -> &mut Self {
        self.cameras.add(
            name,
            Box::new(move |keys, settings, stage| {
                Ok(Box::new(make(keys.parse()?, settings, stage)?))
            }),
        );
        self
    }

    /// Every value of `sampling.aa`, the built-in ones first.
    pub fn strategy_names(&self) -> impl Iterator<Item = &str> {
        self.strategies.names()
    }

    /// Every value of `lighting.model`, the built-in ones first.
    pub fn lighting_names(&self) -> impl Iterator<Item = &str> {
        self.lighting_models.names()
    }

    /// The names, as the scene parser takes them.
    pub fn names(&self) -> Names {
        Names {
            shapes: self.shapes.names().map(Into::into).collect(),
            strategies: self.strategy_names().map(Into::into).collect(),
            lighting_models: self.lighting_names().map(Into::into).collect(),
            cameras: self.cameras.names().map(Into::into).collect(),
        }
    }
}

/// The makers of one kind of thing, by name, in the order of their adding.
pub(crate) struct Table<Make: ?Sized> {
    kind: &'static str,
    entries: Vec<(String, Box<Make>)>,
}

impl<Make: ?Sized> Table<Make> {
    fn new(kind: &'static str) -> Self {
        Self { kind, entries: Vec::new() }
    }

    fn add(&mut self, name: &str, make: Box<Make>) {
        assert!(self.names().all(|taken| taken != name), "the {} `{name}` exists", self.kind);
        self.entries.push((name.into(), make));
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Make, Problem> {
        let entry = self.entries.iter().find(|(known, _)| known == name);
        entry
            .map(|(_, make)| &**make)
            .ok_or_else(|| Problem::unknown(self.kind, name, self.names()))
    }
}
