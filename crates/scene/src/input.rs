//! From what the user gives, a scene or a bare model, to the scene to render.

use std::{
    collections::BTreeSet,
    path::{self, Path, PathBuf},
};

use raytile_math::{Point, Vector};
use raytile_settings::Projection;
use serde_json::{Value, json};

use crate::{
    Document, Error, Form, Loader, MemoryScene, ModelView, Motion, Names, Object, Override,
    Problem, Scene, Syntax,
    bare::{form_of, form_with},
    rig,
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
        Self::lit(Self::unread(Source::open(path)?)?, view.is_animated, overrides, names, loader)
    }

    /// As [`load`](Self::load), for a scene's text. Its paths start from the folder of `path`.
    pub fn load_text(
        text: &str,
        syntax: Syntax,
        path: &Path,
        names: &Names,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        Self::lit(Self::unread(Source::new(text, syntax, path)?)?, false, &[], names, loader)
    }

    /// As [`load`](Self::load), for what is in memory.
    pub fn load_memory(
        input: &MemoryScene,
        view: &ModelView,
        overrides: &[Override],
        names: &Names,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        let mut document = Self::new(Scene::default(), &input.directory);
        document.models = input.models.clone();
        let Some((name, model)) = input.bare_model() else {
            return Self::lit(
                (document, input.values.clone()),
                view.is_animated,
                overrides,
                names,
                loader,
            );
        };
        let form = |view| form_with(name.clone(), model.contents, model.up(), view);
        let ((viewed, usual_up), unviewed) = (form(view), ModelView::default());
        let [mut object, plain] = [viewed, form(&unviewed).0].map(|form| json!(Object::from(form)));
        // The object's own keys give way to what the view chooses.
        for (key, value) in input.values.as_object().into_iter().flatten() {
            if object[key] == plain[key] {
                object[key] = value.clone();
            }
        }
        let written = document.read_bare(object, view, overrides, names)?;
        document.stage(&written, view, usual_up, loader)?;
        Ok(document)
    }

    fn lit(
        (mut document, mut values): (Self, Value),
        is_animated: bool,
        overrides: &[Override],
        names: &Names,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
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
        let mut document = Self::new(Scene::default(), path.parent().unwrap_or(Path::new("")));
        let written = document.read_bare(json!(Object::from(form)), view, overrides, names)?;

        // The model's name need not be Unicode. Any other was typed in the working directory.
        let name = path.file_name().unwrap_or_default();
        for file in document.scene.files_mut() {
            *file = match file.as_os_str() == &*name.to_string_lossy() {
                true => PathBuf::from(name),
                false => path::absolute(&*file).unwrap_or(file.clone()),
            };
        }
        document.stage(&written, view, usual_up, loader)?;
        Ok(document)
    }

    /// Reads the scene that a bare model starts with.
    fn read_bare(
        &mut self,
        object: Value,
        view: &ModelView,
        overrides: &[Override],
        names: &Names,
    ) -> Result<Written, Error> {
        let projection =
            if view.orthographic { Projection::Orthographic } else { Projection::Perspective };
        let mut values = json!({
            "camera": { "type": projection.name() },
            "shutter": { "interval": [0, 0] },
            "objects": [object],
        });
        if view.studio {
            studio::furnish(&mut values);
        }
        self.apply(overrides, &mut values)?;
        let written = Written::of(&values);
        self.read(values, names).map(|()| written)
    }

    fn stage(
        &mut self,
        written: &Written,
        view: &ModelView,
        usual_up: Vector,
        loader: &mut Loader<'_>,
    ) -> Result<(), Error> {
        if self.scene.objects.is_empty() {
            return Ok(());
        }
        let up = view.up.map_or(usual_up, |axis| axis.0);
        let mut measures = Measures::take(self, &[0], view.is_animated, loader)?;
        if let Some(own) = &measures.rig {
            rig::adopt(&mut self.scene, written, view, own, measures.bounds);
        }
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
            measures.bounds = measures.narrowed(self, loader)?;
        }
        if view.studio {
            let Scene { objects, materials, .. } = &mut self.scene;
            studio::finish(&mut objects[0], materials, measures.is_plain_mesh);
        }
        if let Some(mut cut) = view.cut.filter(|_| measures.bounds.is_finite()) {
            if cut.at.is_none() {
                let middle = self.middle_within_cell(view.is_animated, loader)?;
                cut.at = middle.map(|middle| middle[cut.axis.0.iamax()]);
            }
            staging::cut(&mut self.scene.objects[0], cut, &mut measures.bounds);
            if !measures.bounds.is_finite() {
                return Err(Problem::new("the cut leaves nothing of the model").into());
            }
            if view.studio && !has_frames {
                measures.bounds = measures.narrowed(self, loader)?;
            }
        }
        if let Some(frames) = view.turntable.filter(|_| measures.bounds.is_finite()) {
            // Rays may miss a particle, which matters little to the middle.
            let is_loose = has_frames && view.cut.is_some() && measures.is_of_one_frame;
            let bounds = if is_loose { measures.narrowed(self, loader)? } else { measures.bounds };
            staging::turn(&mut self.scene, frames, bounds.center(), up);
        }
        if view.studio {
            studio::arrange(&mut self.scene, written, &measures, up);
        }
        Ok(())
    }

    /// The middle of particles whose box is drawn. They may fill only a corner of it.
    fn middle_within_cell(
        &self,
        is_animated: bool,
        loader: &mut Loader<'_>,
    ) -> Result<Option<Point>, Error> {
        let mut alone = self.clone();
        match &mut alone.scene.objects[0].form {
            Form::Particles { style, .. } if style.cell => style.cell = false,
            _ => return Ok(None),
        }
        let Measures { bounds, .. } = Measures::take(&alone, &[0], is_animated, loader)?;
        Ok(bounds.is_finite().then(|| bounds.center()))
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
        let form = lone_file.and_then(|file| match self.models.get(file) {
            Some(model) => Some(form_with(file.clone(), model.contents, model.up(), &view)),
            None => form_of(&self.directory.join(file), &view).ok(),
        });
        match form {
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
