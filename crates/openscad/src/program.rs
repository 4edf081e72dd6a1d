//! The user's `openscad`.

use std::{
    ffi::OsString,
    fs,
    io::{self, BufRead, BufReader},
    path::{self, Path, PathBuf},
    sync::OnceLock,
};

use raytile_program::{Outcome, Program, scratch_folder};
use twox_hash::XxHash3_128;

use crate::{cache::Cache, fonts, script::Script};

/// A design may warn in a loop, and a few make the point.
const MOST_WARNINGS: usize = 10;

/// The program, and what is known of it.
pub struct OpenScad {
    program: Program,
    version: OnceLock<String>,
    fonts: OnceLock<String>,
    cache: OnceLock<Option<Cache>>,
}

/// A file that OpenSCAD wrote.
#[derive(Debug, Default)]
pub struct Exported {
    /// Its text.
    pub text: String,
    /// The files that it was made from.
    pub files: Vec<PathBuf>,
    /// What OpenSCAD warned of.
    pub warnings: Vec<String>,
}

impl OpenScad {
    /// The one that the variable `OPENSCAD` names, or else the one on the path. The error is advice.
    pub fn find() -> Result<Self, String> {
        let (program, (version, fonts, cache)) =
            (Program::find("openscad", "OPENSCAD")?, Default::default());
        Ok(Self { program, version, fonts, cache })
    }

    /// Runs a `.scad` file, with `defines` as after `-D`, and gives its tree in the `.csg` format.
    pub fn export(&self, design: &Path, defines: &[String]) -> io::Result<Exported> {
        let folder = scratch_folder()?;
        let [tree, rule] = ["design.csg", "design.d"].map(|name| folder.path().join(name));
        let mut arguments: Vec<OsString> =
            vec!["-o".into(), (&tree).into(), "-d".into(), (&rule).into()];
        // The design is wanted as it would be printed, unless the user says otherwise.
        for define in ["$preview=false"].into_iter().chain(defines.iter().map(String::as_str)) {
            arguments.extend(["-D", define].map(OsString::from));
        }
        // An absolute path cannot be taken for an option.
        arguments.push(path::absolute(design)?.into());
        let outcome = self.program.run(arguments, |_| Ok(()))?;
        if !outcome.status.success() || outcome.printed.lines().any(|it| it.starts_with("ERROR:")) {
            return Err(failure(&outcome));
        }
        let files = prerequisites(&read(&rule).unwrap_or_default());
        Ok(Exported { text: read(&tree)?, files, warnings: warnings(&outcome) })
    }

    /// Whether it prints the string of a `text` without escapes, as releases up to 2021.01 do.
    pub(crate) fn prints_raw_text(&self) -> bool {
        let number = self.version().split("version ").nth(1).and_then(|rest| rest.get(..7));
        number.is_some_and(|number| number <= "2021.01")
    }

    fn version(&self) -> &str {
        self.version.get_or_init(|| {
            let printed = self.program.run(["--version"], |_| Ok(())).map(|it| it.printed);
            printed.unwrap_or_default().lines().filter(|line| line.contains("version")).collect()
        })
    }

    /// The script's shape as SVG or OFF, from the cache if it is there.
    pub(crate) fn render(&self, script: Script, is_flat: bool) -> io::Result<Exported> {
        let name = if is_flat { "part.svg" } else { "part.off" };
        let (key, cache) = (self.key(&script, name), self.cache.get_or_init(Cache::open));
        if let Some(text) = cache.as_ref().and_then(|cache| cache.get(key)) {
            return Ok(Exported { text, files: script.files, warnings: Vec::new() });
        }
        let folder = scratch_folder()?;
        let [source, shape] = ["part.scad", name].map(|name| folder.path().join(name));
        fs::write(&source, &script.text)?;
        let outcome = self.program.run([Path::new("-o"), &shape, &source], |_| Ok(()))?;
        let is_empty = outcome.printed.contains("Current top level object is")
            && !outcome.printed.contains("ERROR:");
        let text = match outcome.status.success() {
            true => read(&shape)?,
            false if is_empty => String::new(),
            false => return Err(failure(&outcome)),
        };
        // The script's name and lines mean nothing to the user.
        let warnings = Vec::from_iter(warnings(&outcome).into_iter().map(|line| {
            line.rsplit_once(" in file ").map_or(&*line, |(start, _)| start).to_owned()
        }));
        // A warning must come again, and a file that changed meanwhile must not be kept under its old key.
        if let Some(cache) =
            cache.as_ref().filter(|_| warnings.is_empty() && self.key(&script, name) == key)
        {
            cache.put(key, &text);
        }
        Ok(Exported { text, files: script.files, warnings })
    }

    /// A digest of all that decides a script's shape.
    fn key(&self, script: &Script, format: &str) -> u128 {
        let program = fonts::stamp(self.program.path()).unwrap_or_default();
        let fonts = if script.uses_fonts { self.fonts.get_or_init(fonts::inventory) } else { "" };
        let files = Vec::from_iter(script.files.iter().map(|file| digest(file).ok()));
        let all = format!("{:?}", (format, self.version(), program, fonts, files, &script.text));
        XxHash3_128::oneshot(all.as_bytes())
    }

    /// Keeps the cache within its bound.
    pub(crate) fn tidy(&self) {
        self.cache.get().into_iter().flatten().for_each(Cache::trim);
    }
}

fn read(file: &Path) -> io::Result<String> {
    let missing = |error| io::Error::other(format!("OpenSCAD left no result: {error}"));
    Ok(String::from_utf8_lossy(&fs::read(file).map_err(missing)?).into_owned())
}

fn digest(file: &Path) -> io::Result<u128> {
    // A device or a pipe may never end.
    if !file.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let (mut file, mut hasher) = (BufReader::new(fs::File::open(file)?), XxHash3_128::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.write(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hasher.finish_128())
}

fn warnings(outcome: &Outcome) -> Vec<String> {
    let mut warnings: Vec<String> = Vec::new();
    for line in outcome.printed.lines() {
        let warning = line.strip_prefix("WARNING:").or(line.strip_prefix("ERROR:"));
        let warning = warning.map(|text| format!("OpenSCAD:{text}"));
        warnings
            .extend(warning.filter(|it| warnings.len() < MOST_WARNINGS && !warnings.contains(it)));
    }
    warnings
}

fn failure(outcome: &Outcome) -> io::Error {
    let printed = || outcome.printed.lines();
    // A warning, such as of a missing library, is often the cause.
    let causes = printed().filter(|line| line.starts_with("WARNING:")).take(MOST_WARNINGS);
    let is_error = |line: &&str| line.starts_with("ERROR:") || line.starts_with("TRACE:");
    let errors = printed().filter(is_error).take(MOST_WARNINGS);
    let message = match errors.clone().next() {
        Some(_) => Vec::from_iter(causes.chain(errors)).join("\n"),
        None => outcome.complaint(),
    };
    io::Error::other(format!("OpenSCAD failed:\n{message}"))
}

/// The files of a rule for `make`, which OpenSCAD writes one to a line.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let files = rule.lines().filter_map(|line| line.strip_prefix('\t'));
    files.map(|file| file.trim_end_matches(" \\").replace("\\ ", " ").into()).collect()
}
