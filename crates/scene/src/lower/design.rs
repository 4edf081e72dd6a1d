//! Reading an OpenSCAD design.

use std::path::Path;

use raytile_model as model;
use raytile_openscad::{Exported, Fault, OpenScad, Origin, evaluate};

use crate::{
    Error, Problem,
    models::Loaded,
    text::{check_size, read_text},
};

/// The design in a `.scad` or `.csg` file, and a digest of all that decided its shape.
pub(super) fn read(
    path: &Path,
    smooth: bool,
    defines: &[String],
) -> Result<(Loaded<model::Object>, u128), Error> {
    let (openscad, name) = (OpenScad::find(), path.display());
    let is_source = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("scad"));
    let Exported { text, files, warnings } = match (is_source, &openscad) {
        (false, _) => Exported { text: read_text(path)?, ..Exported::default() },
        (true, Ok(openscad)) => {
            openscad.export(path, defines).map_err(|error| Error::of_file(path, error))?
        }
        (true, Err(advice)) => {
            return Err(Error::of_file(
                path,
                format_args!("a .scad file needs OpenSCAD; {advice}"),
            ));
        }
    };
    check_size(path, text.len() as u64)?;
    let origin = Origin {
        folder: path.parent().unwrap_or(Path::new("")),
        openscad: openscad.as_ref().map_err(String::as_str),
        sources: is_source.then_some(&files),
    };
    // The lines of a tree that was exported here are not the user's.
    let design = evaluate(&text, smooth, origin).map_err(|fault| {
        let problem = Problem { help: fault.help, ..Problem::new(fault.message) };
        Error::located(path, &text, (!is_source).then_some(fault.span), &problem)
    })?;
    let placed = |Fault { span, message, .. }: &Fault| match is_source {
        true => format!("{name}: {message}"),
        false => format!("{name}:{}: {message}", 1 + text[..span.start].matches('\n').count()),
    };
    let mut warnings = Vec::from_iter(warnings.iter().map(|line| format!("{name}: {line}")));
    warnings.extend(design.warnings.iter().map(placed));
    warnings.extend(design.solid.is_none().then(|| format!("{name}: the model is empty")));

    // OpenSCAD lists the design itself among what it has read.
    let itself = path.canonicalize().ok();
    let others =
        files.into_iter().chain(design.files).filter(|file| file.canonicalize().ok() != itself);
    let files = [path.into()].into_iter().chain(others).collect();
    let model = design.solid.unwrap_or_else(|| model::Form::Union(Vec::new()).into());
    Ok((Loaded { model, files, warnings, notes: Vec::new() }, design.digest))
}
