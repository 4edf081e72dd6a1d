//! The `lighting.environment` key.

use std::path::PathBuf;

use serde::Serialize;

use super::{Color, path::path_as_text};

/// Light from far away.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Environment {
    /// Soft boxes in a dim room, for a camera on the +z side.
    Studio,
    /// One colour from all around.
    #[serde(untagged)]
    Color(Color),
    /// A gradient with height, as in a background.
    #[serde(untagged)]
    Sky {
        /// The colour of level directions.
        horizon: Color,
        /// The colour toward +y.
        zenith: Color,
        /// The colour toward -y; by default the horizon's.
        #[serde(skip_serializing_if = "Option::is_none")]
        ground: Option<Color>,
    },
    /// A latitude-longitude picture: +y at the top, -z in the middle, +x three quarters across.
    #[serde(untagged)]
    Picture {
        /// A `.hdr` or `.exr` file, relative to the scene file; without one, the studio.
        #[serde(skip_serializing_if = "Option::is_none", serialize_with = "some_path_as_text")]
        file: Option<PathBuf>,
        /// Turns it about y, in degrees.
        #[cfg_attr(test, schemars(default))]
        rotate: f64,
        /// Multiplies its light.
        #[cfg_attr(test, schemars(default, extend("default" = 1)))]
        intensity: f64,
    },
}

impl Environment {
    /// The picture that it is read from.
    pub fn file(&mut self) -> Option<&mut PathBuf> {
        if let Self::Picture { file, .. } = self { file.as_mut() } else { None }
    }
}

fn some_path_as_text<S: serde::Serializer>(
    path: &Option<PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    path_as_text(path.as_deref().unwrap_or("".as_ref()), serializer)
}
