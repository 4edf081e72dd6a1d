//! Embeds every scene of `scenes/`, for `raytile example`.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=scenes");
    let mut names = Vec::new();
    for entry in fs::read_dir("scenes")? {
        let file = entry?.file_name();
        names.extend(file.to_str().and_then(|file| file.strip_suffix(".toml")).map(String::from));
    }
    names.sort();
    let entry = |name: &String| {
        let file = format!("/scenes/{name}.toml");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))),")
    };
    let entries: String = names.iter().map(entry).collect();
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo runs build scripts"));
    fs::write(
        folder.join("scenes.rs"),
        format!("pub const SCENES: &[(&str, &str)] = &[{entries}];"),
    )
}
