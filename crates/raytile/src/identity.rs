//! What decides a picture's pixels, so that the work of two renders is never mixed.

use std::{
    collections::{BTreeMap, HashMap},
    io::ErrorKind,
    path::{Path, PathBuf},
    time::SystemTime,
};

use raytile_output::Key;
use raytile_scene::{FileStamp, Scene, Shutter};
use serde::Serialize;

use crate::{lighting_name, strategy_name};

/// The key of one frame of `scene`, given the key of its geometry.
pub(crate) fn frame_key(scene: &Scene, frame: u32, geometry: &Key) -> Key {
    // No `..`, so that a new table cannot be forgotten.
    let Scene {
        version,
        image,
        camera,
        shutter,
        sampling,
        lighting,
        lights,
        materials: _,
        shapes: _,
        objects: _,
    } = scene;
    Key::default()
        .with("the scene format's version", json(version))
        .with("the frame", json(frame))
        .with("the seed", json(sampling.seed))
        .with("the size", json(image.size))
        .with("an image setting", json(image))
        .with("the camera", json(camera))
        .with("the shutter", json(Shutter { frame: None, ..*shutter }))
        .with("the sampling", json(sampling))
        .with("the lighting", json(lighting))
        .with("a light", json(lights))
        .join(geometry)
}

/// Adds what one frame shows of each particle file. The file's other frames do not count.
pub(crate) fn with_particles(key: Key, digests: &BTreeMap<PathBuf, u128>) -> Key {
    digests.iter().fold(key, |key, (file, digest)| {
        let name = file.file_name().unwrap_or_default().display();
        key.with(format!("the content of {name}"), digest.to_be_bytes())
    })
}

/// The settings that the command line can override, for a file's metadata.
pub(crate) fn description(scene: &Scene, frame: u32) -> String {
    let ([width, height], [open, close]) = (scene.image.size, scene.shutter.interval);
    let spp = scene.sampling.spp.map_or("default".into(), |spp| spp.to_string());
    format!(
        "seed={} size={width}x{height} aa={} spp={spp} filter={} lighting={} \
         shutter={open},{close} frame={frame}",
        scene.sampling.seed,
        strategy_name(scene),
        scene.sampling.filter.name(),
        lighting_name(scene),
    )
}

fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("scenes are plain data")
}

/// The keys of files' contents, kept so that an unchanged file is hashed once.
#[derive(Default)]
pub(crate) struct FileKeys(HashMap<PathBuf, (FileStamp, Key)>);

impl FileKeys {
    /// The key of the objects of `scene`, which were read from `files` after the time `read_from`.
    pub fn geometry_key<'a>(
        &mut self,
        scene: &Scene,
        files: impl IntoIterator<Item = &'a PathBuf>,
        read_from: SystemTime,
    ) -> Key {
        let key = Key::default()
            .with("a material", json(&scene.materials))
            .with("a named shape", json(&scene.shapes))
            .with("an object", json(&scene.objects));
        files.into_iter().fold(key, |key, file| match self.file_key(file, read_from) {
            Some(file) => key.join(&file),
            // Nobody knows what was read, so this render must match no other.
            None => {
                key.with(format!("the content of {}", file.display()), format!("{read_from:?}"))
            }
        })
    }

    /// `None` if the file may no longer hold what was read from it.
    fn file_key(&mut self, file: &Path, read_from: SystemTime) -> Option<Key> {
        match file.metadata() {
            // A scene can do without a material library, and depends on its absence.
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Some(
                    Key::default().with(format!("the presence of {}", file.display()), []),
                );
            }
            metadata => metadata.ok().filter(|metadata| metadata.is_file())?,
        };
        let key = match self.0.get(file) {
            Some((known, key)) if Some(*known) == FileStamp::of(file) => key.clone(),
            _ => Key::default().with_file(file).ok()?,
        };
        let stamp = FileStamp::of(file)?;
        if (read_from..=SystemTime::now()).contains(&stamp.modified) {
            return None;
        }
        self.0.insert(file.to_owned(), (stamp, key.clone()));
        Some(key)
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, time::Duration};

    use super::*;

    #[test]
    fn a_file_counts_by_its_content_unless_it_changed_while_it_was_read() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [here, there] = folders.each_ref().map(|folder| folder.path().join("a.obj"));
        let key = |file: &PathBuf, content, read_from| {
            fs::write(file, content).unwrap();
            FileKeys::default().geometry_key(&Scene::default(), [file], read_from)
        };
        let minute = Duration::from_secs(60);
        let (earlier, later) = (SystemTime::now() - minute, SystemTime::now() + minute);
        assert_eq!(key(&here, "one", later), key(&there, "one", later));
        assert_ne!(key(&here, "one", later), key(&here, "two", later));
        assert_ne!(key(&here, "one", later), key(&here, "one", earlier));
    }
}
