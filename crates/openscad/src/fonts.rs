//! Noticing that the fonts which OpenSCAD finds may have changed.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

const SHARED: [&str; 6] = [
    "/etc/fonts",
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/Library/Fonts",
    "/System/Library/Fonts",
    "C:/Windows/Fonts",
];
const IN_HOME: [&str; 5] = [
    ".fonts",
    ".config/fontconfig",
    ".local/share/fonts",
    "Library/Fonts",
    "AppData/Local/Microsoft/Windows/Fonts",
];
const VARIABLES: [&str; 3] = ["OPENSCAD_FONT_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE"];

/// The name, size and time of each font and each of fontconfig's settings.
pub(crate) fn inventory() -> String {
    let mut pending = Vec::from_iter(SHARED.map(PathBuf::from));
    pending.extend(env::home_dir().iter().flat_map(|home| IN_HOME.map(|folder| home.join(folder))));
    pending.extend(env::var_os("XDG_DATA_HOME").map(|data| Path::new(&data).join("fonts")));
    for paths in VARIABLES.into_iter().filter_map(env::var_os) {
        pending.extend(env::split_paths(&paths));
    }
    let (mut folders, mut files) = (BTreeSet::new(), BTreeSet::new());
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            // Links may lead round in a circle.
            Ok(entries) if folders.insert(path.canonicalize().ok()) => {
                pending.extend(entries.flatten().map(|entry| entry.path()));
            }
            Ok(_) => {}
            Err(_) => files.extend(stamp(&path)),
        }
    }
    String::from_iter(files)
}

/// A line that changes when the file does.
pub(crate) fn stamp(file: &Path) -> Option<String> {
    let metadata = file.metadata().ok()?;
    Some(format!("{file:?} {} {:?}\n", metadata.len(), metadata.modified().ok()?))
}
