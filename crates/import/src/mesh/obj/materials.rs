//! Gives the triangles of an OBJ file the looks of their materials.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use raytile_model::{Look, Mapped, Maps, MipMap};

use super::{
    library::{Library, Material, Name, uncommented},
    map::Map,
};
use crate::{
    error::{Fault, Result, quote, within_limit},
    images::{Encoded, decode_all},
    mesh::raw::RawMesh,
    text::Words,
};

/// The most libraries that one file may name.
const MAX_LIBRARIES: usize = 1000;

/// What an OBJ file says about materials.
#[derive(Default)]
pub(super) struct Materials {
    /// The text of each distinct `mtllib`, with its line.
    libraries: Vec<(Name, u64)>,
    /// Each `usemtl` that has triangles.
    switches: Vec<Switch>,
}

struct Switch {
    name: Name,
    first_triangle: usize,
    line: u64,
}

/// By their files, and whether they hold colours.
type Images<'a> = BTreeMap<(&'a Path, bool), Option<Arc<MipMap>>>;

impl Materials {
    pub fn add_libraries(&mut self, names: Name, line: u64) -> Result<(), String> {
        if !names.is_empty() && self.libraries.iter().all(|(known, _)| *known != names) {
            self.libraries.push((names, line));
        }
        within_limit(self.libraries.len() as u64, MAX_LIBRARIES, "material libraries")
    }

    pub fn switch(&mut self, name: Name, first_triangle: usize, line: u64) {
        self.switches.pop_if(|last| last.first_triangle == first_triangle);
        self.switches.push(Switch { name, first_triangle, line });
    }

    /// With the libraries that the first bytes of a file name.
    pub fn at_start(head: &[u8]) -> Self {
        let names = head.split(|byte| b"\r\n".contains(byte)).filter_map(|line| {
            let mut words = Words::new(line);
            (words.next()? == b"mtllib").then(|| (words.rest().into(), 0))
        });
        Self { libraries: names.take(MAX_LIBRARIES).collect(), switches: Vec::new() }
    }

    /// Reads the libraries from `folder`.
    pub fn library(&self, folder: &Path) -> Library {
        let mut library = Library::default();
        self.libraries.iter().for_each(|(names, line)| library.add(folder, names, *line));
        library
    }

    /// Images come before vertex colours, and those before plain materials.
    pub fn paint(&self, library: Library, raw: &mut RawMesh) -> Result<()> {
        let Library { materials, files, images, mut warnings } = library;
        let find = |switch: &Switch| materials.get(uncommented(&switch.name));
        // Blender writes these names for a face with no material.
        let is_named = |switch: &&Switch| !matches!(&*switch.name, b"" | b"(null)" | b"None");
        if !files.is_empty()
            && warnings.is_empty()
            && let Some(switch) =
                self.switches.iter().filter(is_named).find(|switch| find(switch).is_none())
        {
            let message =
                format!("no library has the material {}, so it is grey", quote(&switch.name));
            warnings.push(Fault::on_line(switch.line, message));
        }
        (raw.libraries, raw.textures) = (files, images.into_iter().collect());
        if raw.vertex_colors.is_none() {
            raw.warnings.extend(warnings);
        }

        let textured = self.switches.iter().find(|it| find(it).is_some_and(Material::has_images));
        if let Some(Switch { name, line, .. }) = textured {
            if raw.faces.uv_corners.is_empty() {
                let message = "the faces have no texture coordinates (`vt`) for the images of";
                raw.warnings.push(Fault::on_line(*line, format!("{message} {}", quote(name))));
            } else if self.add_images(find, raw)? {
                return Ok(());
            }
        }
        if raw.vertex_colors.is_some() {
            return Ok(());
        }
        let color_of = |switch: &Switch| find(switch).and_then(Material::color);
        let opacity_of = |switch: &Switch| find(switch).and_then(Material::opacity);
        let count = raw.faces.triangles.len();
        if self.switches.iter().any(|switch| opacity_of(switch).is_some()) {
            raw.faces.opacities = Some(self.spread(count, 1.0, opacity_of));
        }
        if raw.faces.opacities.is_some()
            || self.switches.iter().any(|switch| color_of(switch).is_some())
        {
            raw.faces.colors = self.spread(count, Look::GREY, color_of);
        }
        Ok(())
    }

