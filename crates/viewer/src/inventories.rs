//! What the controls of a file of particles may offer.

use std::{collections::BTreeMap, path::PathBuf};

use raytile::scene::{
    FileStamp,
    models::{Inventory, ParticleFile},
};
use serde_json::json;

use crate::{fault, http::Response};

/// Counting frames reads a whole file, so each count is kept until its file changes.
#[derive(Default)]
pub(crate) struct Inventories(BTreeMap<PathBuf, (Option<FileStamp>, Inventory)>);

impl Inventories {
    pub fn get(&mut self, file: PathBuf) -> Result<Response, Response> {
        let stamp = FileStamp::of(&file);
        if self.0.get(&file).is_none_or(|(known, _)| *known != stamp) {
            let found = ParticleFile::open(&file).and_then(|mut it| it.inventory(&|_, _| {}));
            self.0.insert(file.clone(), (stamp, found.map_err(fault::of)?));
        }
        let (_, Inventory { frames, quantities, has_cell }) = &self.0[&file];
        let described = json!({ "frames": frames, "quantities": quantities, "hasCell": has_cell });
        Ok(Response::json(&described))
    }
}
