//! The ways in which a command ends early, and their exit statuses.

use std::io;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// The exit status after a signal to stop.
pub const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The command could not do its job.
    #[error("error: {0}")]
    Failed(String),
    /// The arguments are wrong in a way that shows only once the input is known.
    #[error("error: {0}")]
    Usage(String),
    /// A comparison of two builds neither passed nor failed.
    #[error("{0}")]
    Unclear(String),
    #[error("interrupted")]
    Interrupted,
}

impl Failure {
    pub fn status(&self) -> u8 {
        match self {
            Self::Failed(_) => 1,
            Self::Usage(_) => 2,
            Self::Unclear(_) => 3,
            Self::Interrupted => INTERRUPTED,
        }
    }
}

impl From<raytile::Error> for Failure {
    fn from(error: raytile::Error) -> Self {
        use raytile::Error::{Cancelled, Crop, Movie, NotAFolder, OverwritesInput, Unnumbered};
        match error {
            Cancelled => Self::Interrupted,
            Crop { .. } | Movie(_) | NotAFolder(_) | OverwritesInput(_) | Unnumbered(_) => {
                Self::Usage(error.to_string())
            }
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
