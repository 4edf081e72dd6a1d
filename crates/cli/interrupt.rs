//! Ctrl-C and SIGTERM: they end the programs that raytile runs, and then the process at once, unless
//! it has files to put in order.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, Ordering},
};

use raytile::CancelToken;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use crate::failure::{Failure, INTERRUPTED, Result};

static EXITS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static INTERRUPTED_FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn listen() -> Result {
    for signal in [SIGINT, SIGTERM] {
        // Here Ctrl-C reaches every program on the console by itself.
        #[cfg(windows)]
        flag::register_conditional_shutdown(signal, INTERRUPTED.into(), EXITS_AT_ONCE.clone())?;
        flag::register(signal, INTERRUPTED_FLAG.clone())?;
    }
    #[cfg(unix)]
    {
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        std::thread::Builder::new().spawn(move || {
            for _ in signals.forever() {
                raytile_program::end_all();
                if EXITS_AT_ONCE.load(Ordering::SeqCst) {
                    signal_hook::low_level::exit(INTERRUPTED.into());
                }
            }
        })?;
    }
    Ok(())
}

/// Whether a signal has come. What fails after one, such as a program that it ended, is no news.
pub fn has_come() -> bool {
    INTERRUPTED_FLAG.load(Ordering::SeqCst)
}

/// From now on a signal ends the process at once again. Fails if one has come already.
pub fn heed() -> Result {
    EXITS_AT_ONCE.store(true, Ordering::SeqCst);
    if has_come() { Err(Failure::Interrupted) } else { Ok(()) }
}

/// From now on a signal only cancels the token, and the caller must wind down.
pub fn defer() -> CancelToken {
    EXITS_AT_ONCE.store(false, Ordering::SeqCst);
    INTERRUPTED_FLAG.clone().into()
}
