//! The files that a scene names.

use std::path::PathBuf;

use super::{Environment, Form, Object, Paint, Scene};

impl Scene {
    /// Every form that is not a boolean, in the objects and in the named shapes.
    pub fn leaves_mut(&mut self) -> Vec<&mut Form> {
        contents(self.objects.iter_mut().chain(self.shapes.values_mut()).collect()).0
    }

    /// Every key that names a file, but for those of plug-ins.
    pub fn files_mut(&mut self) -> Vec<&mut PathBuf> {
        let (forms, mut paints) =
            contents(self.objects.iter_mut().chain(self.shapes.values_mut()).collect());
        paints.extend(self.materials.values_mut().filter_map(|material| material.color.as_mut()));
        let textures = paints.into_iter().filter_map(Paint::file_mut);
        let sky = self.lighting.environment.as_mut().and_then(Environment::file);
        forms.into_iter().filter_map(Form::file_mut).chain(textures).chain(sky).collect()
    }
}

/// The leaves of some objects, and the paints of all their parts.
fn contents(mut pending: Vec<&mut Object>) -> (Vec<&mut Form>, Vec<&mut Paint>) {
    let (mut leaves, mut paints) = (Vec::new(), Vec::new());
    while let Some(object) = pending.pop() {
        paints.extend(&mut object.color);
        match &mut object.form {
            Form::Union { of } | Form::Intersection { of } | Form::Difference { of } => {
                pending.extend(of);
            }
            form => leaves.push(form),
        }
    }
    (leaves, paints)
}

impl Form {
    /// The file that the form is read from.
    pub fn file_mut(&mut self) -> Option<&mut PathBuf> {
        match self {
            Self::Mesh { file, .. } | Self::Particles { file, .. } | Self::Model { file, .. } => {
                Some(file)
            }
            // No wildcard, so that a new form that reads a file cannot slip past the viewer's guard.
            Self::Sphere { .. }
            | Self::Box { .. }
            | Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Torus { .. }
            | Self::HalfSpace { .. }
            | Self::Plane { .. }
            | Self::Triangle { .. }
            | Self::Instance { .. }
            | Self::Union { .. }
            | Self::Intersection { .. }
            | Self::Difference { .. }
            | Self::Custom { .. } => None,
        }
    }
}
