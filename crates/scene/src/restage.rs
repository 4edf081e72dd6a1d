//! Moving a scene that has a setting of its own into the studio.

use raytile_math::{Point, Vector};
use raytile_model as model;
use serde_json::json;

use crate::{
    Camera, Document, Error, Form, Loader, ModelView, Names, Object, Scene,
    bare::form_of,
    staging::{self, Measures},
    studio,
    written::Written,
};

impl Document {
    /// Gives the scene the look that [`ModelView::studio`] gives a bare model. The studio's floor,
    /// light and lens replace the scene's planes, lights and framing; the side that is seen stays.
    pub fn enter_studio(&mut self, loader: &mut Loader<'_>) -> Result<(), Error> {
        let is_upright =
            self.scene.materials.get(studio::FLOOR).is_some_and(|it| it.shadow_catcher);
        let is_endless = |form: &Form| matches!(form, Form::Plane { .. } | Form::HalfSpace { .. });
        self.scene.objects.retain(|object| !is_endless(&object.form));
        refurnish(&mut self.scene)?;

        let measures = self.measure_all(loader)?;
        let up = if is_upright { Vector::y() } else { self.upward(&measures) };
        let is_plain_mesh = self.is_plain_mesh(loader)?;
        let Scene { objects, materials, camera, .. } = &mut self.scene;
        for object in objects {
            studio::finish(uncut(object), materials, is_plain_mesh);
        }
        release(camera, measures.bounds.center());
        let (written, view) =
            (Written::of(&json!({})), ModelView { studio: true, ..ModelView::default() });
        staging::present(&mut self.scene, &written, &measures, &view, up);
        studio::arrange(&mut self.scene, &written, &measures, up);
        Ok(())
    }

    fn measure_all(&self, loader: &mut Loader<'_>) -> Result<Measures, Error> {
        let places = Vec::from_iter(0..self.scene.objects.len());
        let mut measures =
            Measures::take(self, &places, self.scene.shutter.frame.is_some(), loader)?;
        // Only the box of a lone mesh or particle set is tight already.
        let forms = Vec::from_iter(self.scene.objects.iter().map(|object| &object.form));
        if !matches!(forms[..], [Form::Mesh { .. } | Form::Particles { .. }]) {
            let all = model::Form::Union(self.lower(loader)?.objects).into();
            measures.bounds = (loader.extent)(&all).unwrap_or(measures.bounds);
        }
        Ok(measures)
    }

    /// The axis that is to point to the ceiling.
    fn upward(&mut self, measures: &Measures) -> Vector {
        // A flat model is seen face on, so its camera does not tell.
        if let ([object], true) = (&mut self.scene.objects[..], measures.is_flat())
            && let Some(file) = object.form.file_mut()
            && let Ok((_, up)) = form_of(&self.directory.join(file), &ModelView::default())
        {
            return up;
        }
        let up = Vector::from(self.scene.camera.up);
        Vector::ith(up.iamax(), up[up.iamax()].signum())
    }

    /// Whether all that there is to see is a mesh without colours, whole or cut.
    fn is_plain_mesh(&self, loader: &mut Loader<'_>) -> Result<bool, Error> {
        let mut whole = self.clone();
        let [object] = &mut whole.scene.objects[..] else { return Ok(false) };
        *object = uncut(object).clone();
        Ok(Measures::take(&whole, &[0], false, loader)?.is_plain_mesh)
    }
}

fn refurnish(scene: &mut Scene) -> Result<(), Error> {
    let mut values = json!({});
    studio::furnish(&mut values);
    let studio = Scene::from_value(values, &Names::default())?;
    (scene.lighting, scene.lights) = (studio.lighting, None);
    scene.camera.margin = studio.camera.margin;
    for (name, material) in studio.materials {
        if name == studio::FLOOR || !scene.materials.contains_key(&name) {
            scene.materials.insert(name, material);
        }
    }
    Ok(())
}

/// Leaves a camera nothing but its direction, so that it frames the scene anew.
fn release(camera: &mut Camera, middle: Point) {
    let target = camera.look_at.take().map_or(middle, Point::from);
    let ahead = camera.position.take().map(|eye| target - Point::from(eye));
    camera.direction =
        camera.direction.or(ahead.filter(|it| it.norm().is_normal()).map(Into::into));
    (camera.fov, camera.viewplane, camera.focus_distance) = (None, None, None);
}

/// The model within a cut, unless the cut has a look of its own to hand down.
fn uncut(object: &mut Object) -> &mut Object {
    let is_cut = matches!(object.form.operands(), [_, Object { form: Form::HalfSpace { .. }, .. }]);
    let is_bare = object.color.is_none() && object.material.is_none();
    match (is_cut && is_bare, object) {
        (true, Object { form: Form::Intersection { of }, .. }) => &mut of[0],
        (_, object) => object,
    }
}
