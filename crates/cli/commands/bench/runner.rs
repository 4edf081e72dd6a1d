//! Runs and measures `render` processes.

use std::{
    ffi::OsString,
    fs::{self, File},
    hash::{BuildHasher, DefaultHasher, Hasher, RandomState},
    io::{BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, Stdio},
    time::Instant,
};

use image::codecs::pnm::PnmDecoder;
use raytile::{CancelToken, Stats};
use tempfile::TempDir;
use wait4::{ResUse, Wait4};

use super::{
    comparison::{self, Usage},
    statistics::FEWEST_PAIRS,
    suite::Case,
};
use crate::{
    Launcher,
    failure::{Failure, Result},
    interrupt,
};

/// One whole process.
pub struct Run {
    pub usage: Usage,
    pub stats: Stats,
}

/// Everything measured on one scene.
pub struct Trial {
    pub case: Case,
    pub ours: Vec<Run>,
    /// The other build's runs, one for each of ours.
    pub theirs: Vec<Run>,
    /// Whether the two builds make the same picture, if there are two.
    pub same_pixels: Option<bool>,
}

impl Trial {
    pub fn pairs(&self) -> Vec<[Usage; 2]> {
        self.ours
            .iter()
            .zip(&self.theirs)
            .map(|(ours, theirs)| [ours.usage, theirs.usage])
            .collect()
    }

    /// Whether more runs would add little.
    pub fn is_settled(&self, threshold: f64) -> bool {
        match self.same_pixels {
            Some(_) => comparison::is_settled(&self.pairs(), threshold),
            None => self.ours.len() >= FEWEST_PAIRS,
        }
    }
}

/// This build, perhaps another, and a folder for their pictures.
pub struct Runner {
    ours: Launcher,
    theirs: Option<Launcher>,
    options: Vec<OsString>,
    folder: TempDir,
    interrupted: CancelToken,
}

impl Runner {
    pub fn new(ours: Launcher, theirs: Option<Launcher>, options: Vec<OsString>) -> Result<Self> {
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
        let same_pixels = self.theirs.as_ref().map(|theirs| -> Result<bool> {
            let our_digest = self.digest()?;
            self.run(theirs, &case)?;
            Ok(self.digest()? == our_digest)
        });
        let same_pixels = same_pixels.transpose()?;
        Ok(Trial { case, ours: Vec::new(), theirs: Vec::new(), same_pixels })
    }

    /// Measures one more run of each build, in random order.
    pub fn extend(&self, trial: &mut Trial) -> Result {
        let mut turns = vec![(&self.ours, &mut trial.ours)];
        turns.extend(self.theirs.as_ref().map(|theirs| (theirs, &mut trial.theirs)));
        shuffle(&mut turns);
        for (build, runs) in turns {
            runs.push(self.run(build, &trial.case)?);
        }
        Ok(())
    }

    fn picture(&self) -> PathBuf {
        self.folder().join("picture.ppm")
    }

    /// A hash of the latest picture. It is read in pieces because, on Linux, no child's peak
    /// memory reads less than this process's own.
    fn digest(&self) -> Result<u64> {
        let file = BufReader::new(File::open(self.picture())?);
        let (mut pixels, _) = PnmDecoder::new(file)?.into_inner();
        let (mut hasher, mut piece) = (DefaultHasher::new(), Vec::new());
        while pixels.by_ref().take(1 << 16).read_to_end(&mut piece)? > 0 {
            hasher.write(&piece);
            piece.clear();
        }
        Ok(hasher.finish())
    }

    fn run(&self, build: &Launcher, case: &Case) -> Result<Run> {
        let mut command = build.command();
        command.args(["render", "--quiet", "--stats=-", "-o"]).arg(self.picture());
        command.args(case.options).args(&self.options);
        command.args(case.threads.map(|threads| format!("--threads={threads}")));
        command.arg("--").arg(&case.input);
        // Files, unlike pipes, need no reader while the child runs.
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.folder().join(name));
        command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let fault = |what: String| Failure::Failed(format!("{}: {what}", build.program.display()));

        let start = Instant::now();
        let ending = command.spawn().and_then(Child::wait4);
        let wall = start.elapsed().as_secs_f64();

        if self.interrupted.is_cancelled() {
            return Err(Failure::Interrupted);
        }
        let ResUse { status, rusage } =
            ending.map_err(|error| fault(format!("cannot run it: {error}")))?;
        if !status.success() {
            let message = fs::read(stderr)?;
            let message = String::from_utf8_lossy(&message);
            return Err(fault(format!("cannot render {}:\n{}", case.name, message.trim_end())));
        }
        let stats: Stats = serde_json::from_slice(&fs::read(stdout)?)
            .map_err(|error| fault(format!("its --stats are not raytile's: {error}")))?;
        let usage = Usage {
            cpu: (rusage.utime + rusage.stime).as_secs_f64(),
            wall,
            memory: rusage.maxrss as f64,
            threads: stats.threads,
            parallelism: stats.parallelism,
        };
        Ok(Run { usage, stats })
    }
}

/// Puts the items in an order that differs from call to call.
pub fn shuffle<T>(items: &mut [T]) {
    let random = RandomState::new();
    for last in 1..items.len() {
        items.swap(last, random.hash_one(last) as usize % (last + 1));
    }
}
