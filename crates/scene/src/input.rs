//! From a file that the user names, a scene or a bare model, to the scene to render.

use std::{
    collections::BTreeSet,
    path::{self, Path, PathBuf},
};

use raytile_math::Vector;
use raytile_settings::Projection;
use serde_json::json;

use crate::{
    Document, Error, Form, Loader, ModelView, Motion, Names, Object, Override, Problem, Scene,
    Syntax,
    bare::form_of,
    staging::{self, Measures},
    studio,
    text::Source,
    written::Written,
};

impl Document {
    /// Reads a scene file, or else a bare model, which is shown as `view` says.
    ///
    /// A scene that names a model and sets no lighting is lit as a bare model is. That depends on
    /// the model's size, so its file is read into the loader's cache.
    pub fn load(
        path: &Path,
        view: &ModelView,
        overrides: &[Override],
        names: &Names,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        if Syntax::of(path).is_none() {
            return Self::bare(path, view, overrides, names, loader);
        }
        Self::lit(Source::open(path)?, view.is_animated, overrides, names, loader)
    }

    /// As [`load`](Self::load), for a scene's text. Its paths start from the folder of `path`.
    pub fn load_text(
        text: &str,
        syntax: Syntax,
        path: &Path,
        names: &Names,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        Self::lit(Source::new(text, syntax, path)?, false, &[], names, loader)
    }

    fn lit(
        source: Source,
        is_animated: bool,
        overrides: &[Override],
        names: &Names,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        let (mut document, mut values) = Self::unread(source)?;
        document.apply(overrides, &mut values)?;
        let written = Written::of(&values);
        document.read(values, names)?;
        if !written.has_lighting() {
            document.light_models(&written, is_animated, loader)?;
        }
        Ok(document)
    }

    /// A scene that frames and lights a mesh, particle or OpenSCAD file, with the shutter closed.
    ///
    /// The lighting and the view depend on the model's size, so this reads the file into the loader's cache.
    pub fn for_model(
        path: &Path,
        view: &ModelView,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        Self::bare(path, view, &[], &Names::default(), loader)
    }

    fn bare(
        path: &Path,
        view: &ModelView,
        overrides: &[Override],
        names: &Names,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        let (mut form, usual_up) = form_of(path, view)?;
        if let (Form::Particles { frame, .. }, Some(_)) = (&mut form, view.turntable) {
            frame.get_or_insert(0);
        }
        let projection =
            if view.orthographic { Projection::Orthographic } else { Projection::Perspective };
        let mut values = json!({
            "camera": { "type": projection.name() },
            "shutter": { "interval": [0, 0] },
            "objects": [Object::from(form)],
        });
        if view.studio {
            studio::furnish(&mut values);
        }
        let mut document = Self::new(Scene::default(), path.parent().unwrap_or(Path::new("")));
        document.apply(overrides, &mut values)?;
        let written = Written::of(&values);
        document.read(values, names)?;

        // The model's name need not be Unicode. Any other was typed in the working directory.
        let name = path.file_name().unwrap_or_default();
        for file in document.scene.files_mut() {
            *file = match file.as_os_str() == &*name.to_string_lossy() {
                true => PathBuf::from(name),
                false => path::absolute(&*file).unwrap_or(file.clone()),
            };
        }
        if !document.scene.objects.is_empty() {
            document.stage(&written, view, view.up.map_or(usual_up, |axis| axis.0), loader)?;
        }
        Ok(document)
    }

    fn stage(
        &mut self,
        written: &Written,
        view: &ModelView,
        up: Vector,
        loader: &mut Loader<'_>,
    ) -> Result<(), Error> {
        let mut measures = Measures::take(self, &[0], view.is_animated, loader)?;
        staging::present(&mut self.scene, written, &measures, view, up);
        let form = &mut self.scene.objects[0].form;
        if let (Form::Particles { style, .. }, None) = (&mut *form, view.turntable)
            && !(measures.has_velocities || written.has("model", "motion"))
        {
            style.motion = Motion::Frames;
        }
        let (has_booleans, has_frames) =
            (matches!(form, Form::Model { .. }), matches!(form, Form::Particles { .. }));
        if has_booleans && (view.studio || view.cut.is_some() || view.turntable.is_some()) {
            measures.narrow(self, loader)?;
        }
        if view.studio {
            studio::finish(&mut self.scene, &measures);
        }
        if let Some(cut) = view.cut.filter(|_| measures.bounds.is_finite()) {
            staging::cut(&mut self.scene.objects[0], cut, &mut measures.bounds);
            if !measures.bounds.is_finite() {
                return Err(Problem::new("the cut leaves nothing of the model").into());
            }
            if view.studio && !has_frames {
                measures.narrow(self, loader)?;
            }
        }
        if let Some(frames) = view.turntable.filter(|_| measures.bounds.is_finite()) {
            staging::turn(&mut self.scene, frames, measures.bounds.center(), up);
        }
        if view.studio {
            studio::arrange(&mut self.scene, written, &measures, up);
        }
        Ok(())
    }

    fn light_models(
        &mut self,
        written: &Written,
        is_animated: bool,
        loader: &mut Loader<'_>,
    ) -> Result<(), Error> {
        let places = places_of_models(&self.scene);
        let has_plug_in =
            self.scene.leaves_mut().iter().any(|form| matches!(form, Form::Custom { .. }));
        if places.is_empty() || has_plug_in {
            return Ok(());
        }
        let measures = Measures::take(self, &places, is_animated, loader)?;
        // Whoever turns the model or the camera has chosen which way is up.
        let is_aimed = written.has_aim() || written.has("camera", "up");
        let lone_file = match &mut self.scene.objects[..] {
            [Object { form, rotate: [0.0, 0.0, 0.0], spin: None, .. }] => form.file_mut(),
            _ => None,
        };
        let view = ModelView::default();
        let lone_file = lone_file.filter(|_| !is_aimed && self.scene.camera.spin.is_none());
        match lone_file.and_then(|file| form_of(&self.directory.join(file), &view).ok()) {
            Some((_, up)) => staging::present(&mut self.scene, written, &measures, &view, up),
            None => staging::light(&mut self.scene, written, &measures),
        }
        Ok(())
    }
}

/// The places of the objects that are read from a file, wholly or in part.
fn places_of_models(scene: &Scene) -> Vec<usize> {
    fn reads_file(object: &Object, shapes: &BTreeSet<&String>) -> bool {
        match &object.form {
            Form::Mesh { .. } | Form::Particles { .. } | Form::Model { .. } => true,
            Form::Instance { shape } => shapes.contains(shape),
            form => form.operands().iter().any(|operand| reads_file(operand, shapes)),
        }
    }
    // Each round finds the shapes that use those of the last.
    let mut shapes = BTreeSet::new();
    loop {
        let found = scene.shapes.iter().filter(|(_, shape)| reads_file(shape, &shapes));
        let found: BTreeSet<_> = found.map(|(name, _)| name).collect();
        if found.len() == shapes.len() {
            break;
        }
        shapes = found;
    }
    (0..scene.objects.len()).filter(|&place| reads_file(&scene.objects[place], &shapes)).collect()
}
