//! The files that a scene names.

use std::path::PathBuf;

use super::{Environment, Form, Object, Scene};

impl Scene {
    /// Every form that is not a boolean, in the objects and in the named shapes.
    pub fn leaves_mut(&mut self) -> Vec<&mut Form> {
        leaves(self.objects.iter_mut().chain(self.shapes.values_mut()).collect())
    }

    /// Every key that names a file, but for those of plug-ins.
    pub fn files_mut(&mut self) -> Vec<&mut PathBuf> {
        let forms = leaves(self.objects.iter_mut().chain(self.shapes.values_mut()).collect());
        let sky = self.lighting.environment.as_mut().and_then(Environment::file);
        forms.into_iter().filter_map(Form::file_mut).chain(sky).collect()
    }
}

fn leaves(mut pending: Vec<&mut Object>) -> Vec<&mut Form> {
    let mut leaves = Vec::new();
    while let Some(object) = pending.pop() {
        match &mut object.form {
            Form::Union { of } | Form::Intersection { of } | Form::Difference { of } => {
                pending.extend(of);
            }
            form => leaves.push(form),
        }
    }
    leaves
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