    /// Returns whether any image could be read.
    fn add_images<'a>(
        &self,
        find: impl Fn(&Switch) -> Option<&'a Material>,
        raw: &mut RawMesh,
    ) -> Result<bool> {
        let used: BTreeMap<&[u8], &Material> =
            self.switches.iter().filter_map(|it| Some((&*it.name, find(it)?))).collect();
        let wanted = used.values().flat_map(|material| material.images()).flatten();
        let wanted: BTreeSet<_> = wanted.map(|(map, is_color)| (&*map.file, is_color)).collect();
        // One that is missing is an input too: the picture changes when it comes.
        let missing = wanted.iter().filter(|(file, _)| !file.exists());
        raw.textures.extend(missing.map(|&(file, _)| file.to_owned()));
        let open =
            |&(file, is_color): &(&Path, bool)| Encoded::open(file, is_color, &mut raw.warnings);
        let decoded = decode_all(&wanted.iter().map(open).collect::<Result<Vec<_>>>()?)?;
        if decoded.iter().all(Option::is_none) {
            return Ok(false);
        }
        let images: Images<'_> = wanted.into_iter().zip(decoded).collect();
        let names: Vec<&[u8]> = used.keys().copied().collect();
        let plain = Material::default();
        let all = used.into_values().chain([&plain]);
        raw.texturing.maps = all.map(|material| material.maps(&images)).collect();
        let number = |switch: &Switch| names.binary_search(&&*switch.name).ok().map(|it| it as u32);
        let choices = self.spread(raw.faces.triangles.len(), names.len() as u32, number);
        if choices.iter().any(|&choice| choice > 0) {
            raw.faces.choices = choices;
        }
        if raw.texturing.maps.iter().any(|maps| maps.color.texture.is_some()) {
            raw.vertex_colors = None;
        } else if raw.vertex_colors.is_some() {
            raw.texturing.maps.iter_mut().for_each(|maps| maps.color.factor = [1.0; 3]);
        }
        Ok(true)
    }

    /// A value for each of so many triangles, from the material that it has.
    fn spread<T: Copy>(&self, count: usize, plain: T, of: impl Fn(&Switch) -> Option<T>) -> Vec<T> {
        let (mut values, mut current) = (Vec::with_capacity(count), plain);
        for switch in &self.switches {
            values.resize(switch.first_triangle, current);
            current = of(switch).unwrap_or(plain);
        }
        values.resize(count, current);
        values
    }
}

impl Material {
    /// Those of colour, opacity and bumps, and whether each is read as colours.
    fn images(&self) -> [Option<(&Map, bool)>; 3] {
        let is_colors = |map: &Map| self.color_map.as_ref().is_some_and(|it| it.file == map.file);
        [&self.color_map, &self.opacity_map, &self.bump_map]
            .map(|map| map.as_ref().map(|map| (map, is_colors(map))))
    }

    fn maps(&self, images: &Images<'_>) -> Maps {
        let [color, opacity, bump] = self.images().map(|wanted| {
            let (map, is_color) = wanted?;
            Some((map, map.texture(images[&(&*map.file, is_color)].clone()?)))
        });
        let factor = self.color().unwrap_or(if color.is_some() { [1.0; 3] } else { Look::GREY });
        let mut maps = Maps {
            color: Mapped { factor, texture: color.map(|(_, texture)| texture) },
            opacity: self.opacity().unwrap_or(1.0).into(),
            ..Maps::default()
        };
        // Writers name the image of the colours for its alpha, even if it has none.
        if let Some((map, texture)) =
            opacity.filter(|(_, it)| it.image.has_alpha || !it.image.is_srgb)
        {
            maps.opacity_channel =
                map.channel.unwrap_or(if texture.image.has_alpha { 3 } else { 1 });
            maps.opacity.texture = Some(texture);
        }
        if let Some((map, texture)) = bump.filter(|(_, it)| holds_normals(&it.image)) {
            maps.normal = Mapped { factor: map.strength, texture: Some(texture) };
        }
        maps
    }
}

/// Normals point outward on the whole, which is light blue. Heights are grey.
fn holds_normals(image: &MipMap) -> bool {
    let [x, y, z, _] = image.mean();
    !image.is_srgb && (x - 0.5).abs().max((y - 0.5).abs()) < 0.15 && z > 0.75
}
