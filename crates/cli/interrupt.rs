//! Ctrl-C and SIGTERM: they end the process at once, unless it has files to put in order.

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
        flag::register_conditional_shutdown(signal, INTERRUPTED.into(), EXITS_AT_ONCE.clone())?;
        flag::register(signal, INTERRUPTED_FLAG.clone())?;
    }
    Ok(())
}

/// From now on a signal ends the process at once again. Fails if one has come already.
pub fn heed() -> Result {
    EXITS_AT_ONCE.store(true, Ordering::SeqCst);
    if INTERRUPTED_FLAG.load(Ordering::SeqCst) { Err(Failure::Interrupted) } else { Ok(()) }
}

/// From now on a signal only cancels the token, and the caller must wind down.
pub fn defer() -> CancelToken {
    EXITS_AT_ONCE.store(false, Ordering::SeqCst);
    INTERRUPTED_FLAG.clone().into()
}
