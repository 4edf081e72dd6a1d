//! Appending to a history, and reading it back. Nothing in the file is ever changed.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    process::Command,
    time::SystemTime,
};

use raytile::Seconds;
use serde::{Deserialize, Serialize};

use super::super::{machine::Machine, report::Report};
use crate::{
    failure::{Failure, Result},
    terminal,
};

/// What tells one run from the next.
#[derive(Serialize, Deserialize)]
pub struct Stamp {
    /// In UTC, as RFC 3339, which sorts as text.
    pub date: String,
    pub label: Option<String>,
    pub commit: Option<String>,
}

/// A line as it is written.
#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    stamp: Stamp,
    #[serde(flatten)]
    report: &'a Report,
}

/// What the page needs of a line.
#[derive(Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub stamp: Stamp,
    pub machine: Machine,
    pub options: Vec<String>,
    pub scenes: Vec<Timing>,
}

#[derive(Deserialize)]
pub struct Timing {
    pub name: String,
    pub threads: usize,
    pub seconds: Seconds,
    pub peak_memory_bytes: f64,
}

/// A history that is ready for one more run.
pub struct Recorder {
    file: File,
    path: PathBuf,
    stamp: Stamp,
}

impl Recorder {
    /// Fails now, not after the work, if the file cannot be written or is something else.
    pub fn open(path: &Path, label: Option<String>, commit: Option<String>) -> Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path);
        let file = file.map_err(|error| failure("write", path, &error))?;
        records(path)?;
        let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let stamp = Stamp { date, label, commit: commit.or_else(checked_out_commit) };
        Ok(Self { file, path: path.into(), stamp })
    }

    pub fn append(self, report: &Report) -> Result {
        let line = serde_json::to_string(&Line { stamp: self.stamp, report })?;
        append_line(self.file, &line).map_err(|error| failure("write", &self.path, &error))
    }
}

/// Starts a new line even if the last was cut short, so that the damage goes no further.
fn append_line(mut file: File, line: &str) -> io::Result<()> {
    let mut last = [b'\n'];
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let start = if last == [b'\n'] { "" } else { "\n" };
    // In one write, which the lines of other jobs cannot split.
    file.write_all(format!("{start}{line}\n").as_bytes())
}

/// The working directory's commit, marked if its files have changed since.
fn checked_out_commit() -> Option<String> {
    let describe = ["describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"];
    let output = Command::new("git").args(describe).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

/// The one or more runs of a history, oldest first.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    let mut records = records(path)?;
    if records.is_empty() {
        let advice = "add some with `raytile bench --record`";
        return Err(Failure::Failed(format!("{} holds no runs; {advice}", path.display())));
    }
    records.sort_by(|a, b| a.stamp.date.cmp(&b.stamp.date));
    Ok(records)
}

/// The lines that are whole, with a warning for each that is not.
fn records(path: &Path) -> Result<Vec<Record>> {
    if path.exists() && !path.is_file() {
        return Err(Failure::Failed(format!("{} is not a plain file", path.display())));
    }
    let bytes = fs::read(path).map_err(|error| failure("read", path, &error))?;
    let text = String::from_utf8_lossy(&bytes);
    let (mut records, mut faults) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        match serde_json::from_str(line) {
            Ok(record) => records.push(record),
            Err(_) if line.trim().is_empty() => {}
            Err(error) => faults.push((number, error)),
        }
    }
    let name = path.display();
    let stranger = faults.iter().find(|(_, error)| !error.is_eof());
    if let Some((number, _)) = stranger.filter(|_| records.is_empty()) {
        let what = "this is no history: no line is a run that `raytile bench --record` wrote";
        return Err(Failure::Failed(format!("{name}:{number}: {what}")));
    }
    for (number, error) in faults {
        let fault = if error.is_eof() { "is cut short" } else { "is damaged" };
        let place = format!("{name}:{number}:{}", error.column());
        terminal::tell(format_args!(
            "warning: {place}: the line {fault}; it is kept, but not plotted"
        ));
    }
    Ok(records)
}

fn failure(verb: &str, path: &Path, error: &io::Error) -> Failure {
    Failure::Failed(format!("cannot {verb} {}: {error}", path.display()))
}
