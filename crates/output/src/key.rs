//! Telling one render from another.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

/// Digests of everything that decides a render's pixels.
///
/// Each has a label, such as `the seed`, that serves only to tell the user what changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(Vec<(String, u128)>);

const PIXEL_VERSION: &str = "raytile's pixel version";

impl Key {
    /// Adds the version of the renderer's arithmetic. It tells which release can finish saved work.
    #[must_use]
    pub fn with_pixel_version(self, version: u32) -> Self {
        self.with(PIXEL_VERSION, version.to_be_bytes())
    }

    /// Adds an ingredient.
    #[must_use]
    pub fn with(mut self, label: impl Into<String>, content: impl AsRef<[u8]>) -> Self {
        self.0.push((label.into(), XxHash3_128::oneshot(content.as_ref())));
        self
    }

    /// Adds the content of a file, labelled with its name. Its place and date do not count.
    pub fn with_file(mut self, path: &Path) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        let mut hasher = XxHash3_128::new();
        while let bytes @ [_, ..] = file.fill_buf()? {
            hasher.write(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        let name = path.file_name().unwrap_or_default().display();
        self.0.push((format!("the content of {name}"), hasher.finish_128()));
        Ok(self)
    }

    /// Adds the ingredients of another key.
    #[must_use]
    pub fn join(mut self, other: &Self) -> Self {
        self.0.extend_from_slice(&other.0);
        self
    }

    /// The digest of the pixel version.
    pub(crate) fn pixel_version(&self) -> Option<u128> {
        self.0.iter().find(|(label, _)| label == PIXEL_VERSION).map(|&(_, digest)| digest)
    }

    /// One digest of all the ingredients.
    pub(crate) fn digest(&self) -> u128 {
        let digests: Vec<u8> = self.0.iter().flat_map(|(_, digest)| digest.to_be_bytes()).collect();
        XxHash3_128::oneshot(&digests)
    }

    /// The label of the first ingredient that differs in `other`.
    pub(crate) fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        let digest = |key: &Self, index: usize| key.0.get(index).map(|&(_, digest)| digest);
        let longer = if other.0.len() > self.0.len() { other } else { self };
        let index = (0..longer.0.len()).find(|&i| digest(self, i) != digest(other, i))?;
        Some(&longer.0[index].0)
    }
}
