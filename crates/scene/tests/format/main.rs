//! The scene format, through the public API.

mod bare;
mod errors;
mod files;
mod limits;
mod lowering;
mod plugins;
mod reading;

use raytile_scene::{Document, Error, FileCache, Loader, Lowered, Names, Syntax};

fn parse(text: &str, syntax: Syntax) -> Result<Document, Error> {
    Document::parse(text, syntax, "scene".as_ref(), &Names::default())
}

fn toml(text: &str) -> Document {
    parse(text, Syntax::Toml).unwrap_or_else(|error| panic!("{error}"))
}

fn lower(document: &Document) -> Result<Lowered, Error> {
    document.lower(&mut Loader::new(&mut FileCache::default()))
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, line: usize, phrases: &[&str]) {
    let Err(error) = result else { panic!("accepted, rather than refused with {phrases:?}") };
    assert_eq!(error.place().map(|place| place.line), Some(line), "{error}");
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "no {phrase:?} in\n{error}");
    }
}
