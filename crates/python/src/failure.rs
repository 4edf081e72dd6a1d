//! From the errors of the library and the command to exceptions.

use pyo3::{
    create_exception,
    exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyUserWarning, PyValueError},
    prelude::*,
};
use raytile::{Error, scene::Problem};
use raytile_cli::failure::Failure as CommandFailure;

use crate::options::in_keywords;

create_exception!(
    raytile,
    InputError,
    PyValueError,
    "A scene, an array, a model file or an option is wrong. The message names the key or the line."
);

create_exception!(
    raytile,
    RenderWarning,
    PyUserWarning,
    "Something is odd about a scene or a file, but does not stop the render."
);

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// An exception that is yet to be made.
pub enum Failure {
    /// In what was given.
    Input(String),
    /// Likewise, in words that may name the command's options.
    Usage(String),
    System(String),
    Memory(String),
    Other(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use raytile::output::Error::{Passes, Size, UnknownFormat};
        match error {
            Error::Scene(_) | Error::Output(UnknownFormat { .. } | Size { .. } | Passes { .. }) => {
                Self::Input(error.to_string())
            }
            Error::Output(_) | Error::Sink(_) | Error::Threads(_) => {
                Self::System(error.to_string())
            }
            _ => match CommandFailure::from(error) {
                CommandFailure::Failed(message) => Self::Other(message),
                failure => failure.into(),
            },
        }
    }
}

impl From<CommandFailure> for Failure {
    fn from(failure: CommandFailure) -> Self {
        match failure {
            CommandFailure::Usage(message) => Self::Usage(message),
            CommandFailure::Failed(message) => Self::System(message),
            _ => Self::Other(failure.to_string()),
        }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Input(problem.to_string())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Input(message) => InputError::new_err(message),
            Failure::Usage(message) => InputError::new_err(in_keywords(&message)),
            Failure::System(message) => PyOSError::new_err(message),
            Failure::Memory(message) => PyMemoryError::new_err(message),
            Failure::Other(message) => PyRuntimeError::new_err(message),
        }
    }
}
