//! The diffuse colours of MTL libraries. Whatever is wrong with a library is only a warning.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use raytile_math::Rgb;
use raytile_model::Look;

use crate::{
    error::{Fault, Result, quote, within_limit},
    mesh::{named_file::find_file, raw::RawMesh},
    source::Source,
    text::Words,
};

/// The most libraries that one file may name.
const MAX_LIBRARIES: usize = 1000;

/// The statements that name a texture without beginning with `map_`.
const OTHER_MAPS: [&[u8]; 5] = [b"bump", b"decal", b"disp", b"norm", b"refl"];

type Name = Box<[u8]>;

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

#[derive(Default)]
struct Material {
    color: Option<Rgb>,
    /// `d`, and what `Tr` implies. Writers disagree about `Tr`, so `d` wins.
    opacities: [Option<f32>; 2],
    has_texture: bool,
}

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

    /// Reads the libraries from `folder` and colours the triangles.
    pub fn paint(&self, folder: &Path, raw: &mut RawMesh) {
        let warnings_before = raw.warnings.len();
        let known = self.read_libraries(folder, raw);
        let all_were_read = !raw.libraries.is_empty() && raw.warnings.len() == warnings_before;
        let find = |switch: &Switch| known.get(uncommented(&switch.name));

        // Blender writes these names for a face with no material.
        let is_named = |switch: &&Switch| !matches!(&*switch.name, b"" | b"(null)" | b"None");
        if all_were_read
            && let Some(switch) =
                self.switches.iter().filter(is_named).find(|switch| find(switch).is_none())
        {
            let message =
                format!("no library has the material {}, so it is grey", quote(&switch.name));
            raw.warnings.push(Fault::on_line(switch.line, message));
        }
        let is_textured = |switch: &&Switch| find(switch).is_some_and(|it| it.has_texture);
        if let Some(switch) = self.switches.iter().find(is_textured) {
            let message =
                format!("textures are not read, so {} has a plain colour", quote(&switch.name));
            raw.warnings.push(Fault::on_line(switch.line, message));
        }

        let color_of = |switch: &Switch| find(switch).and_then(Material::plain_color);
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

    fn read_libraries(&self, folder: &Path, raw: &mut RawMesh) -> HashMap<Name, Material> {
        let mut known = HashMap::new();
        for (names, line) in &self.libraries {
            for found in find_libraries(folder, names) {
                let outcome = found.and_then(|path| {
                    if raw.libraries.contains(&path) {
                        return Ok(());
                    }
                    raw.libraries.push(path.clone());
                    let mut textures = BTreeSet::new();
                    let outcome = read_library(&path, &mut known, &mut textures);
                    // Writers differ on which of the two folders a texture's name starts from.
                    let folders = BTreeSet::from([path.parent().unwrap_or(folder), folder]);
                    for folder in folders {
                        raw.textures
                            .extend(textures.iter().filter_map(|name| find_file(folder, name)));
                    }
                    outcome.map_err(|fault| fault.in_file(&path).to_string())
                });
                raw.warnings.extend(outcome.err().map(|message| Fault::on_line(*line, message)));
            }
        }
        known
    }
}

impl Material {
    fn opacity(&self) -> Option<f32> {
        self.opacities[0].or(self.opacities[1]).filter(|&opacity| opacity < 1.0)
    }

    /// Writers put black where a texture takes the colour's place.
    fn plain_color(&self) -> Option<Rgb> {
        self.color.filter(|&color| !self.has_texture || color != [0.0; 3])
    }
}

/// A name less any comment. `#` starts one only as a word of its own, since `Material #25` is a name.
fn uncommented(text: &[u8]) -> &[u8] {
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

/// Adds a library's materials, and the names of their textures. A line that cannot be read spoils
/// only its own material.
fn read_library(
    path: &Path,
    known: &mut HashMap<Name, Material>,
    textures: &mut BTreeSet<Name>,
) -> Result<()> {
    let (mut source, mut current, mut outcome) = (Source::open(path)?, None::<Name>, Ok(()));
    while let Some(block) = source.text_block(u64::MAX)? {
        for (number, line) in block.rows() {
            let mut words = Words::new(line);
            let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
            if keyword.starts_with(b"map_") || OTHER_MAPS.contains(&&keyword[..]) {
                textures.insert(texture_name(words.rest()).into());
            }
            match (&keyword[..], current.as_ref().and_then(|name| known.get_mut(name))) {
                (b"newmtl", _) => {
                    known.entry(uncommented(words.rest()).into()).or_default();
                    current = Some(uncommented(words.rest()).into());
                }
                (b"kd", Some(material)) => match diffuse_color(words) {
                    Ok(color) => material.color = Some(color),
                    Err(message) => outcome = outcome.and(Err(Fault::on_line(number, message))),
                },
                (key @ (b"d" | b"tr"), Some(material)) => {
                    // An option such as `-halo` may come first.
                    let value =
                        Words::new(words.find(|word| !word.starts_with(b"-h")).unwrap_or_default())
                            .number();
                    match value.map(|value| value.clamp(0.0, 1.0) as f32) {
                        Ok(value) if key == b"d" => material.opacities[0] = Some(value),
                        // Some writers say `Tr 1` for opaque, and nobody means an unseen surface.
                        Ok(value) => material.opacities[1] = (value < 1.0).then_some(1.0 - value),
                        Err(message) => outcome = outcome.and(Err(Fault::on_line(number, message))),
                    }
                }
                (b"map_kd", Some(material)) => material.has_texture = true,
                _ => {}
            }
        }
    }
    outcome
}

/// What follows the options of a texture statement, such as `-clamp on -s 2 2 1`.
fn texture_name(text: &[u8]) -> &[u8] {
    let mut words = Words::new(text);
    while words.rest().starts_with(b"-") {
        // The option and its first value. Any further values are numbers.
        words.nth(1);
        while Words::new(words.rest()).number().is_ok() {
            words.next();
        }
    }
    uncommented(words.rest())
}

/// Three linear values, or one for grey. White is 1, or 255 if one is too large to be an overshoot.
fn diffuse_color(mut words: Words<'_>) -> Result<Rgb, String> {
    let red = words.number()?;
    let color = if words.is_empty() { [red; 3] } else { [red, words.number()?, words.number()?] };
    let white = if color.iter().any(|&value| value >= 2.0) { 255.0 } else { 1.0 };
    Ok(color.map(|value| if value > 0.0 { (value / white).min(1.0) as f32 } else { 0.0 }))
}
