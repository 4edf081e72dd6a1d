//! Waiting for work without holding the interpreter, and without going deaf to Ctrl-C.

use std::{
    any::Any,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use pyo3::prelude::*;

use crate::{
    failure::{Failure, RenderWarning, Result},
    watch::Watch,
};

/// How often the caller wakes.
const TICK: Duration = Duration::from_millis(50);
/// The package has two frames of its own between the user's code and here.
const USERS_FRAME: u32 = 3;

/// Runs `work` on a thread of its own, issues its warnings as they come, and tells `progress` the
/// share that is done.
///
/// An exception from those or from a signal's handler cancels the work. Reading and building cannot
/// stop halfway, so the thread is left to end by itself, unless it has files to put in order.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    progress: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (watch, (sender, mut receiver)) = (Watch::default(), mpsc::sync_channel(1));
    let shared = watch.clone();
    thread::Builder::new().name("raytile".into()).spawn(move || {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&shared)));
        _ = sender.send(outcome.unwrap_or_else(|payload| Err(bug(&*payload))));
    })?;

    let tell = |share: f64| {
        let untold = mem::take(&mut watch.news().untold);
        for warning in untold {
            let category = py.get_type::<RenderWarning>();
            py.import("warnings")?.call_method1("warn", (warning, category, USERS_FRAME))?;
        }
        progress.map_or(Ok(()), |progress| progress.call1((share,)).map(drop))
    };
    let interruption = loop {
        if let Some(outcome) = wait(py, &mut receiver) {
            let result = outcome?;
            return tell(1.0).map(|()| result);
        }
        let share = watch.news().progress;
        if let Err(error) = py.check_signals().and_then(|()| tell(share)) {
            break error;
        }
    };
    if watch.cancel() {
        while wait(py, &mut receiver).is_none() {
            py.check_signals()?;
        }
    }
    let suspended = watch.news().suspended.take();
    if let Some(path) = suspended {
        interruption.add_note(
            py,
            format!("{}: progress is saved; the same call resumes", path.display()),
        )?;
    }
    Err(interruption)
}

fn wait<T: Send>(py: Python<'_>, receiver: &mut Receiver<T>) -> Option<T> {
    py.detach(move || receiver.recv_timeout(TICK).ok())
}

fn bug(payload: &(dyn Any + Send)) -> Failure {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    Failure::Other(format!("a bug in raytile: {text}"))
}
