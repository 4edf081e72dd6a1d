//! Runs and times `render` processes.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use raytile::{CancelToken, Stats};
use tempfile::TempDir;

use super::{
    shuffle,
    statistics::{FEWEST_PAIRS, Pairs},
    suite::Case,
};
use crate::{
    failure::{Failure, Result},
    interrupt,
};

/// One whole process.
pub struct Run {
    pub seconds: f64,
    pub stats: Stats,
}

/// Everything measured on one scene.
pub struct Trial {
    pub case: Case,
    pub runs: Vec<Run>,
    pub comparison: Option<Comparison>,
}

/// The other build's part of a trial.
pub struct Comparison {
    pub same_pixels: bool,
    pub their_seconds: Vec<f64>,
    pub pairs: Pairs,
}

impl Trial {
    /// Whether more runs would add little.
    pub fn is_settled(&self, threshold: f64) -> bool {
        match &self.comparison {
            Some(comparison) => comparison.pairs.is_settled(threshold),
            None => self.runs.len() >= FEWEST_PAIRS,
        }
    }
}

/// This build, perhaps another, and a folder for their pictures.
pub struct Runner {
    ours: PathBuf,
    theirs: Option<PathBuf>,
    options: Vec<OsString>,
    folder: TempDir,
    interrupted: CancelToken,
}

impl Runner {
    pub fn new(ours: PathBuf, theirs: Option<PathBuf>, options: Vec<OsString>) -> Result<Self> {
        let interrupted = interrupt::defer();
        Ok(Self { ours, theirs, options, folder: TempDir::with_prefix("raytile-")?, interrupted })
    }

    /// A folder that lasts as long as the runner.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Renders once with each build, untimed, to fill the caches and compare the pictures.
    pub fn warm_up(&self, case: Case) -> Result<Trial> {
        self.run(&self.ours, &case)?;
        let comparison = self.theirs.as_ref().map(|theirs| -> Result<Comparison> {
            let our_picture = image::open(self.picture())?;
            self.run(theirs, &case)?;
            let same_pixels = image::open(self.picture())? == our_picture;
            Ok(Comparison { same_pixels, their_seconds: Vec::new(), pairs: Pairs::default() })
        });
        Ok(Trial { comparison: comparison.transpose()?, case, runs: Vec::new() })
    }

    /// Times one more run of each build, in random order.
    pub fn extend(&self, trial: &mut Trial) -> Result {
        let (Some(theirs), Some(comparison)) = (&self.theirs, &mut trial.comparison) else {
            trial.runs.push(self.run(&self.ours, &trial.case)?);
            return Ok(());
        };
        let mut turns = [(&self.ours, true), (theirs, false)];
        shuffle(&mut turns);
        for (binary, is_ours) in turns {
            let run = self.run(binary, &trial.case)?;
            if is_ours {
                trial.runs.push(run);
            } else {
                comparison.their_seconds.push(run.seconds);
            }
        }
        let latest = trial.runs.len() - 1;
        comparison.pairs.push(trial.runs[latest].seconds, comparison.their_seconds[latest]);
        Ok(())
    }

    fn picture(&self) -> PathBuf {
        self.folder().join("picture.ppm")
    }

    fn run(&self, binary: &Path, case: &Case) -> Result<Run> {
        let mut command = Command::new(binary);
        command.args(["render", "--quiet", "--stats=-", "-o"]).arg(self.picture());
        command.args(case.options).args(&self.options).arg("--").arg(&case.input);
        let fault = |what: String| Failure::Failed(format!("{}: {what}", binary.display()));

        let start = Instant::now();
        let output = command.stdin(Stdio::null()).output();
        let seconds = start.elapsed().as_secs_f64();

        if self.interrupted.is_cancelled() {
            return Err(Failure::Interrupted);
        }
        let output = output.map_err(|error| fault(format!("cannot run it: {error}")))?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(fault(format!("cannot render {}:\n{}", case.name, message.trim_end())));
        }
        let stats = serde_json::from_slice(&output.stdout)
            .map_err(|error| fault(format!("its --stats are not raytile's: {error}")))?;
        Ok(Run { seconds, stats })
    }
}
