//! A scene that is ready to trace.

use std::{path::PathBuf, sync::Arc};

use raytile_camera::{Camera, CameraSettings, Stage};
use raytile_geometry::{Candidates, Summary};
use raytile_math::{Aabb, RayPacket, Rect, Rgba, SimdLevel, Vector};
use raytile_sampling::{Clamped, HeatMap, Strategy};
use raytile_scene::{Problem, Scene};
use raytile_settings::{Passes, Projection, ShutterCurve};
use raytile_shading::{Light, Lighting, RayCone, Sight, Tone};

use crate::{
    Error, Registry, Seconds, color_bar::ColorBar, cone, footer::Footer, geometry::Geometry,
    identity, output, panel::Legend, settings, sky::Surroundings, specks::Specks,
    strategy_cache::StrategyCache, subject::Subject,
};

/// One frame of a scene, ready to trace. It never changes, and clones share it.
#[derive(Clone)]
pub struct CompiledScene {
    pipeline: Arc<Pipeline>,
    seconds: Seconds,
}

/// What samples pass through on their way to pixels.
pub(crate) struct Pipeline {
    pub strategy: Arc<dyn Strategy>,
    /// The same without a clamp or a heat map, for passes.
    pub bare_strategy: Arc<dyn Strategy>,
    /// The most packets that the lighting model gets at once.
    pub batch: usize,
    pub camera: Arc<dyn Camera>,
    /// The same without a lens.
    pub pinhole: Arc<dyn Camera>,
    /// What depth is measured along. A plug-in's camera may look all round, so there it is each ray.
    pub view_direction: Option<Vector>,
    pub cone: RayCone,
    pub stage: Stage,
    pub geometry: Arc<Geometry>,
    pub lighting: Box<dyn Lighting>,
    /// The scene's own, or the default ones.
    pub lights: Vec<Light>,
    pub tone: Tone,
    /// The pixel that rays which hit nothing make before roll-off, if it is always the same.
    pub background: Option<Rgba>,
    /// What is drawn over the picture.
    pub legend: Option<Legend>,
    /// Empty unless the strategy heeds them.
    pub specks: Specks,
    /// Those of the objects, and the sky's.
    pub files: Vec<PathBuf>,
    pub seed: u64,
    pub curve: ShutterCurve,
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
        surroundings: Surroundings,
        strategies: &mut StrategyCache,
    ) -> Result<Self, Problem> {
        let (size, frame) = (scene.image.size, geometry.world.frame());
        let mut warnings = [&geometry.warnings[..], &subject.warnings(scene, &geometry)].concat();
        let footer = Footer::new(&geometry.legends, size).unwrap_or_else(|| {
            warnings.push("the picture is too small for its legend".into());
            Footer::default()
        });
        let Subject { bounds, outline, key: framing, .. } = subject;
        let stage =
            Stage { size, shutter: geometry.shutter, frame, bounds, outline, footer: footer.share };
        let make_camera = registry.cameras.get(&scene.camera.kind)?;
        let camera_with = |aperture| {
            let settings = CameraSettings { aperture, ..settings::camera(&scene.camera) };
            let camera = make_camera(&scene.camera.options, &settings, &stage);
            camera.map(Arc::<dyn Camera>::from).map_err(|problem| problem.within("camera"))
        };
        let camera = camera_with(scene.camera.aperture)?;
        // A plug-in may insist on its lens.
        let pinhole = (scene.camera.aperture > 0.0).then(|| camera_with(0.0).ok()).flatten();
        let pinhole = pinhole.unwrap_or_else(|| camera.clone());
        let view_direction =
            Projection::from_name(&scene.camera.kind).map(|_| camera.orientation().forward);

        let environment = settings::environment(scene, &geometry, surroundings.sky, &*camera);
        let make_lighting = registry.lighting_models.get(settings::lighting_name(scene))?;
        let lighting = make_lighting(&scene.lighting.options, &environment)
            .map_err(|problem| problem.within("lighting"))?;

        let noise = settings::noise(scene, &environment, &*lighting);
        let sampling = settings::sampling(scene, noise, &*lighting);
        let bare_strategy = strategies.get(scene, registry, sampling)?;
        let mut strategy = bare_strategy.clone();
        if let Some(limit) = sampling.clamp {
            strategy = Arc::new(Clamped { strategy, limit });
        }
        if scene.sampling.heat_map {
            strategy = Arc::new(HeatMap { strategy, srgb: sampling.srgb });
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
        let background = environment.background.uniform().filter(|_| !environment.shows_sky);
        let legend = match scene.sampling.heat_map {
            true => heat_scale(scene),
            false => footer
                .legend(background.map(|it| tone.exposed(it)), scene.camera.position.is_some()),
        };
        let background = background.and_then(|color| strategy.flat_color(tone.exposed(color)));
        let denoise = (scene.image.denoise && !scene.sampling.heat_map)
            .then_some(output::Denoising { rolloff: scene.image.rolloff });
        let description = identity::description(scene, geometry.frame);
        Ok(Self {
            key: identity::frame_key(scene, geometry.frame, &geometry.key)
                .join(&framing)
                .join(&surroundings.key),
            files: geometry.files.iter().cloned().chain(surroundings.file).collect(),
            warnings,
            cone: cone::of_samples(&*pinhole, size, &*bare_strategy),
            strategy,
            bare_strategy,
            batch: sampling.batch(),
            camera,
            pinhole,
            view_direction,
            stage,
            geometry,
            lighting,
            lights: environment.lights,
            tone,
            background,
            legend,
            specks,
            seed: scene.sampling.seed,
            curve: scene.shutter.curve,
            noise,
            output: output::Settings { description, passes: scene.image.passes, denoise, ..output },
        })
    }

    /// For painting the hits of `rays`, which come from the camera if the sight `is_direct`.
    pub fn sight<'a>(&'a self, rays: &'a [RayPacket], is_direct: bool) -> Sight<'a> {
        Sight { textures: &self.geometry.textures, cone: self.cone, rays, is_direct }
    }

    /// What the samples of a cell can see, if the camera can tell.
    pub fn reach(&self, level: SimdLevel, cell: Rect) -> Option<Candidates<'_>> {
        let reach = f64::from(self.strategy.reach());
        let min = [cell.x, cell.y].map(|edge| f64::from(edge) - reach);
        let max = [cell.right(), cell.bottom()].map(|edge| f64::from(edge) + reach);
        Some(self.geometry.world.cull(level, &self.camera.beam(min, max)?))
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

    /// The passes that the scene asks for. A [`Sink`](crate::Sink) may ask for any.
    pub fn passes(&self) -> Passes {
        self.pipeline.output.passes
    }

    /// The strategy that samples the picture.
    pub fn strategy(&self) -> &dyn Strategy {
        &*self.pipeline.strategy
    }

    /// The standard error at which `auto` stops: the scene's own, or the default that suits it.
    pub fn noise(&self) -> f64 {
        self.pipeline.noise
    }

    /// Whether `lighting.regularize` may change the picture.
    pub fn has_sharp_caustics(&self) -> bool {
        self.pipeline.lighting.has_sharp_caustics()
    }

    /// The box around the finite objects, throughout the shutter. It may be empty.
    pub fn bounds(&self) -> Aabb {
        self.pipeline.geometry.world.bounds()
    }

    /// The counts and memory of the geometry.
    pub fn summary(&self) -> Summary {
        self.pipeline.geometry.world.summary()
    }

    /// The files that the objects and the sky were read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.pipeline.files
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
