//! Numbering the materials and textures of a scene and of its models.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use raytile_model as model;

use crate::{Material, Object, Paint, Scene};

pub(super) struct Looks<'a> {
    scene: &'a Scene,
    pub materials: Vec<model::Material>,
    pub textures: Vec<model::Texture>,
    ids: HashMap<&'a str, model::MaterialId>,
    /// The id of the first material of each model file that has any.
    first_ids: HashMap<PathBuf, model::MaterialId>,
    /// What each image file has become.
    paints: HashMap<PathBuf, model::Paint>,
}

impl<'a> Looks<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let named: HashSet<&String> = scene.all_objects().flat_map(|it| &it.material).collect();
        // One that nothing uses must not pass for a source of light, nor slow the render down.
        let own = scene.materials.iter().map(|(name, it)| named.contains(name).then_some(it));
        let plain = Material::default();
        Self {
            scene,
            materials: [None]
                .into_iter()
                .chain(own)
                .map(|it| it.unwrap_or(&plain).into())
                .collect(),
            textures: Vec::new(),
            ids: scene.materials.keys().map(String::as_str).zip(1..).collect(),
            first_ids: HashMap::new(),
            paints: HashMap::new(),
        }
    }

    /// An object's own paint, or else its material's.
    fn paint(&self, object: &Object) -> Option<Paint> {
        object.color.clone().or_else(|| self.scene.materials[object.material.as_ref()?].paint())
    }

    /// The image that an object is painted with.
    pub fn image(&self, object: &Object) -> Option<PathBuf> {
        self.paint(object)?.file_mut().cloned()
    }

    pub fn has_image(&self, file: &Path) -> bool {
        self.paints.contains_key(file)
    }

    /// One that could not be read is grey.
    pub fn add_image(&mut self, file: PathBuf, texture: Option<model::Texture>) {
        let paint = texture.as_ref().map_or(model::Paint::Plain(model::Look::GREY), |texture| {
            let [red, green, blue, _] = texture.image.mean();
            model::Paint::Texture { index: self.textures.len() as u32, mean: [red, green, blue] }
        });
        self.textures.extend(texture);
        self.paints.insert(file, paint);
    }

    /// The look of an object whose image has been added.
    pub fn of(&self, object: &Object) -> model::Look {
        let paint = self.paint(object).map(|paint| match paint {
            Paint::Plain(color) => model::Paint::Plain(color.linear()),
            Paint::Checker { checker, size } => {
                model::Paint::Checker { colors: checker.map(|color| color.linear()), size }
            }
            Paint::Texture { texture } => self.paints[&texture],
        });
        model::Look { paint, material: object.material.as_deref().map(|name| self.ids[name]) }
    }

    /// Adds the `materials` of a file, once, and has the `parts` from it refer to them. Without
    /// any, the parts take the material that the scene gives them.
    pub fn adopt(
        &mut self,
        file: &Path,
        materials: Option<&[model::Material]>,
        parts: &mut [model::Object],
    ) {
        let first = materials.map(|materials| {
            *self.first_ids.entry(file.into()).or_insert_with(|| {
                self.materials.extend(materials);
                (self.materials.len() - materials.len()) as model::MaterialId
            })
        });
        for model::Object { look, .. } in parts {
            look.material = look.material.zip(first).map(|(own, first)| first + own);
        }
    }
}
