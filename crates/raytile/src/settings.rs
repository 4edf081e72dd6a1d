//! The tables of a scene, in the terms of the crates that act on them.

use std::sync::Arc;

use raytile_camera::{Aim, Camera, CameraSettings, Field, Pose, Projection, Stage};
use raytile_geometry::View;
use raytile_math::{Aabb, Frame, Point, Rect};
use raytile_model::Spot;
use raytile_output as output;
use raytile_sampling as sampling;
use raytile_scene::{self as format, Scene};
use raytile_settings::{LightingKind, StrategyKind};
use raytile_shading::{Background, EmitterSource, Environment, Light, Lighting, Sky, Source};

use crate::{geometry::Geometry, rig::default_lights};

/// The name of the antialiasing strategy that renders `scene`.
pub fn strategy_name(scene: &Scene) -> &str {
    scene.sampling.aa.as_deref().unwrap_or(StrategyKind::default().name())
}

/// The name of the lighting model that renders `scene`.
pub fn lighting_name(scene: &Scene) -> &str {
    scene.lighting.model.as_deref().unwrap_or(LightingKind::default().name())
}

/// Whether `path` blurs what would sparkle. Unless the scene says, a fixed count of samples stays
/// unbiased, while `auto` and the denoiser, which never are, get the cleaner light.
pub fn is_regularized(scene: &Scene) -> bool {
    let is_auto = strategy_name(scene) == StrategyKind::Auto.name();
    scene.lighting.regularize.unwrap_or(is_auto || scene.image.denoise)
}

pub(crate) fn camera(camera: &format::Camera) -> CameraSettings {
    let direction = camera.direction.map(|direction| Aim::Direction(direction.into()));
    let viewplane =
        camera.viewplane.map(|size| Field::Viewplane { size, distance: camera.distance });
    CameraSettings {
        projection: Projection::from_name(&camera.kind).unwrap_or_default(),
        position: camera.position.map(Point::from),
        aim: direction.or(camera.look_at.map(|target| Aim::LookAt(target.into()))),
        up: camera.up.into(),
        field: viewplane.or(camera.fov.map(Field::Fov)),
        aperture: camera.aperture,
        focus_distance: camera.focus_distance,
        spin: camera.spin.map(Into::into),
        velocity: camera.velocity.into(),
    }
}

/// Whether the camera leaves anything to be worked out from the scene's bounds.
pub(crate) fn needs_bounds(camera: &format::Camera) -> bool {
    let is_aimed = camera.direction.is_some() || camera.look_at.is_some();
    let has_field = camera.kind == Projection::Perspective.name() || camera.viewplane.is_some();
    let has_focus = camera.aperture == 0.0 || camera.focus_distance.is_some();
    !(camera.position.is_some() && is_aimed && has_field && has_focus)
}

/// The standard error at which `auto` stops.
pub(crate) fn noise(scene: &Scene, environment: &Environment, lighting: &dyn Lighting) -> f64 {
    /// The default lights mostly show bare models, whose plain faces hide no grain.
    const UNDER_THE_RIG: f64 = 0.016;

    let has_rig = scene.lights.is_none() && !environment.lights.is_empty();
    let default = match lighting.leaves_grain(environment) || scene.camera.aperture > 0.0 {
        true if has_rig => UNDER_THE_RIG,
        true => sampling::DEFAULT_GRAIN,
        false => sampling::DEFAULT_NOISE,
    };
    scene.sampling.noise.unwrap_or(default)
}

pub(crate) fn sampling(scene: &Scene, noise: f64, lighting: &dyn Lighting) -> sampling::Settings {
    let table = &scene.sampling;
    sampling::Settings {
        spp: table.spp,
        seed: table.seed,
        filter: table.filter,
        curve: scene.shutter.curve,
        srgb: scene.image.encoding == format::Encoding::Srgb,
        threshold: table.threshold as f32,
        depth: table.depth,
        noise: Some(noise as f32),
        clamp: table.clamp.map(|clamp| clamp as f32),
        has_long_batches: lighting.takes_long_batches(),
        brightest_sparkle: lighting.brightest_sparkle(),
    }
}

