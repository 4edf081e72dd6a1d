//! The ways in which a command ends early, and their exit statuses.

use std::{io, process::ExitCode};

use crate::terminal;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// The exit status after a signal to stop.
pub const INTERRUPTED: u8 = 130;

#[derive(Debug)]
pub enum Failure {
    /// The command could not do its job.
    Failed(String),
    /// The arguments are wrong in a way that shows only once the input is known.
    Usage(String),
    Interrupted,
}

impl Failure {
    /// Tells the user, and returns the exit status.
    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Failed(message) => (1, format!("error: {message}")),
            Self::Usage(message) => (2, format!("error: {message}")),
            Self::Interrupted => (INTERRUPTED, "interrupted".into()),
        };
        terminal::tell(message);
        ExitCode::from(status)
    }
}

impl From<raytile::Error> for Failure {
    fn from(error: raytile::Error) -> Self {
        match error {
            raytile::Error::Cancelled => Self::Interrupted,
            raytile::Error::Crop { .. } => Self::Usage(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

macro_rules! failed_by {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Failed(error.to_string())
            }
        }
    )*};
}
failed_by!(io::Error, image::ImageError, raytile::output::Error, serde_json::Error);
