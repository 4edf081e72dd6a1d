//! Runs the user's own programs, with arguments and never a shell, and ends them on request.

use std::{
    env,
    ffi::OsStr,
    fs,
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
};

use tempfile::TempDir;

/// A program may print without end. This much of it is kept.
const MOST_PRINTED: u64 = 64 << 20;

static LIVE: Mutex<Live> =
    Mutex::new(Live { has_ended: false, children: Vec::new(), folders: Vec::new() });

/// What [`end_all`] must clear away.
struct Live {
    has_ended: bool,
    children: Vec<Weak<Mutex<Child>>>,
    folders: Vec<Weak<TempDir>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The list to add to, unless the process is about to end.
fn live() -> io::Result<MutexGuard<'static, Live>> {
    let mut live = lock(&LIVE);
    live.children.retain(|child| child.strong_count() > 0);
    live.folders.retain(|folder| folder.strong_count() > 0);
    if live.has_ended { Err(ErrorKind::Interrupted.into()) } else { Ok(live) }
}

/// Kills the programs that are running, deletes their scratch folders, and lets no more start.
/// It is for a process that has been told to stop.
pub fn end_all() {
    let mut live = lock(&LIVE);
    live.has_ended = true;
    for child in live.children.iter().filter_map(Weak::upgrade) {
        let mut child = lock(&child);
        _ = child.kill().and_then(|()| child.wait());
    }
    for folder in live.folders.iter().filter_map(Weak::upgrade) {
        _ = fs::remove_dir_all(folder.path());
    }
}

/// A folder for a program's files, which goes when it is dropped or at [`end_all`].
pub fn scratch_folder() -> io::Result<Arc<TempDir>> {
    let mut live = live()?;
    let parent = std::path::absolute(env::temp_dir())?;
    let folder = Arc::new(tempfile::Builder::new().prefix("raytile-").tempdir_in(parent)?);
    live.folders.push(Arc::downgrade(&folder));
    Ok(folder)
}

/// A program that has been found.
#[derive(Clone, Debug)]
pub struct Program(PathBuf);

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    /// Its exit status.
    pub status: ExitStatus,
    /// Its standard output and standard error, as they came.
    pub printed: String,
}

impl Program {
    /// The program that the environment variable names, or else `name` on the path. The error is
    /// advice for the user.
    pub fn find(name: &str, variable: &str) -> Result<Self, String> {
        let chosen = env::var_os(variable).filter(|value| !value.is_empty());
        let wanted = Path::new(chosen.as_deref().unwrap_or(name.as_ref()));
        let found = match wanted.components().count() {
            1 => env::split_paths(&env::var_os("PATH").unwrap_or_default())
                .map(|folder| folder.join(wanted))
                .flat_map(|path| [path.with_added_extension(env::consts::EXE_EXTENSION), path])
                .find(|path| path.is_file()),
            _ => wanted.is_file().then(|| wanted.into()),
        };
        found.map(Self).ok_or_else(|| match &chosen {
            Some(_) => format!("{variable} names {}, which is not there", wanted.display()),
            None => format!("put `{name}` on the path, or name it in the variable {variable}"),
        })
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Runs it to its end, while `feed` writes its standard input.
    ///
    /// # Errors
    /// If it cannot start, or if `feed` fails for a reason of its own.
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        feed: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send,
    ) -> io::Result<Outcome> {
        let (mut reader, writer) = io::pipe()?;
        let child = {
            let mut live = live()?;
            let mut command = Command::new(&self.0);
            command
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(writer.try_clone()?)
                .stderr(writer);
            let unstarted =
                |error| io::Error::other(format!("cannot run {}: {error}", self.0.display()));
            let child = Arc::new(Mutex::new(command.spawn().map_err(unstarted)?));
            live.children.push(Arc::downgrade(&child));
            child
        };
        let mut input = lock(&child).stdin.take().expect("it is piped");
        let mut printed = Vec::new();
        let (fed, read) = thread::scope(|scope| {
            let feeder = scope.spawn(move || feed(&mut input));
            let read = (&mut reader).take(MOST_PRINTED).read_to_end(&mut printed);
            let read = read.and_then(|_| io::copy(&mut reader, &mut io::sink()));
            (feeder.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)), read)
        });
        let status = lock(&child).wait()?;
        read?;
        match fed {
            // A program that stops reading says why itself.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
            _ => Ok(Outcome { status, printed: String::from_utf8_lossy(&printed).into_owned() }),
        }
    }
}

impl Outcome {
    /// Why it failed: its last few lines, or else its status.
    pub fn complaint(&self) -> String {
        let lines = Vec::from_iter(self.printed.lines().filter(|line| !line.trim().is_empty()));
        match &lines[lines.len().saturating_sub(8)..] {
            [] => self.status.to_string(),
            last => last.join("\n"),
        }
    }
}
