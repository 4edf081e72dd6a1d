//! Results on standard output, messages on standard error, and numbers for people.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::failure::{Failure, Result};

/// Writes a result. A reader that has stopped listening, like `head`, is no failure.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    let mut output = io::stdout();
    match output.write_all(text.as_ref()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes a line for the user. Work goes on even if the terminal has gone.
pub fn tell(message: impl Display) {
    writeln!(io::stderr(), "{message}").unwrap_or_default();
}

/// Where a command is to leave JSON: a file, or for `-` standard output.
pub struct JsonSink(Option<PathBuf>);

impl JsonSink {
    /// Fails now, not after the work, if the file cannot be written.
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self(None));
        }
        let probe = match fs::metadata(path) {
            Err(_) => File::create_new(path).and_then(|_| fs::remove_file(path)),
            Ok(found) if found.is_file() || found.is_dir() => {
                File::options().append(true).open(path).map(drop)
            }
            // Opening a pipe and closing it again would end it.
            Ok(_) => Ok(()),
        };
        probe.map_err(|error| unwritable(path, &error))?;
        Ok(Self(Some(path.into())))
    }

    /// Refuses to be one of `files`, which the command reads or is yet to write.
    pub fn spare(&self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
        match &self.0 {
            Some(path) if raytile::would_overwrite(path, files) => {
                Err(Failure::Usage(format!("the JSON would overwrite {}", path.display())))
            }
            _ => Ok(()),
        }
    }

    pub fn is_standard_output(&self) -> bool {
        self.0.is_none()
    }

    pub fn write(&self, value: &impl Serialize) -> Result {
        let json = serde_json::to_string_pretty(value)? + "\n";
        match &self.0 {
            Some(path) => fs::write(path, json).map_err(|error| unwritable(path, &error)),
            None => print(json),
        }
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::Failed(format!("cannot write {}: {error}", path.display()))
}

/// A count or rate to three digits, such as `12.6M`.
pub fn metric(value: f64) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match prefixes.into_iter().find(|(unit, _)| value >= 0.9995 * unit) {
        Some((unit, prefix)) => three_digits(value / unit) + prefix,
        None => format!("{value:.0}"),
    }
}

/// A duration to three digits, such as `48.1 ms`.
pub fn time(seconds: f64) -> String {
    if seconds < 0.9995 {
        three_digits(seconds * 1e3) + " ms"
    } else {
        three_digits(seconds) + " s"
    }
}

/// An amount of memory to three digits, such as `12.6 MB`.
pub fn megabytes(bytes: f64) -> String {
    three_digits(bytes / 1e6) + " MB"
}

pub fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_three_digits() {
        let counts = [0.0, 999.0, 999_600.0, 12_582_912.0, 9.996e9].map(metric);
        assert_eq!(counts, ["0", "999", "1.00M", "12.6M", "10.0G"]);
        assert_eq!([0.04812, 0.99999, 3600.0].map(time), ["48.1 ms", "1.00 s", "3600 s"]);
    }
}
