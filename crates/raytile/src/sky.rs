//! A scene's `lighting.environment`, read and made ready once.

use std::{path::PathBuf, sync::Arc};

use raytile_output::Key;
use raytile_scene::{Document, Environment, FileStamp, Problem, models::read_sky};
use raytile_shading::{Sky, SkyMap};

use crate::Error;

/// The light from far away, and the file that it came from.
#[derive(Default)]
pub(crate) struct Surroundings {
    pub sky: Option<Sky>,
    pub file: Option<PathBuf>,
    /// The digest of that file.
    pub key: Key,
}

/// What a map was made from.
#[derive(PartialEq)]
enum Source {
    Studio,
    Gradient([[f32; 3]; 3]),
    File(PathBuf, Option<FileStamp>),
}

/// Keeps the last map.
#[derive(Default)]
pub(crate) struct SkyCache(Option<(Source, Arc<SkyMap>, Key)>);

impl SkyCache {
    pub fn load(&mut self, document: &Document) -> Result<Surroundings, Error> {
        let (source, rotate, intensity) = match document.scene.lighting.environment {
            None => return Ok(Surroundings::default()),
            Some(Environment::Color(color)) => {
                return Ok(Surroundings {
                    sky: Some(Sky::uniform(color.linear())),
                    ..Surroundings::default()
                });
            }
            Some(Environment::Studio) => (Source::Studio, 0.0, 1.0),
            Some(Environment::Sky { horizon, zenith, ground }) => {
                let colors = [horizon, zenith, ground.unwrap_or(horizon)];
                (Source::Gradient(colors.map(|color| color.linear())), 0.0, 1.0)
            }
            Some(Environment::Picture { ref file, rotate, intensity }) => {
                let path = file.as_ref().map(|file| document.directory.join(file));
                let source = path.map_or(Source::Studio, |path| {
                    Source::File(path.clone(), FileStamp::of(&path))
                });
                (source, rotate, intensity)
            }
        };
        let file = if let Source::File(path, _) = &source { Some(path.clone()) } else { None };
        let known = self.0.take().filter(|(known, ..)| *known == source);
        let (_, map, key) = self.0.insert(known.map_or_else(|| make(source, document), Ok)?);
        Ok(Surroundings {
            sky: Some(Sky::new(map.clone(), rotate, intensity as f32)),
            file,
            key: key.clone(),
        })
    }
}

fn make(source: Source, document: &Document) -> Result<(Source, Arc<SkyMap>, Key), Error> {
    let (map, key) = match source {
        Source::Studio => (SkyMap::studio(), Key::default()),
        Source::Gradient([horizon, zenith, ground]) => {
            (SkyMap::gradient(horizon, zenith, ground), Key::default())
        }
        Source::File(ref path, _) => {
            let explain = |message: String| {
                document.explain(&Problem::new(message).within("environment").within("lighting"))
            };
            let picture = read_sky(path).map_err(|error| explain(error.to_string()))?;
            let key = Key::default().with_file(path).map_err(|error| explain(error.to_string()))?;
            (SkyMap::new(picture), key)
        }
    };
    Ok((source, Arc::new(map), key))
}
