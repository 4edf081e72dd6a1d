//! A scene that is ready to trace.

use std::{path::PathBuf, sync::Arc};

use raytile_camera::{Camera, Stage};
use raytile_geometry::Summary;
use raytile_math::{Aabb, Rect, Rgba};
use raytile_sampling::{Clamped, HeatMap, Strategy};
use raytile_scene::{Problem, Scene};
use raytile_shading::{Lighting, Tone};

use crate::{
    Error, Registry, Seconds,
    color_bar::{ColorBar, Legend},
    geometry::Geometry,
    identity, output, settings,
    specks::Specks,
    subject::Subject,
};

/// One frame of a scene, ready to trace. It never changes, and clones share it.
#[derive(Clone)]
pub struct CompiledScene {
    pipeline: Arc<Pipeline>,
    seconds: Seconds,
}

/// What samples pass through on their way to pixels.
pub(crate) struct Pipeline {
    pub strategy: Box<dyn Strategy>,
    pub camera: Box<dyn Camera>,
    pub stage: Stage,
    pub geometry: Arc<Geometry>,
    pub lighting: Box<dyn Lighting>,
    pub tone: Tone,
    /// The pixel that rays which hit nothing make before roll-off, if it is always the same.
    pub background: Option<Rgba>,
    /// What is drawn over the picture.
    pub legend: Option<Legend>,
    /// Empty unless the strategy heeds them.
    pub specks: Specks,
    pub seed: u64,
    pub noise: f64,
    /// The settings of a file that holds the whole picture.
    pub output: output::Settings,
    /// Everything in the scene and its files that decides a pixel.
    pub key: output::Key,
    pub warnings: Vec<String>,
}

impl Pipeline {
    /// Resolves the names in a valid scene, and builds what they stand for.
    pub fn new(
        scene: &Scene,
        registry: &Registry,
        geometry: Arc<Geometry>,
        subject: Subject,
    ) -> Result<Self, Problem> {
        let (size, frame) = (scene.image.size, geometry.world.frame());
        let warnings = [&geometry.warnings[..], &subject.warnings(scene, &geometry)].concat();
        let Subject { bounds, outline, key: framing, .. } = subject;
        let stage = Stage { size, shutter: geometry.shutter, frame, bounds, outline };
        let make_camera = registry.cameras.get(&scene.camera.kind)?;
        let camera = make_camera(&scene.camera.options, &settings::camera(&scene.camera), &stage)
            .map_err(|problem| problem.within("camera"))?;

        let environment = settings::environment(scene, &geometry, &*camera);
        let make_lighting = registry.lighting_models.get(settings::lighting_name(scene))?;
        let lighting = make_lighting(&scene.lighting.options, &environment)
            .map_err(|problem| problem.within("lighting"))?;

        let noise = settings::noise(scene, lighting.leaves_grain(&environment));
        let sampling = settings::sampling(scene, noise);
        let make_strategy = registry.strategies.get(settings::strategy_name(scene))?;
        let mut strategy = make_strategy(&scene.sampling.options, &sampling)
            .map_err(|problem| problem.within("sampling"))?;
        if let Some(limit) = sampling.clamp {
            strategy = Box::new(Clamped { strategy, limit });
        }
        if scene.sampling.heat_map {
            strategy = Box::new(HeatMap { strategy, srgb: sampling.srgb });
        }

        let output = settings::output(&scene.image);
        let specks = match strategy.heeds_specks() {
            true => Specks::find(
                &geometry.world,
                &*camera,
                output.region,
                stage.duration(),
                strategy.reach(),
            ),
            false => Specks::default(),
        };
        let tone = Tone::new(scene.image.exposure, scene.image.rolloff && !scene.sampling.heat_map);
        let background = environment.background.uniform();
        let background = background.and_then(|color| strategy.flat_color(tone.exposed(color)));
        let description = identity::description(scene, geometry.frame);
        Ok(Self {
            key: identity::frame_key(scene, geometry.frame, &geometry.key).join(&framing),
            warnings,
            strategy,
            camera,
            stage,
            geometry,
            lighting,
            tone,
            background,
            legend: scene.sampling.heat_map.then(|| heat_scale(scene)).flatten(),
            specks,
            seed: scene.sampling.seed,
            noise,
            output: output::Settings { description, ..output },
        })
    }
}

fn heat_scale(scene: &Scene) -> Option<Legend> {
    let last = (HeatMap::STOPS.len() - 1) as f64;
    let tick = |(number, samples): (usize, u32)| (number as f64 / last, samples.to_string());
    let bar = ColorBar {
        title: "samples a pixel",
        color: &|place| HeatMap::code(place).map(|code| code as f32),
        ticks: HeatMap::STOPS.into_iter().enumerate().map(tick).collect(),
    };
    bar.in_corner(scene.image.size, scene.image.encoding)
}

impl CompiledScene {
    pub(crate) fn new(pipeline: Pipeline, seconds: Seconds) -> Self {
        Self { pipeline: Arc::new(pipeline), seconds }
    }

    pub(crate) fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// The pixels of the whole picture.
    pub fn rect(&self) -> Rect {
        self.pipeline.output.region
    }

    /// The pixels to render: `crop`, or without one the whole picture.
    ///
    /// # Errors
    /// If the crop is empty or reaches outside the picture.
    pub fn region(&self, crop: Option<Rect>) -> Result<Rect, Error> {
        let whole @ Rect { width, height, .. } = self.rect();
        let crop = crop.unwrap_or(whole);
        let fits =
            |start: u32, length: u32, side: u32| (1..=side.saturating_sub(start)).contains(&length);
        if fits(crop.x, crop.width, width) && fits(crop.y, crop.height, height) {
            return Ok(crop);
        }
        Err(Error::Crop { crop, size: [width, height] })
    }

    /// The strategy that samples the picture.
    pub fn strategy(&self) -> &dyn Strategy {
        &*self.pipeline.strategy
    }

    /// The standard error at which `auto` stops: the scene's own, or the default that suits it.
    pub fn noise(&self) -> f64 {
        self.pipeline.noise
    }

    /// The box around the finite objects, throughout the shutter. It may be empty.
    pub fn bounds(&self) -> Aabb {
        self.pipeline.geometry.world.bounds()
    }

    /// The counts and memory of the geometry.
    pub fn summary(&self) -> Summary {
        self.pipeline.geometry.world.summary()
    }

    /// The files that the objects were read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.pipeline.geometry.files
    }

    /// What is odd about the objects or their files, but does not stop a render.
    pub fn warnings(&self) -> &[String] {
        &self.pipeline.warnings
    }

    /// What was chosen for the user and is needed to read the picture, such as a range of colours.
    pub fn notes(&self) -> &[String] {
        &self.pipeline.geometry.notes
    }

    /// How long compiling took.
    pub fn seconds(&self) -> Seconds {
        self.seconds
    }

    /// Whether the two were compiled without a rebuild of geometry between them.
    pub fn shares_geometry_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pipeline.geometry, &other.pipeline.geometry)
    }
}
