//! Why a scene cannot be shown, in a form that lets the page mark the field at fault.

use std::fmt::Display;

use raytile::{
    Error,
    scene::{Problem, Step},
};
use serde_json::{Value, json};

use crate::http::Response;

impl From<Problem> for Response {
    fn from(Problem { message, help, path, .. }: Problem) -> Self {
        let step = |step| match step {
            Step::Key(key) => Value::from(key),
            Step::Index(index) => Value::from(index),
        };
        let path = Vec::from_iter(path.into_iter().map(step));
        Self::json(&json!({ "message": message, "help": help, "path": path })).with_status(422)
    }
}

impl From<Error> for Response {
    fn from(error: Error) -> Self {
        match &error {
            Error::Scene(cause) => {
                cause.problem().map_or_else(|| of(cause), |it| it.clone().into())
            }
            Error::NoDenoiser { .. } => {
                Problem::new(error).within("denoise").within("image").into()
            }
            _ => of(error),
        }
    }
}

/// For a fault that no key is known to have caused.
pub(crate) fn of(error: impl Display) -> Response {
    Problem::new(error).into()
}