/// What a camera sees, if it says where it is and where it looks.
pub(crate) fn view(scene: &Scene, shutter: [f64; 2]) -> Option<View> {
    let settings =
        Some(camera(&scene.camera)).filter(|own| own.position.is_some() && own.aim.is_some())?;
    let (size, outline) = (scene.image.size, Vec::new());
    let stage =
        Stage { size, shutter, frame: Frame::IDENTITY, bounds: Aabb::EMPTY, outline, footer: 0.0 };
    let Pose { eye, orientation, half_view: [x, y], .. } =
        settings.pose_at_mid_shutter(&stage).ok()?;
    let diagonal = libm::hypot(x, y);
    let is_parallel = settings.projection == Projection::Orthographic;
    let (radius, spread) = if is_parallel { (diagonal, 0.0) } else { (0.0, diagonal) };
    Some(View { eye, forward: orientation.forward, radius, spread })
}

/// A scene that says nothing of light gets a rig that follows the `camera`.
pub(crate) fn environment(
    scene: &Scene,
    geometry: &Arc<Geometry>,
    sky: Option<Sky>,
    camera: &dyn Camera,
) -> Environment {
    let is_lit_by_emitters = lighting_name(scene) == LightingKind::Path.name()
        && geometry.materials.iter().any(|material| material.emission != [0.0; 3]);
    let (has_sky, shared) = (sky.is_some(), geometry.clone());
    let is_environment = scene.image.background == format::Background::Environment;
    Environment {
        frame: geometry.world.frame(),
        background: match &sky {
            Some(sky) if is_environment => Background::Color(sky.mean()),
            _ => background(scene.image.background),
        },
        shows_sky: is_environment && sky.as_ref().is_some_and(|sky| !sky.is_uniform()),
        sky,
        emitters: EmitterSource::new(move || shared.emitters()),
        lights: match &scene.lights {
            Some(lights) => lights.iter().map(light).collect(),
            None if has_sky || is_lit_by_emitters => Vec::new(),
            None => default_lights(&geometry.world, camera, scene.image.size),
        },
        ambient: scene.lighting.ambient as f32,
        occlusion_distance: scene.lighting.occlusion_distance,
        materials: geometry.materials.clone(),
        has_translucent_colors: geometry.has_translucent_colors,
        depth: scene.lighting.depth,
        regularize: is_regularized(scene),
    }
}

fn background(background: format::Background) -> Background {
    match background {
        format::Background::Transparent => Background::Transparent,
        format::Background::Environment => Background::Color([0.0; 3]),
        format::Background::Color(color) => Background::Color(color.linear()),
        format::Background::Sky { horizon, zenith, ground } => Background::Sky {
            horizon: horizon.linear(),
            zenith: zenith.linear(),
            ground: ground.unwrap_or(horizon).linear(),
        },
    }
}

fn light(light: &format::Light) -> Light {
    Light {
        source: match light.kind {
            format::LightKind::Point { position, falloff, radius } => {
                Source::Point { position: position.into(), falloff, radius }
            }
            format::LightKind::Directional { direction, angle } => {
                Source::Directional { direction: direction.into(), angle }
            }
        },
        color: light.color.linear(),
        specular: light.specular.unwrap_or(light.color).linear(),
        intensity: light.intensity as f32,
        spot: light.spot.map(|it| Spot { direction: it.direction.into(), angles: it.angles }),
    }
}

pub(crate) fn output(image: &format::Image) -> output::Settings {
    let [width, height] = image.size;
    output::Settings {
        encoding: image.encoding,
        depth: image.depth,
        dpi: image.dpi.and_then(|dpi| u16::try_from(dpi).ok()?.try_into().ok()),
        alpha: image.background == format::Background::Transparent,
        ..output::Settings::new(Rect { x: 0, y: 0, width, height })
    }
}
