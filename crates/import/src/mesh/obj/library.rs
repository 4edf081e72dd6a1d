//! MTL libraries. Whatever is wrong with one is only a warning.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use raytile_math::Rgb;

use super::map::Map;
use crate::{
    error::{Fault, Result, quote},
    named_file::{find_file, locate},
    source::Source,
    text::Words,
};

/// The statements that name a texture without beginning with `map_`.
const OTHER_MAPS: [&[u8]; 5] = [b"bump", b"decal", b"disp", b"norm", b"refl"];

pub(super) type Name = Box<[u8]>;

/// What the libraries of one OBJ file hold.
#[derive(Default)]
pub(super) struct Library {
    pub materials: HashMap<Name, Material>,
    pub files: Vec<PathBuf>,
    /// Every image that is named and is there, whether or not it is drawn.
    pub images: BTreeSet<PathBuf>,
    pub warnings: Vec<Fault>,
}

#[derive(Default)]
pub(super) struct Material {
    color: Option<Rgb>,
    /// `d`, and what `Tr` implies. Writers disagree about `Tr`, so `d` wins.
    opacities: [Option<f32>; 2],
    pub color_map: Option<Map>,
    pub opacity_map: Option<Map>,
    /// Of normals or of heights: writers give both the same keywords.
    pub bump_map: Option<Map>,
}

impl Material {
    /// Writers put zero where an image takes the opacity's place.
    pub fn opacity(&self) -> Option<f32> {
        let is_meant = |&opacity: &f32| opacity > 0.0 || self.opacity_map.is_none();
        self.opacities[0].or(self.opacities[1]).filter(|&opacity| opacity < 1.0).filter(is_meant)
    }

    /// Likewise black for the colour.
    pub fn color(&self) -> Option<Rgb> {
        self.color.filter(|&color| self.color_map.is_none() || color != [0.0; 3])
    }

    pub fn has_images(&self) -> bool {
        self.color_map.is_some() || self.opacity_map.is_some() || self.bump_map.is_some()
    }
}

impl Library {
    pub fn has_images(&self) -> bool {
        self.materials.values().any(Material::has_images)
    }

    /// Adds the files that an `mtllib` on this `line` names.
    pub fn add(&mut self, folder: &Path, names: &[u8], line: u64) {
        for found in find_libraries(folder, names) {
            let outcome = found.and_then(|path| {
                if self.files.contains(&path) {
                    return Ok(());
                }
                self.files.push(path.clone());
                self.read(&path, folder).map_err(|fault| fault.in_file(&path).to_string())
            });
            self.warnings.extend(outcome.err().map(|message| Fault::on_line(line, message)));
        }
    }

    /// A line that cannot be read spoils only its own material.
    fn read(&mut self, path: &Path, folder: &Path) -> Result<()> {
        let (mut source, mut current, mut outcome) = (Source::open(path)?, None::<Name>, Ok(()));
        // Writers differ on which of the two folders an image's name starts from.
        let folders = [path.parent().unwrap_or(folder), folder];
        while let Some(block) = source.text_block(u64::MAX)? {
            for (number, line) in block.rows() {
                let mut words = Words::new(line);
                let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
                if keyword == b"newmtl" {
                    let name = current.insert(uncommented(words.rest()).into());
                    self.materials.entry(name.clone()).or_default();
                    continue;
                }
                let is_map = keyword.starts_with(b"map_") || OTHER_MAPS.contains(&&keyword[..]);
                let find = |rest: &[u8]| self.find_image(folders, uncommented(rest));
                let map = is_map.then(|| Map::parse(words.clone(), find)).flatten();
                if let Some(material) = current.as_ref().and_then(|it| self.materials.get_mut(it)) {
                    let said = material.read(&keyword, words, map);
                    outcome = outcome.and(said.map_err(|message| Fault::on_line(number, message)));
                }
            }
        }
        outcome
    }

    fn find_image(&mut self, folders: [&Path; 2], name: &[u8]) -> Option<PathBuf> {
        let places = folders.map(|folder| locate(folder, name));
        self.images.extend(places.iter().filter(|path| path.is_file()).cloned());
        let found = places.iter().find(|path| path.is_file()).unwrap_or(&places[0]);
        (!name.is_empty()).then(|| found.clone())
    }
}

impl Material {
    fn read(
        &mut self,
        keyword: &[u8],
        mut words: Words<'_>,
        map: Option<Map>,
    ) -> Result<(), String> {
        match keyword {
            b"kd" => self.color = Some(diffuse_color(words)?),
            b"d" | b"tr" => {
                // An option such as `-halo` may come first.
                let word = words.find(|word| !word.starts_with(b"-h")).unwrap_or_default();
                let value = Words::new(word).number()?.clamp(0.0, 1.0) as f32;
                match keyword {
                    b"d" => self.opacities[0] = Some(value),
                    // Some writers say `Tr 1` for opaque, and nobody means an unseen surface.
                    _ => self.opacities[1] = (value < 1.0).then_some(1.0 - value),
                }
            }
            b"map_kd" => self.color_map = map,
            b"map_d" => self.opacity_map = map,
            b"norm" | b"map_kn" => self.bump_map = map,
            b"bump" | b"map_bump" if self.bump_map.is_none() => self.bump_map = map,
            _ => {}
        }
        Ok(())
    }
}

/// A name less any comment. `#` starts one only as a word of its own, since `Material #25` is a name.
pub(super) fn uncommented(text: &[u8]) -> &[u8] {
    let comment = text.windows(3).position(|three| three.trim_ascii() == b"#" && three[1] == b'#');
    text[..comment.unwrap_or(text.len())].trim_ascii_end()
}

/// The files of an `mtllib`: one, whose name may hold spaces, or else several.
fn find_libraries(folder: &Path, names: &[u8]) -> Vec<Result<PathBuf, String>> {
    let find = |name: &[u8]| {
        find_file(folder, name).ok_or_else(|| {
            format!("the material library {} is missing, so its materials are grey", quote(name))
        })
    };
    let whole = find(uncommented(names));
    if whole.is_ok() {
        return vec![whole];
    }
    let each: Vec<_> = Words::new(names).take(32).map(find).collect();
    if each.iter().any(Result::is_ok) { each } else { vec![whole] }
}

/// Three linear values, or one for grey. White is 1, or 255 if one is too large to be an overshoot.
fn diffuse_color(mut words: Words<'_>) -> Result<Rgb, String> {
    let red = words.number()?;
    let color = if words.is_empty() { [red; 3] } else { [red, words.number()?, words.number()?] };
    let white = if color.iter().any(|&value| value >= 2.0) { 255.0 } else { 1.0 };
    Ok(color.map(|value| if value > 0.0 { (value / white).min(1.0) as f32 } else { 0.0 }))
}
