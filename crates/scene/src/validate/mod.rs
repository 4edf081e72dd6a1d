//! Whether a scene's names and values make sense. Later stages take them on trust.

mod nesting;
mod object;
mod settings;
mod value;

pub(crate) use self::nesting::too_deep;
use self::value::{Checked, each, if_given};
use crate::{Background, Names, Problem, Scene, VERSION, problem::Within};

impl Scene {
    /// Checks every name and value. Reading a file does this; do it again after an edit.
    pub fn validate(&self, names: &Names) -> Result<(), Problem> {
        self.validate_settings(names)?;
        self.validate_objects(Some(&names.shapes))
    }

    /// As [`Self::validate`], for all but materials, shapes and objects.
    pub fn validate_settings(&self, names: &Names) -> Result<(), Problem> {
        version(self.version).within("version")?;
        settings::image(&self.image).within("image")?;
        settings::camera(&self.camera, &names.cameras).within("camera")?;
        settings::shutter(&self.shutter).within("shutter")?;
        settings::sampling(&self.sampling, &names.strategies).within("sampling")?;
        settings::lighting(&self.lighting, &names.lighting_models).within("lighting")?;
        if self.image.background == Background::Environment && self.lighting.environment.is_none() {
            let problem = Problem::new("there is no `lighting.environment` to show");
            return Err(problem.within("background").within("image"));
        }
        if_given(self.lights.as_ref(), |lights| each(lights, settings::light)).within("lights")
    }

    /// Checks materials, shapes and objects. Without `registered` names, any `type` will do.
    pub(crate) fn validate_objects(&self, registered: Option<&[String]>) -> Checked {
        for (name, material) in &self.materials {
            settings::material(material).within(name.as_str()).within("materials")?;
        }
        // First, since it bounds the recursion of all that follows.
        nesting::check(self)?;
        let checker = object::Checker { scene: self, registered };
        for (name, shape) in &self.shapes {
            checker.object(shape).within(name.as_str()).within("shapes")?;
        }
        each(&self.objects, |object| checker.object(object)).within("objects")
    }
}

pub(crate) fn version(version: u32) -> Checked {
    if version == VERSION {
        return Ok(());
    }
    Err(Problem::new(format_args!("this raytile reads version {VERSION}, not {version}")))
}
