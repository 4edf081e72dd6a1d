//! Checks of everything but objects.

use raytile_math::Vector;
use raytile_settings::{MAX_ADAPTIVE_DEPTH, MAX_SIDE, MAX_SPP};
use serde::de::DeserializeOwned;

use super::value::*;
use crate::{
    Background, Camera, Environment, Image, Light, LightKind, Lighting, Material, Options, Problem,
    Sampling, Shutter, keys::keys_of, problem::Within,
};

const MAX_BOUNCES: u32 = 256;

pub(super) fn image(image: &Image) -> Checked {
    each(image.size, |side| in_range(side, 1.0..=MAX_SIDE.into())).within("size")?;
    in_range(image.exposure, -64.0..=64.0).within("exposure")?;
    if_given(image.dpi, |dpi| in_range(dpi, 1.0..=u16::MAX.into())).within("dpi")?;
    background(image.background).within("background")
}

fn background(background: Background) -> Checked {
    match background {
        Background::Transparent | Background::Environment => Ok(()),
        Background::Color(plain) => color(plain),
        Background::Sky { horizon, zenith, ground } => {
            color(horizon).within("horizon")?;
            color(zenith).within("zenith")?;
            if_given(ground, color).within("ground")
        }
    }
}

pub(super) fn camera(camera: &Camera, registered: &[String]) -> Checked {
    known_name("camera", &camera.kind, &Camera::KINDS, registered).within("type")?;
    let built_in = Camera::KINDS.contains(&camera.kind.as_str());
    if built_in {
        no_options::<Camera>(&camera.options)?;
    }
    if_given(camera.position, point).within("position")?;
    if_given(camera.direction, direction).within("direction")?;
    if_given(camera.look_at, point).within("look_at")?;
    direction(camera.up).within("up")?;
    if let Some(fov) = camera.fov {
        positive(fov).within("fov")?;
        require(fov < 180.0 || !built_in, "must be less than 180 degrees").within("fov")?;
        require(camera.viewplane.is_none(), "give `fov` or `viewplane`, not both").within("fov")?;
    }
    if_given(camera.viewplane, |sides| each(sides, positive)).within("viewplane")?;
    positive(camera.distance).within("distance")?;
    in_range(camera.margin, 0.0..=1e3).within("margin")?;
    not_negative(camera.aperture).within("aperture")?;
    if_given(camera.focus_distance, positive).within("focus_distance")?;
    if_given(camera.spin, spin).within("spin")?;
    point(camera.velocity).within("velocity")?;
    aim(camera)
}

fn aim(camera: &Camera) -> Checked {
    let view = match (camera.direction, camera.look_at, camera.position) {
        (Some(_), Some(_), _) => {
            return Err(Problem::new("give `direction` or `look_at`, not both").within("look_at"));
        }
        (Some(direction), None, _) => Vector::from(direction),
        (None, Some(target), Some(position)) => {
            require(apart(position, target), "must differ from `position`").within("look_at")?;
            Vector::from(target) - Vector::from(position)
        }
        _ => return Ok(()),
    };
    let sine = view.normalize().cross(&Vector::from(camera.up).normalize()).norm();
    if sine > 1e-9 {
        return Ok(());
    }
    let help = "set `up` to the direction that should point to the top of the picture";
    Err(Problem::new("must not be parallel to the view").with_help(help).within("up"))
}

pub(super) fn shutter(shutter: &Shutter) -> Checked {
    let [opens, closes] = shutter.interval;
    each(shutter.interval, number).within("interval")?;
    require(opens <= closes, "the shutter closes before it opens").within("interval")?;
    number(shutter.frame_step).within("frame_step")
}

pub(super) fn sampling(sampling: &Sampling, registered: &[String]) -> Checked {
    let (name, built_in) = (sampling.aa.as_deref(), &Sampling::STRATEGIES);
    if_given(name, |name| known_name("strategy", name, built_in, registered)).within("aa")?;
    if name.is_none_or(|name| built_in.contains(&name)) {
        no_options::<Sampling>(&sampling.options)?;
    }
    if_given(sampling.spp, |spp| in_range(spp, 1.0..=MAX_SPP.into())).within("spp")?;
    not_negative(sampling.threshold).within("threshold")?;
    in_range(sampling.depth, 0.0..=MAX_ADAPTIVE_DEPTH.into()).within("depth")?;
    if_given(sampling.noise, not_negative).within("noise")?;
    if_given(sampling.clamp, positive).within("clamp")
}

pub(super) fn lighting(lighting: &Lighting, registered: &[String]) -> Checked {
    let (name, built_in) = (lighting.model.as_deref(), &Lighting::MODELS);
    if_given(name, |name| known_name("lighting model", name, built_in, registered))
        .within("model")?;
    if name.is_none_or(|name| built_in.contains(&name)) {
        no_options::<Lighting>(&lighting.options)?;
    }
    in_range(lighting.ambient, 0.0..=BRIGHTEST).within("ambient")?;
    if_given(lighting.environment.as_ref(), environment).within("environment")?;
    not_negative(lighting.occlusion_distance).within("occlusion_distance")?;
    in_range(lighting.depth, 0.0..=MAX_BOUNCES.into()).within("depth")
}

fn environment(environment: &Environment) -> Checked {
    match *environment {
        Environment::Studio => Ok(()),
        Environment::Color(plain) => color(plain),
        Environment::Sky { horizon, zenith, ground } => {
            background(Background::Sky { horizon, zenith, ground })
        }
        Environment::Picture { rotate, intensity, .. } => {
            number(rotate).within("rotate")?;
            in_range(intensity, 0.0..=1e12).within("intensity")
        }
    }
}

pub(super) fn light(light: &Light) -> Checked {
    color(light.color).within("color")?;
    if_given(light.specular, color).within("specular")?;
    in_range(light.intensity, 0.0..=1e28).within("intensity")?;
    if_given(light.spot, |spot| {
        require(matches!(light.kind, LightKind::Point { .. }), "is for a point light")?;
        direction(spot.direction).within("direction")?;
        each(spot.angles, |angle| in_range(angle, 0.0..=360.0)).within("angles")?;
        require(spot.angles[0] <= spot.angles[1], "the inner angle comes first").within("angles")
    })
    .within("spot")?;
    match light.kind {
        LightKind::Point { position, falloff, radius } => {
            point(position).within("position")?;
            in_range(falloff, 0.0..=16.0).within("falloff")?;
            not_negative(radius).within("radius")
        }
        LightKind::Directional { direction: travel, angle } => {
            direction(travel).within("direction")?;
            in_range(angle, 0.0..=180.0).within("angle")
        }
    }
}

pub(super) fn material(material: &Material) -> Checked {
    if_given(material.color.as_ref(), paint).within("color")?;
    color(material.specular).within("specular")?;
    in_range(material.roughness, 0.0..=1.0).within("roughness")?;
    in_range(material.reflectance, 0.0..=1.0).within("reflectance")?;
    in_range(material.opacity, 0.0..=1.0).within("opacity")?;
    in_range(material.ior, 0.01..=100.0).within("ior")?;
    color(material.absorption).within("absorption")?;
    color(material.emission).within("emission")
}

/// A table that names something built in has only the keys of `T`.
fn no_options<T: DeserializeOwned>(options: &Options) -> Checked {
    if_given(options.0.keys().next(), |key| {
        Err(Problem::unknown_key(key, keys_of::<T>().iter().copied()).within(key.as_str()))
    })
}
